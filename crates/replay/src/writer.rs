use game_rules::Game;

use crate::{Item, ReplayError, RunStore, Shard, ShardId, WorkerId};

/// Adds shards to a run under a number of its own, in a sequence with no gaps.
///
/// A shard with no games ends a sequence. The writer stores one when it leaves, and the trainer does for a writer
/// that has fallen silent. If that one comes back, it finds its place taken and goes on under a new number.
#[derive(Debug)]
pub struct ShardWriter {
    store: RunStore,
    next: ShardId,
    import: bool,
}

impl ShardWriter {
    /// A writer of self-play.
    pub fn join(store: RunStore) -> Result<Self, ReplayError> {
        Self::new(store, false)
    }

    /// A writer of games from elsewhere. The trainer learns from those first.
    pub fn join_as_import(store: RunStore) -> Result<Self, ReplayError> {
        Self::new(store, true)
    }

    fn new(store: RunStore, import: bool) -> Result<Self, ReplayError> {
        Ok(Self { next: ShardId { worker: store.join(import)?, sequence: 0 }, store, import })
    }

    /// The number that it writes under now.
    pub fn worker(&self) -> WorkerId {
        self.next.worker
    }

    /// Publishes a shard, if it has any games.
    pub fn write<G: Game>(&mut self, shard: &Shard<G>) -> Result<(), ReplayError> {
        if shard.games.is_empty() {
            return Ok(());
        }
        let bytes = shard.to_bytes()?;
        while !self.store.claim(Item::Shard(self.next), &bytes)? {
            self.store.delete(&[Item::Report(self.worker())])?;
            *self = Self::new(self.store.clone(), self.import)?;
        }
        self.next.sequence += 1;
        Ok(())
    }

    /// Ends its sequence, so that the trainer stops looking for more, and withdraws its report.
    pub fn leave<G: Game>(self) -> Result<(), ReplayError> {
        seal::<G>(&self.store, self.next)?;
        self.store.delete(&[Item::Report(self.worker())])
    }
}

/// Ends a sequence at `next`, unless a shard has got there first.
pub(crate) fn seal<G: Game>(store: &RunStore, next: ShardId) -> Result<(), ReplayError> {
    store.claim(Item::Shard(next), &Shard::<G>::new(Vec::new()).to_bytes()?).map(drop)
}
