use anyhow::{Result, ensure};
use game_rules::{Game, Transcript};
use replay::{RunStore, ShardId};

use crate::Registration;
use crate::arguments::Pgn;
use crate::output::print;
use crate::runs::{read_games, selfplay_shards};

pub(crate) fn pgn<G: Game>(game: &Registration<G>, store: &RunStore, arguments: &Pgn) -> Result<()> {
    let format = game.game_format()?;
    let mut shards = Vec::new();
    for worker in store.workers()? {
        shards.extend(selfplay_shards(store, worker)?);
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

fn games_of<G: Game>(store: &RunStore, id: ShardId) -> Result<Vec<Transcript<G>>> {
    read_games(store, id, |(index, record)| {
        let model = record.plies.iter().find_map(|ply| ply.model);
        let name = model.map_or("Tabula".to_owned(), |version| format!("Tabula model {version}"));
        let round = format!("{}.{}.{}", id.worker.0, id.sequence, index + 1);
        let game = record.to_transcript()?.tagged("Event", "Tabula self-play").tagged("Round", round);
        Ok(game.tagged("White", &name).tagged("Black", &name))
    })
}
