use std::time::Duration;

use anyhow::{Context, Result, ensure};
use crossbeam::channel::bounded;
use game_rules::{Notation, Seat, Status};
use mcts::{Decision, RootMove};
use serde_json::{Value, json};

use super::move_table::move_table;
use crate::arguments::Analyze;
use crate::lines::{lines, open, too_long};
use crate::models::Loaded;
use crate::output::{log, print, printable, rounded};
use crate::{Layer, Registration, View};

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
            match (line.with_context(|| format!("cannot read {name}"))?, arguments.settings.json) {
                (Ok(state), json) => {
                    let decision = decisions.next().context("a position was not searched")?;
                    if json {
                        print(answer(&state, &decision))
                    } else {
                        print(for_people(game.shown(), number, &state, &decision))
                    }?;
                }
                (Err(error), json) => {
                    bad += 1;
                    let shown = printable(&error);
                    if json {
                        print(json!({ "line": number, "error": error }))
                    } else {
                        print(format!("line {number}: {shown}\n"))
                    }?;
                }
            }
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
    let entry = |root: &RootMove<G::Move>| {
        let value = root.values.map(|values| rounded(values[mover] * G::SCORING.unit(), 4));
        let text = state.move_text(root.chosen);
        json!({ "move": text, "prior": rounded(root.prior, 6), "visits": root.visits, "value": value, "proven": root.proven })
    };
    json!({ "best": state.move_text(decision.chosen), "moves": decision.moves.iter().map(entry).collect::<Vec<_>>() })
}

fn for_people<G: Notation>(view: &dyn View<G>, line: u64, state: &G, decision: &Decision<G::Move>) -> String {
    let Status::Turn(mover) = state.status() else { return String::new() };
    let name = |seat: Seat| if seat == mover { "You".to_owned() } else { format!("Seat {}", seat.index() + 1) };
    let position = view.draw(state, mover, &Seat::all(state.seats()).map(name).collect::<Vec<_>>());
    format!(
        "line {line}: best {}\n{position}\n\n{}\n",
        view.name(state, decision.chosen),
        move_table(view, state, decision, usize::MAX)
    )
}
