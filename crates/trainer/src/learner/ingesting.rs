//! How the learner reads shards into its replay window.

use game_rules::Game;
use replay::{Arrival, GameRecord, Item, ReplayError, Shard, ShardId, Source, Split, WorkerId};

use crate::{Learner, TrainerError};

impl<G: Game> Learner<G> {
    /// Takes in new shards until there are no more, or until this iteration has `games` games.
    ///
    /// It also stops after a full window's worth of samples, so that fast workers cannot keep the learner from its
    /// steps. It returns `true` in that case, since more shards may be waiting.
    ///
    /// Imported shards come first. Each is taken in only when the steps for the one before have been made, so that none
    /// passes through the window unused. Their games belong to no iteration.
    pub fn ingest(&mut self, games: u64) -> Result<bool, TrainerError> {
        let samples_before = self.window.total();
        self.ingest_until(|learner| learner.iteration_games() >= games)?;
        let samples_added = self.window.total() - samples_before;
        Ok(samples_added >= self.course.window.most)
    }

    /// Like [`ingest`](Self::ingest), but it asks `has_enough` before each shard of self-play. It returns `false` only
    /// if it has run out of shards.
    pub fn ingest_until(&mut self, has_enough: impl Fn(&Self) -> bool) -> Result<bool, TrainerError> {
        self.reader.poll()?;
        self.ingest_imports()?;
        if self.importing {
            return Ok(true);
        }

        let sample_limit = self.window.total().saturating_add(self.course.window.most);
        while self.window.total() < sample_limit && !has_enough(self) {
            let Some(games) = self.ingest_next(Source::SelfPlay)? else { return Ok(false) };
            self.counters.budget.games += games;
        }
        Ok(true)
    }

    /// Takes in imported shards until a step is due on them, or there are no more.
    fn ingest_imports(&mut self) -> Result<(), ReplayError> {
        if self.steps_owed() == 0 {
            self.importing = false;
        }
        while !self.importing {
            let Some(games) = self.ingest_next(Source::Import)? else { break };
            // Moving the iteration's start keeps these games out of its count.
            self.counters.iteration_start += games;
            self.importing = self.steps_owed() > 0;
        }
        Ok(())
    }

    /// Makes the next [`ingest`](Self::ingest) find every shard that is stored by now. A bucket is otherwise listed
    /// only from time to time.
    pub fn poll_now(&mut self) -> Result<(), TrainerError> {
        Ok(self.reader.poll_now()?)
    }

    /// Whether it has taken in the last of a worker's shards.
    pub fn is_done_with(&self, worker: WorkerId) -> bool {
        self.reader.is_done_with(worker)
    }

    /// Whether it is learning from imported games, and so has no use yet for self-play.
    pub fn is_importing(&self) -> bool {
        self.importing
    }

    /// Takes in the next shard from `source` if there is one, and returns the number of games that it has added.
    fn ingest_next(&mut self, source: Source) -> Result<Option<u64>, ReplayError> {
        let Some(Arrival { id, shard, bytes, .. }) = self.reader.next(source)? else { return Ok(None) };
        let samples_before = self.window.total();
        let was_added = self.add_to_window(id, &shard)?;
        if !was_added {
            return Ok(Some(0));
        }

        let games = shard.games.len() as u64;
        let status = &mut self.counters.status;
        status.games += games;
        status.samples += shard.games.iter().map(GameRecord::samples).sum::<usize>() as u64;
        status.shard_bytes += bytes;

        if source == Source::SelfPlay {
            self.counters.add_game_stats(&self.window.newest_stats());
        } else {
            // An importer knows nothing of the window, so its shard may be larger than the window is.
            self.window.cover_newest();
        }
        self.allow_training_on(self.window.total() - samples_before);
        Ok(Some(games))
    }

    /// Allows as much more training as uses each of `new_samples` the configured number of times.
    fn allow_training_on(&mut self, new_samples: u64) {
        let training = &self.course.training;
        let allowed = self.counters.samples_allowed + training.reuse * new_samples as f64;

        // If a sample left the window before it had all its uses, those uses are not spent on other samples.
        let limit = training.reuse * self.window.len(Split::Training) as f64 + training.batch_size as f64;
        self.counters.samples_allowed = allowed.min(limit);
    }

    /// Adds a shard to the window, or sets it aside if its games break the rules. It returns whether it was added.
    fn add_to_window(&mut self, id: ShardId, shard: &Shard<G>) -> Result<bool, ReplayError> {
        let showable = self.showable_games(id, shard);
        match self.window.add(id, showable.as_ref().unwrap_or(shard)) {
            Ok(evicted) => {
                self.checkpoints.note_evicted(evicted);
                Ok(true)
            }
            Err(fault) => {
                self.reader.reject(id, fault)?;
                Ok(false)
            }
        }
    }

    /// If the encoder cannot show all of a shard's games, as may be so of imported ones, it warns and gives the others.
    fn showable_games(&mut self, id: ShardId, shard: &Shard<G>) -> Option<Shard<G>> {
        let encoder = &self.course.encoder;
        let cause = shard.games.iter().find_map(|game| encoder.check(&game.start).err())?;
        let games: Vec<_> = shard.games.iter().filter(|game| encoder.check(&game.start).is_ok()).cloned().collect();
        let left_out = shard.games.len() - games.len();
        let address = self.store.address_of(Item::Shard(id));
        self.warnings.push(format!("training leaves out {left_out} of the games in {address}: {cause}"));
        Some(Shard::new(games))
    }

    /// Reads a checkpoint's shards back into the window. It returns `false` if `should_stop` has interrupted it.
    pub(super) fn refill_window(
        &mut self,
        shards: &[ShardId],
        should_stop: impl Fn() -> bool,
    ) -> Result<bool, TrainerError> {
        let mut missing = Vec::new();
        for &id in shards {
            if should_stop() {
                return Ok(false);
            }
            match self.read_shard(id) {
                Ok(Some(shard)) => {
                    self.add_to_window(id, &shard)?;
                }
                Ok(None) => missing.push(self.store.address_of(Item::Shard(id))),
                Err(fault) => self.reader.reject(id, fault)?,
            }
        }

        if let Some(first) = missing.first() {
            self.warnings.push(format!("{} of the window's shards are missing, from {first} on", missing.len()));
        }
        if let Some(newest) = shards.last()
            && self.store.is_import(newest.worker)?
        {
            self.window.cover_newest();
            self.importing = self.steps_owed() > 0;
        }
        Ok(true)
    }

    fn read_shard(&self, id: ShardId) -> Result<Option<Shard<G>>, ReplayError> {
        match self.store.read(Item::Shard(id))? {
            Some(bytes) => Ok(Some(Shard::from_bytes(&bytes)?)),
            None => Ok(None),
        }
    }
}
