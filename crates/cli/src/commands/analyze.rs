//! `tabula analyze`: searches positions in batches, and answers each line in order.

use std::io::{self, Read};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use arena::MctsPlayer;
use game_rules::{Notation, Seat, Status};
use games::{Analysis, Registration, View, parse_turn};
use mcts::Decision;
use pipeline::{Layer, LoadedModel, analysis_json};
use serde_json::{Value, json};

use super::move_table::move_table;
use crate::arguments::Analyze;
use crate::background_reader::{BackgroundReader, Received};
use crate::interruption::{Interruptible, POLL_INTERVAL};
use crate::lines::{lines, open, too_long};
use crate::output::{log, print, printable, warn};
use crate::play_settings::{Overrides, PlaySettings};
use crate::signals::signalled;

/// The most lines that are searched together.
const MAX_BATCH: usize = 8192;
/// A batch is searched once no line has come for this long, so that a program can wait for each answer.
const MAX_PAUSE: Duration = Duration::from_millis(5);
/// A batch is also searched once its first line has waited this long.
const MAX_WAIT: Duration = Duration::from_millis(100);

struct Line<G> {
    number: u64,
    content: Content<G>,
}

enum Content<G> {
    Position(G),
    /// Why the line is not a position to search.
    Invalid(String),
    Unreadable(io::Error),
}

impl<G> Line<G> {
    fn position(&self) -> Option<&G> {
        if let Content::Position(state) = &self.content { Some(state) } else { None }
    }
}

pub(crate) fn analyze<G: Notation>(game: &Registration<G>, model: LoadedModel, arguments: &Analyze) -> Result<()> {
    let mut overrides = Overrides::new(&arguments.settings, arguments.simulations)?;
    overrides.defaults.push(Layer::of("play.early_stop", false));
    let settings = PlaySettings::of_model(game, &model, overrides)?;
    settings.check_overrides(&[], &[&settings.search()])?;
    let source = open(&arguments.positions)?;
    let trained_rules = model.rules.clone();
    let player = settings.player_for_positions(model)?;
    let threads = settings.config.threads_on(settings.device);
    let json = arguments.settings.json;

    let _interruptible = Interruptible::begin();
    log(format!("Searching on {}.", settings.device));
    let mut reader = BackgroundReader::start(MAX_BATCH, {
        let player = player.clone();
        move || parse_lines(source, player)
    });
    let mut invalid_lines = 0_u64;
    let mut last_warning = None;
    while let Some(batch) = next_batch(&mut reader)? {
        let positions: Vec<G> = batch.iter().filter_map(Line::position).cloned().collect();
        let decisions = arena::analyse_until(&player, &positions, threads, settings.config.seed, signalled)?;
        let mut decisions = decisions.into_iter();
        for Line { number, content } in batch {
            match content {
                Content::Position(state) => {
                    let decision = decisions.next().with_context(|| format!("interrupted at line {number}"))?;
                    let warning = trained_rules.warning(&state);
                    if let Some(text) = warning.as_ref().filter(|_| warning != last_warning) {
                        warn(format!("line {number}: {text}"));
                        last_warning.clone_from(&warning);
                    }
                    if json {
                        print(answer_json(&state, &decision, warning))?;
                    } else {
                        print(answer_text(game.game_view(), number, &state, &decision))?;
                    }
                }
                Content::Invalid(error) => {
                    invalid_lines += 1;
                    print_invalid(number, &error, json)?;
                }
                Content::Unreadable(error) => {
                    return Err(error).with_context(|| format!("cannot read {}", arguments.positions.display()));
                }
            }
        }
    }
    ensure!(invalid_lines == 0, "{invalid_lines} of the lines could not be analysed");
    Ok(())
}

/// Every line that is not blank.
fn parse_lines<G: Notation>(source: impl Read, player: MctsPlayer<G>) -> impl Iterator<Item = Line<G>> {
    (1_u64..).zip(lines(source)).filter_map(move |(number, line)| {
        let content = match line {
            Ok(Some(text)) if text.is_empty() => return None,
            Ok(Some(text)) => match parse_turn(&text) {
                Ok(state) => match player.check(&state) {
                    Ok(()) => Content::Position(state),
                    Err(error) => Content::Invalid(error.to_string()),
                },
                Err(error) => Content::Invalid(error.to_string()),
            },
            Ok(None) => Content::Invalid(too_long()),
            Err(error) => Content::Unreadable(error),
        };
        Some(Line { number, content })
    })
}

/// Waits for a line, and gives it with those that follow at once. At the end of the input it gives `None`.
fn next_batch<G: Notation>(reader: &mut BackgroundReader<Line<G>>) -> Result<Option<Vec<Line<G>>>> {
    let first = loop {
        let received = reader.next_within(POLL_INTERVAL)?;
        ensure!(!signalled(), "interrupted before the end of the input");
        match received {
            Received::Item(line) => break line,
            Received::TimedOut => {}
            Received::Ended => return Ok(None),
        }
    };

    let mut batch = vec![first];
    let began = Instant::now();
    while batch.len() < MAX_BATCH {
        let timeout = MAX_PAUSE.min(MAX_WAIT.saturating_sub(began.elapsed()));
        let Some(line) = reader.item_within(timeout) else { break };
        batch.push(line);
    }
    Ok(Some(batch))
}

fn print_invalid(line: u64, error: &str, json: bool) -> io::Result<()> {
    if json {
        print(json!({ "line": line, "error": error }))
    } else {
        print(format!("line {line}: {}\n", printable(error)))
    }
}

fn answer_json<G: Notation>(state: &G, decision: &Decision<G::Move>, warning: Option<String>) -> Value {
    let mut analysis = Analysis::new(state, decision);
    analysis.warning = warning;
    analysis_json(&analysis)
}

fn answer_text<G: Notation>(view: &dyn View<G>, line: u64, state: &G, decision: &Decision<G::Move>) -> String {
    let Status::Turn(mover) = state.status() else { return String::new() };
    let name = |seat: Seat| if seat == mover { "You".to_owned() } else { format!("Seat {}", seat.index() + 1) };
    let names: Vec<String> = Seat::all(state.seats()).map(name).collect();
    let position = view.draw(state, mover, &names);
    let best = view.name(state, decision.chosen);
    let table = move_table(view, state, decision, usize::MAX);
    format!("line {line}: best {best}\n{position}\n\n{table}\n")
}
