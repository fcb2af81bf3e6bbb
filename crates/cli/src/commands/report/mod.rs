//! `tabula report`: runs side by side on one page that needs nothing else.

mod chart;
mod page;

use std::path::Path;

use anyhow::{Context, Result};
use game_rules::{Notation, Seat, Status};
use replay::{GameRecord, Item, RunStatus, RunStore, Shard};

use crate::arguments::Report;
use crate::metrics::{History, Point};
use crate::output::{log, print, replace_file};
use crate::{Registration, UsageError};

const SAMPLE_GAMES: usize = 3;

/// A game as a caption and a picture for each ply.
pub(crate) type Frames = Vec<(String, String)>;

struct Reported {
    name: String,
    game: String,
    status: RunStatus,
    points: Vec<Point>,
    games: Vec<Frames>,
}

pub(crate) fn report(arguments: &Report, games_of: impl Fn(&RunStore) -> Result<Vec<Frames>>) -> Result<()> {
    console::set_colors_enabled(false);
    let read = |address| {
        let (store, mut history) = (RunStore::open(address)?, History::default());
        history.update(&store)?;
        let status = store.status().with_context(|| store.address_of(Item::Status))?.unwrap_or_default();
        let (name, game) = (store.address().to_owned(), store.game().to_owned());
        Ok(Reported { name, game, status, points: history.points, games: games_of(&store)? })
    };
    let runs: Vec<Reported> = arguments.runs.iter().map(read).collect::<Result<_>>()?;
    if arguments.csv.as_ref() == Some(&arguments.out) {
        return Err(UsageError::of("--out and --csv name the same file"));
    }
    replace_file(&arguments.out, "html", page::page(&runs).as_bytes())?;
    arguments.csv.as_deref().map_or(Ok(()), |path| write_csv(path, &runs))?;
    Ok(print(arguments.out.display())?)
}

/// A row for each figure of each point.
fn write_csv(path: &Path, runs: &[Reported]) -> Result<()> {
    // A spreadsheet would run a cell that begins as a formula does.
    let text =
        |text: &str| format!("{}{text}", if text.starts_with(['=', '+', '-', '@', '\t', '\r']) { "'" } else { "" });
    let mut writer = csv::Writer::from_writer(Vec::new());
    writer.write_record(["run", "seconds", "steps", "games", "figure", "value"])?;
    for (run, point) in runs.iter().flat_map(|run| run.points.iter().map(move |point| (run, point))) {
        let row = |(name, value): (String, f64)| {
            (text(&run.name), point.seconds, point.steps, point.games, text(&name), value)
        };
        point.figures().into_iter().try_for_each(|figure| writer.serialize(row(figure)))?;
    }
    replace_file(path, "csv", &writer.into_inner()?)
}

/// A few of the newest games of self-play.
pub(crate) fn sample_games<G: Notation>(game: &Registration<G>, store: &RunStore) -> Result<Vec<Frames>> {
    let mut games = Vec::new();
    for worker in store.workers()?.into_iter().rev() {
        let shards = if store.is_import(worker)? { Vec::new() } else { store.shards(worker)? };
        for id in shards.into_iter().rev() {
            let Some(bytes) = store.read(Item::Shard(id)).transpose() else { continue };
            match bytes.and_then(|bytes| Shard::<G>::from_bytes(&bytes)) {
                Ok(shard) => games.extend(
                    shard.games.iter().rev().filter_map(|record| frames(game, record)).take(SAMPLE_GAMES - games.len()),
                ),
                Err(fault) => log(format!("warning: passed over {}: {fault}", store.address_of(Item::Shard(id)))),
            }
            if games.len() == SAMPLE_GAMES {
                return Ok(games);
            }
        }
    }
    Ok(games)
}

/// Where cards are hidden, each picture is what the seat to move can see.
fn frames<G: Notation>(game: &Registration<G>, record: &GameRecord<G>) -> Option<Frames> {
    let (view, mut state) = (game.shown(), record.start.clone());
    let names: Vec<String> = (1..=state.seats()).map(|seat| format!("Seat {seat}")).collect();
    let mover = |state: &G| if let Status::Turn(seat) = state.status() { Some(seat) } else { None };
    let picture = |state: &G| view.draw(state, mover(state).filter(|_| G::HIDDEN).unwrap_or(Seat::new(0)), &names);
    let mut frames = vec![("The start".to_owned(), picture(&state))];
    for (number, chosen) in (1..).zip(record.to_transcript().ok()?.moves) {
        let who = mover(&state).map_or("Luck", |seat| &names[seat.index()]);
        let caption = format!("{number} of {}. {who}: {}", record.plies.len(), view.name(&state, chosen));
        state.play(chosen);
        frames.push((caption, picture(&state)));
    }
    Some(frames)
}
