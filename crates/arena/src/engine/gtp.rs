//! The controller's side of the Go Text Protocol, which engines for Othello speak too.

use std::time::Duration;

use game_rules::text::excerpt;
use game_rules::{Notation, Seat, Status, Transcript};

use super::config::EngineConfig;
use super::dialogue::{Dialogue, READY_TIMEOUT, Request};
use super::external::{EngineError, ExternalEngine};
use super::process::Process;

const MILLISECONDS_PER_SECOND: u32 = 1000;

/// A game for two on a square board, whose [`Notation`] is that of the Go Text Protocol. Seat 0 is Black.
pub trait GtpGame: Notation {
    /// The move that passes.
    const PASS: Self::Move;
    /// Whether passes go unsaid, because they are made only when they are forced.
    const IMPLIES_PASSES: bool;

    /// The number of the board's rows.
    fn board_size(&self) -> usize;

    /// The commands that turn a cleared board into this first position, or the reason why there are none.
    fn set_up_commands(&self) -> Result<Vec<String>, String>;

    /// What the protocol calls a seat.
    fn colour(seat: Seat) -> &'static str {
        ["black", "white"][seat.index()]
    }
}

impl<G: GtpGame> ExternalEngine<G> {
    /// Starts an engine that speaks GTP, and sends it the configured commands.
    pub fn gtp(config: EngineConfig) -> Result<Self, EngineError> {
        Self::start(config, |process| Box::new(Gtp { process }))
    }
}

struct Gtp {
    process: Process,
}

impl Gtp {
    /// Sends a command, and gives the first line of the answer. Its other lines are skipped by the next command.
    fn ask_within(&self, command: &str, timeout: Duration) -> Result<String, String> {
        self.process.ask(command, timeout, |line| {
            let refusal = line.strip_prefix('?').map(|cause| format!("refused `{command}`: {}", excerpt(cause.trim())));
            line.strip_prefix('=').map(|answer| Ok(answer.trim().to_owned())).or(refusal.map(Err))
        })?
    }

    fn ask(&self, command: &str) -> Result<String, String> {
        self.ask_within(command, READY_TIMEOUT)
    }

    /// Tells it the moves that it does not know yet, and gives the position after them.
    fn send_moves<G: GtpGame>(&self, request: &Request<G>) -> Result<G, String> {
        let mut state = request.game.start.clone();
        for (ply, &chosen) in request.game.moves.iter().enumerate() {
            let goes_unsaid = G::IMPLIES_PASSES && chosen == G::PASS;
            if ply >= request.known_plies && !goes_unsaid {
                self.ask(&format!("play {} {}", colour_to_move(&state), state.move_text(chosen)))?;
            }
            state.play(chosen);
        }
        Ok(state)
    }
}

impl<G: GtpGame> Dialogue<G> for Gtp {
    fn greet(&mut self) -> Result<Option<String>, String> {
        let name = self.ask("name")?;
        let version = self.ask("version").unwrap_or_default();
        Ok(Some(excerpt(format!("{name} {version}").trim())).filter(|name| !name.is_empty()))
    }

    fn configure(&mut self, config: &EngineConfig) -> Result<(), String> {
        let limits = [("nodes", config.nodes), ("depth", config.depth)];
        let limit = limits.into_iter().find_map(|(name, limit)| limit.map(|_| name));
        if let Some(name) = config.options.first().map(|(name, _)| name.as_str()).or(limit) {
            return Err(format!("cannot be given `{name}`, since GTP has no such setting; use arg= or command="));
        }
        if config.movetime.is_some_and(|time| !time.is_multiple_of(MILLISECONDS_PER_SECOND)) {
            return Err("can be given only whole seconds for a move, such as movetime=1000".to_owned());
        }
        for command in config.commands.iter().cloned().chain(time_settings(config)) {
            self.ask(&command)?;
        }
        Ok(())
    }

    fn new_game(&mut self, start: &G, config: &EngineConfig) -> Result<(), String> {
        self.ask(&format!("boardsize {}", start.board_size()))?;
        self.ask("clear_board")?;
        for command in start.set_up_commands()?.into_iter().chain(time_settings(config)) {
            self.ask(&command)?;
        }
        Ok(())
    }

    fn ask_for_move(&mut self, request: &Request<G>) -> Result<Option<String>, String> {
        let state = self.send_moves(request)?;
        if G::IMPLIES_PASSES && state.moves() == [G::PASS] {
            return Ok(Some(state.move_text(G::PASS)));
        }
        let colour = colour_to_move(&state);
        if let Some([own, _]) = request.clocks {
            self.ask(&format!("time_left {colour} {} 0", own.left.as_secs()))?;
        }
        let answer = self.ask_within(&format!("genmove {colour}"), request.timeout())?;
        Ok(Some(answer).filter(|answer| !answer.eq_ignore_ascii_case("resign")))
    }

    fn place_in(&self, game: &Transcript<G>) -> String {
        format!("at move {}", game.moves.len() + 1)
    }
}

fn colour_to_move<G: GtpGame>(state: &G) -> &'static str {
    G::colour(if let Status::Turn(mover) = state.status() { mover } else { Seat::new(0) })
}

/// GTP has no increments, so an engine learns of one only through the time that it is told it has left.
fn time_settings(config: &EngineConfig) -> Option<String> {
    match (config.clock, config.movetime) {
        (Some(clock), _) => Some(format!("time_settings {} 0 0", clock.base.as_secs_f32().ceil())),
        (None, Some(time)) => Some(format!("time_settings 0 {} 1", time / MILLISECONDS_PER_SECOND)),
        (None, None) => None,
    }
}
