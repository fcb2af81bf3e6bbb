use std::time::Duration;

use anyhow::{Context, Result, ensure};
use crossbeam::channel::bounded;
use game_rules::{Notation, Status};
use mcts::Decision;
use serde_json::{Value, json};

use crate::arguments::Analyze;
use crate::lines::{lines, open, too_long};
use crate::models::Loaded;
use crate::output::{log, print, rounded};
use crate::{Layer, Registration};

/// The most lines that are searched together.
const CHUNK: usize = 8192;
/// Lines that are waiting are searched once no other has come for this long, so a program can talk to it.
const PAUSE: Duration = Duration::from_millis(5);

pub(crate) fn analyze<G: Notation>(game: &Registration<G>, model: Loaded, arguments: &Analyze) -> Result<()> {
    let (config, device) = super::configure(game, vec![Layer::of("play.early_stop", false)], &arguments.settings)?;
    let name = arguments.positions.display();
    let source = open(&arguments.positions)?;
    let searcher = model.searcher(game, &config, device, arguments.simulations)?;
    log(format!("Searching on {device}."));

    let (sender, receiver) = bounded(CHUNK);
    std::thread::spawn(move || {
        let mut filled =
            (1_u64..).zip(lines(source)).filter(|(_, line)| !matches!(line, Ok(Some(text)) if text.is_empty()));
        filled.try_for_each(|(number, line)| sender.send((number, line.map(read_position::<G>))).ok())
    });
    let mut bad = 0;
    while let Ok(first) = receiver.recv() {
        let chunk: Vec<_> = std::iter::once(first)
            .chain(std::iter::from_fn(|| receiver.recv_timeout(PAUSE).ok()))
            .take(CHUNK)
            .collect();
        let positions: Vec<G> =
            chunk.iter().filter_map(|(_, line)| line.as_ref().ok()?.as_ref().ok().cloned()).collect();
        let mut decisions = arena::analyse(&searcher, &positions, config.threads_on(device), config.seed)?.into_iter();
        for (number, line) in chunk {
            let answer = match line.with_context(|| format!("cannot read {name}"))? {
                Ok(state) => answer(&state, &decisions.next().context("a position was not searched")?),
                Err(error) => {
                    bad += 1;
                    json!({ "line": number, "error": error })
                }
            };
            if arguments.settings.json { print(answer) } else { print(table(number, &answer)) }?;
        }
    }
    ensure!(bad == 0, "{bad} of the lines could not be analysed");
    Ok(())
}

fn read_position<G: Notation>(line: Option<String>) -> Result<G, String> {
    let line = line.ok_or_else(too_long)?;
    let state = G::parse_position(&line).map_err(|error| error.to_string())?;
    match state.status() {
        Status::Turn(_) => Ok(state),
        Status::Chance => Err("no seat is to move: a chance event comes first".to_owned()),
        Status::Over => Err("the game is over".to_owned()),
    }
}

fn answer<G: Notation>(state: &G, decision: &Decision<G::Move>) -> Value {
    let Status::Turn(mover) = state.status() else { return Value::Null };
    let entry = |root: &mcts::RootMove<G::Move>| {
        let value = root.values.map(|values| rounded(values[mover] * G::SCORING.unit(), 4));
        let text = state.move_text(root.chosen);
        json!({ "move": text, "prior": rounded(root.prior, 6), "visits": root.visits, "value": value, "proven": root.proven })
    };
    json!({ "best": state.move_text(decision.chosen), "moves": decision.moves.iter().map(entry).collect::<Vec<_>>() })
}

/// An answer for people, with the most searched moves first.
fn table(line: u64, answer: &Value) -> String {
    let text = |value: &Value| {
        value.as_str().unwrap_or_default().escape_debug().to_string().replace("\\'", "'").replace("\\\"", "\"")
    };
    let Some(mut moves) = answer["moves"].as_array().cloned() else {
        return format!("line {line}: {}\n", text(&answer["error"]));
    };
    let prior = |entry: &Value| entry["prior"].as_f64().unwrap_or_default();
    moves.sort_by(|one, other| {
        other["visits"].as_u64().cmp(&one["visits"].as_u64()).then(prior(other).total_cmp(&prior(one)))
    });
    let row = |entry: &Value| {
        let value = entry["value"].as_f64().map_or("-".to_owned(), |value| format!("{value:+.2}"));
        format!(
            "  {:6}{:6.1}%{:>9}{value:>8}\n",
            text(&entry["move"]),
            100.0 * prior(entry),
            entry["visits"].to_string()
        )
    };
    format!(
        "line {line}: best {}\n  move    prior   visits   value\n{}",
        text(&answer["best"]),
        moves.iter().map(row).collect::<String>()
    )
}
