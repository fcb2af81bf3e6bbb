use std::ops::Range;

use encoding::Encoder;
use evaluator::{Batch, EvaluatorError, Port};
use game_rules::{Game, ModelVersion, Random};
use mcts::{Evaluation, Search};

/// A batch that many searches write their leaves into, and read their answers from. Self-play, matches and analysis
/// all join search to an evaluator through this.
pub struct Leaves<'a, G: Game> {
    encoder: &'a dyn Encoder<G>,
    batch: Batch,
    capacity: usize,
    /// Whose rows are whose.
    owners: Vec<(usize, Range<usize>)>,
}

impl<'a, G: Game> Leaves<'a, G> {
    /// An empty batch with room for `capacity` rows.
    pub fn new(encoder: &'a dyn Encoder<G>, capacity: usize) -> Self {
        Self { encoder, batch: Batch::new(&encoder.spec()), capacity, owners: Vec::new() }
    }

    /// Whether there is no room for another leaf.
    pub fn is_full(&self) -> bool {
        self.batch.len() >= self.capacity
    }

    /// Whether no search is waiting for it.
    pub fn is_empty(&self) -> bool {
        self.owners.is_empty()
    }

    /// Takes the leaves of a search that has none out, as far as there is room. `owner` is the caller's number for it.
    #[inline]
    pub fn gather(&mut self, owner: usize, search: &mut Search<G>, random: &mut Random) {
        let first = self.batch.len();
        let push = |leaf: mcts::Leaf<G>| self.batch.push(self.encoder, leaf.state, leaf.moves, leaf.wants_values);
        let count = search.gather(self.capacity - first, random, push);
        if count > 0 {
            self.owners.push((owner, first..first + count));
        }
    }

    /// Sends the batch off.
    pub fn submit(&mut self, port: &mut Port) -> Result<(), EvaluatorError> {
        port.submit(std::mem::take(&mut self.batch))
    }

    /// Waits for the batch, which must be the port's oldest, and gives each owner its answers and their model.
    pub fn receive(
        &mut self,
        port: &mut Port,
        mut absorb: impl FnMut(usize, &mut dyn Iterator<Item = Evaluation>, ModelVersion),
    ) -> Result<(), EvaluatorError> {
        self.batch = port.receive()?;
        let batch = &self.batch;
        for (owner, rows) in self.owners.drain(..) {
            absorb(
                owner,
                &mut rows.map(|row| Evaluation { logits: batch.logits_of(row), values: batch.values_of(row) }),
                batch.version(),
            );
        }
        self.batch.clear();
        Ok(())
    }
}
