//! Games to step through.

use anyhow::Result;
use game_rules::{Notation, Seat, Status};
use replay::{GameRecord, Item, RunStore, Shard};

use crate::Registration;
use crate::output::log;

const SAMPLE_GAMES: usize = 3;

/// A game as a caption and a picture for each ply.
pub(crate) type Frames = Vec<(String, String)>;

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
