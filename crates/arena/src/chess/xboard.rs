//! The GUI's side of the Chess Engine Communication Protocol of XBoard, in its version 2.
//!
//! The engine keeps a board of its own. It is left in force mode, in which it only takes moves, and `go` has it make one.

use std::time::Duration;

use game_rules::text::excerpt;
use game_rules::{Chess, Transcript};

use crate::engine::{Dialogue, EngineConfig, EngineError, ExternalEngine, Process, READY_TIMEOUT, Request};

/// The memory for an engine that leaves that to the GUI, in megabytes.
const MEMORY: u32 = 64;
/// The time that an engine is shown for a move if only a depth limits it.
const AMPLE_TIME: Duration = Duration::from_secs(3600);
/// An engine that declares more features than this has the rest ignored, so that it cannot fill memory.
const MAX_FEATURES: usize = 1000;

impl ExternalEngine<Chess> {
    /// Starts an engine that speaks xboard's protocol, and checks that it has the configured options and takes their values.
    pub fn xboard(config: EngineConfig) -> Result<Self, EngineError> {
        Self::start(config.with_default_limit(), |process| Box::new(Xboard::new(process)))
    }
}

struct Xboard {
    process: Process,
    /// What the engine has declared, as names and values.
    features: Vec<(String, String)>,
    pings: u32,
}

impl Xboard {
    fn new(process: Process) -> Self {
        Self { process, features: Vec::new(), pings: 0 }
    }

    fn values_of<'a>(&'a self, feature: &'a str) -> impl Iterator<Item = &'a str> {
        self.features.iter().filter(move |(name, _)| name == feature).map(|(_, value)| value.as_str())
    }

    fn has(&self, feature: &str) -> bool {
        self.values_of(feature).last() == Some("1")
    }

    fn set_option(&self, name: &str, value: &str) -> Result<(), String> {
        // A declaration is the option's name and then its type, as in `Level -spin 5 0 9`.
        let declared = self.values_of("option").filter_map(|declaration| declaration.split(" -").next());
        let declared: Vec<&str> = declared.collect();
        let Some(name) = declared.iter().find(|declared| declared.eq_ignore_ascii_case(name)) else {
            let listing = if declared.is_empty() { "none".to_owned() } else { declared.join(", ") };
            return Err(format!("has no option `{name}`; it has {listing}"));
        };
        if value.contains(char::is_control) {
            return Err(format!("takes one line for {name}"));
        }
        self.process.tell(&format!("option {name}={value}"));
        Ok(())
    }

    /// Waits until the engine has dealt with all that it has been told, if it can say so.
    fn wait_until_ready(&mut self) -> Result<(), String> {
        if !self.has("ping") {
            return Ok(());
        }
        self.pings += 1;
        let pong = format!("pong {}", self.pings);
        self.process.ask(&format!("ping {}", self.pings), READY_TIMEOUT, |line| (line == pong).then_some(()))
    }
}

impl Dialogue<Chess> for Xboard {
    fn place_in(&self, game: &Transcript<Chess>) -> String {
        format!("in {}", game.end().fen())
    }

    fn greet(&mut self) -> Result<Option<String>, String> {
        self.process.tell("xboard");
        self.process.ask("protover 2", READY_TIMEOUT, |line| {
            let declared = read_features(line.strip_prefix("feature ")?);
            let is_last = declared.contains(&("done", "1"));
            for (name, value) in declared.into_iter().take(MAX_FEATURES - self.features.len()) {
                // Moves are sent by their squares, and never in standard algebraic notation.
                let answer = if (name, value) == ("san", "1") { "rejected" } else { "accepted" };
                self.process.tell(&format!("{answer} {name}"));
                self.features.push((name.to_owned(), value.to_owned()));
            }
            is_last.then_some(())
        })?;
        Ok(self.values_of("myname").last().map(excerpt))
    }

    fn configure(&mut self, config: &EngineConfig) -> Result<(), String> {
        if config.nodes.is_some() {
            return Err("speaks xboard, which has no limit of nodes; give clock, movetime or depth".to_owned());
        }
        if self.has("memory") {
            self.process.tell(&format!("memory {MEMORY}"));
        }
        if self.has("smp") {
            self.process.tell("cores 1");
        }
        for (name, value) in &config.options {
            self.set_option(name, value)?;
        }
        for command in &config.commands {
            self.process.tell(command);
        }
        self.wait_until_ready()
    }

    fn new_game(&mut self, start: &Chess, config: &EngineConfig) -> Result<(), String> {
        // `easy` keeps it from thinking on its opponent's time.
        for command in ["new", "force", "easy", "nopost"] {
            self.process.tell(command);
        }
        if start.fen() != Chess::default().fen() {
            if !self.has("setboard") {
                return Err("cannot start from a position of a book, since it lacks the feature setboard".to_owned());
            }
            self.process.tell(&format!("setboard {}", start.fen()));
        }

        // `st` takes only whole seconds, so a time for each move is given as periods of one move.
        let level = match config.clock {
            Some(clock) => format!("level 0 {} {}", minutes_and_seconds(clock.base), clock.increment.as_secs_f32()),
            None => format!("level 1 {} 0", minutes_and_seconds(time_for_a_move(config))),
        };
        self.process.tell(&level);
        if let Some(depth) = config.depth {
            self.process.tell(&format!("sd {depth}"));
        }
        self.wait_until_ready()
    }

    fn ask_for_move(&mut self, request: &Request<Chess>) -> Result<Option<String>, String> {
        let prefix = if self.has("usermove") { "usermove " } else { "" };
        for text in &request.move_texts()[request.known_plies..] {
            self.process.tell(&format!("{prefix}{text}"));
        }
        let times =
            request.clocks.map_or([time_for_a_move(request.config); 2], |clocks| clocks.map(|clock| clock.left));
        for (command, time) in ["time", "otim"].into_iter().zip(times) {
            let centiseconds = (time.as_millis() / 10).max(1);
            self.process.tell(&format!("{command} {centiseconds}"));
        }

        let answer = self.process.ask("go", request.timeout(), read_answer)?;
        self.process.tell("force");
        answer
    }
}

fn time_for_a_move(config: &EngineConfig) -> Duration {
    config.movetime.map_or(AMPLE_TIME, |milliseconds| Duration::from_millis(milliseconds.into()))
}

fn minutes_and_seconds(time: Duration) -> String {
    let seconds = time.as_secs_f64().ceil() as u64;
    format!("{}:{:02}", seconds / 60, seconds % 60)
}

/// The pairs in the rest of a `feature` line, such as `ping=1 myname="Two words"`.
fn read_features(mut text: &str) -> Vec<(&str, &str)> {
    let mut features = Vec::new();
    while let Some((name, rest)) = text.split_once('=') {
        let (rest, end) = rest.strip_prefix('"').map_or((rest, ' '), |quoted| (quoted, '"'));
        let (value, rest) = rest.split_once(end).unwrap_or((rest, ""));
        features.push((name.trim(), value));
        text = rest;
    }
    features
}

/// What a line answers to `go`, if anything: a move, a resignation, or a refusal of the opponent's move.
fn read_answer(line: &str) -> Option<Result<Option<String>, String>> {
    let mut words = line.split_whitespace();
    match words.next()? {
        "move" => Some(Ok(Some(words.next().unwrap_or_default().to_owned()))),
        "resign" => Some(Ok(None)),
        "1-0" | "0-1" if line.contains("resign") => Some(Ok(None)),
        "Illegal" if words.next()?.starts_with("move") => Some(Err(format!("answered `{}`", excerpt(line)))),
        _ => None,
    }
}
