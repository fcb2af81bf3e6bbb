use anyhow::{Result, ensure};
use game_rules::{Game, Transcript};
use replay::{GameRecord, Item, ReplayError, RunStore, Shard, ShardId};

use crate::Registration;
use crate::arguments::Pgn;
use crate::output::{log, print};

pub(crate) fn pgn<G: Game>(game: &Registration<G>, store: &RunStore, arguments: &Pgn) -> Result<()> {
    let format = game.game_format()?;
    let mut shards = Vec::new();
    for worker in store.workers()? {
        if !store.is_import(worker)? {
            shards.extend(store.shards(worker)?);
        }
    }
    ensure!(!shards.is_empty(), "{} holds no games of self-play", arguments.run.display());
    let show = |game: &Transcript<G>| print((format.write)(game));
    let Some(last) = arguments.last else {
        return shards.into_iter().try_for_each(|id| Ok(games_of(store, id)?.iter().try_for_each(show)?));
    };
    let mut newest = Vec::new();
    while let Some(id) = shards.pop().filter(|_| newest.len() < last as usize) {
        newest.extend(games_of(store, id)?.into_iter().rev());
    }
    Ok(newest.iter().take(last as usize).rev().try_for_each(show)?)
}

/// A damaged shard is named, and has none.
fn games_of<G: Game>(store: &RunStore, id: ShardId) -> Result<Vec<Transcript<G>>> {
    let Some(bytes) = store.read(Item::Shard(id)).transpose() else { return Ok(Vec::new()) };
    let transcript = |(index, record): (usize, &GameRecord<G>)| {
        let model = record.plies.iter().find_map(|ply| ply.model);
        let name = model.map_or("Tabula".to_owned(), |version| format!("Tabula model {version}"));
        let round = format!("{}.{}.{}", id.worker.0, id.sequence, index + 1);
        let game = record.to_transcript()?.tagged("Event", "Tabula self-play").tagged("Round", round);
        Ok(game.tagged("White", &name).tagged("Black", &name))
    };
    match bytes
        .and_then(|bytes| Shard::<G>::from_bytes(&bytes))
        .and_then(|shard| shard.games.iter().enumerate().map(transcript).collect())
    {
        Err(error @ ReplayError::Damaged(_)) => {
            log(format!("warning: passed over {}: {error}", store.address_of(Item::Shard(id))));
            Ok(Vec::new())
        }
        games => Ok(games?),
    }
}
