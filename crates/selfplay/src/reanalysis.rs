//! Stored games that wait to be searched again by the current model, as in MuZero Reanalyze (Schrittwieser et al., 2021).
//!
//! The store's thread reads them, and the search threads play them in place of new games. Each is then stored once more,
//! with its fresh targets, so the learner treats it like any other game.

use std::sync::Arc;

use crossbeam::queue::SegQueue;
use game_rules::rand::seq::IndexedRandom;
use game_rules::{Game, Random, Transcript};
use replay::{Item, ReplayError, RunStore, Shard};

use crate::Job;

/// The games that are next to be reanalysed. Clones share them.
#[derive(Clone)]
pub(crate) struct ReanalysisQueue<G: Game> {
    games: Arc<SegQueue<Transcript<G>>>,
}

impl<G: Game> ReanalysisQueue<G> {
    pub fn new() -> Self {
        Self { games: Arc::default() }
    }

    pub fn pop(&self) -> Option<Transcript<G>> {
        self.games.pop()
    }

    /// If fewer than `wanted` games are waiting, it adds those of one of the run's shards, which is drawn at random.
    pub fn top_up(
        &self,
        wanted: usize,
        store: &RunStore,
        job: &Job<G>,
        random: &mut Random,
    ) -> Result<(), ReplayError> {
        if job.config.reanalysis == 0.0 || !job.uses_search() || self.games.len() >= wanted {
            return Ok(());
        }
        let shards = store.all_shards()?;
        let Some(&id) = shards.choose(random) else { return Ok(()) };
        match self.add_shard(store, Item::Shard(id), job) {
            // The learner reads every shard too, and reports those that are damaged.
            Err(ReplayError::Damaged(_)) => Ok(()),
            added => added,
        }
    }

    fn add_shard(&self, store: &RunStore, item: Item, job: &Job<G>) -> Result<(), ReplayError> {
        // The learner may have deleted it since it was listed.
        let Some(bytes) = store.read(item)? else { return Ok(()) };
        for game in Shard::<G>::from_bytes(&bytes)?.games {
            if game.samples() > 0 && job.encoder.check(&game.start).is_ok() {
                self.games.push(game.to_transcript()?);
            }
        }
        Ok(())
    }
}
