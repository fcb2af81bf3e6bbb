//! Samples that have been encoded for training.

use encoding::{Encoder, ExtraTarget, Spec};
use evaluator::Batch;
use game_rules::{Game, Seat, Status};
use replay::{PolicyGradientSample, Sample};

/// The number of legal moves that there is room for before the list must grow.
const USUAL_MOVES: usize = 64;
/// The weight of the draw's target, beside a weight of 1 for all seats' values together. It is low because that target
/// is one game's outcome, which is far noisier than theirs.
const DRAW_WEIGHT: f32 = 0.02;

/// Encoded samples with their targets, in flat buffers.
#[derive(Clone, Debug, Default)]
pub struct Examples {
    /// The positions, encoded just as search encodes its leaves.
    pub(crate) batch: Batch,
    /// The target probability of each legal move, row after row.
    pub(crate) policy: Vec<f32>,
    /// The rows that learn by policy gradient, by their numbers.
    pub(crate) policy_gradient: Vec<(usize, PolicyGradientSample)>,
    /// The targets of each row's values, and then its extra targets.
    pub(crate) values: Vec<f32>,
    /// The weight of each value target. It is 0 for a seat that the game lacks, and for a sample with no values.
    pub(crate) value_weights: Vec<f32>,
    seats: usize,
    has_draws: bool,
    /// The weight of each number of a row's extra targets. Those of one target add up to 1.
    extra_weights: Vec<f32>,
}

impl Examples {
    /// No examples yet, for an encoder's rows.
    pub fn new(spec: &Spec) -> Self {
        let weights_of = |target: &ExtraTarget| std::iter::repeat_n(1.0 / target.size() as f32, target.size());
        let extra_weights = spec.extra_targets.iter().flat_map(weights_of).collect();
        Self { batch: Batch::new(spec), seats: spec.seats, has_draws: spec.draws, extra_weights, ..Self::default() }
    }

    /// Adds a sample as seen under `symmetry`. One that is not a seat's turn is left out.
    pub fn push<G: Game>(&mut self, encoder: &dyn Encoder<G>, sample: &Sample<G>, symmetry: usize) {
        let state = &sample.state;
        let Status::Turn(mover) = state.status() else { return };
        let mut moves = Vec::with_capacity(USUAL_MOVES);
        state.legal_moves(&mut moves);

        let row = self.len();
        let first_move = self.batch.move_count();
        self.batch.push_view(encoder, state, &moves, symmetry, true);

        self.policy.resize(self.batch.move_count(), 0.0);
        for &(place, probability) in sample.policy {
            self.policy[first_move + usize::from(place)] += probability;
        }
        if let Some(policy_gradient) = sample.policy_gradient {
            self.policy_gradient.push((row, policy_gradient));
        }

        self.push_values(sample, mover);
        self.push_extra_targets(encoder, sample, symmetry);
    }

    /// Adds the last row's extra targets. They have no weight if its game was cut.
    fn push_extra_targets<G: Game>(&mut self, encoder: &dyn Encoder<G>, sample: &Sample<G>, symmetry: usize) {
        let first = self.values.len();
        self.values.resize(first + self.extra_weights.len(), 0.0);
        if let Some(end) = sample.end.filter(|_| !self.extra_weights.is_empty()) {
            encoder.encode_targets(&sample.state, end, symmetry, &mut self.values[first..]);
            self.value_weights.extend(&self.extra_weights);
        }
        self.value_weights.resize(self.values.len(), 0.0);
    }

    /// Adds the last row's value targets, with the mover's first, and pads them with targets that have no weight.
    fn push_values<G: Game>(&mut self, sample: &Sample<G>, mover: Seat) {
        let padded_len = self.values.len() + self.seats;
        let seats_in_game = sample.state.seats();
        if let Some(values) = &sample.values {
            self.values.extend(values.relative(mover, seats_in_game));
            self.value_weights.resize(self.values.len(), 1.0 / seats_in_game as f32);
        }
        self.values.resize(padded_len, 0.0);
        self.value_weights.resize(padded_len, 0.0);

        if self.has_draws {
            self.values.push(sample.draw.map_or(0.0, |chance| 2.0 * chance - 1.0));
            self.value_weights.push(if sample.draw.is_some() { DRAW_WEIGHT } else { 0.0 });
        }
    }

    /// The number of examples.
    pub fn len(&self) -> usize {
        self.batch.len()
    }

    /// Whether there are none.
    pub fn is_empty(&self) -> bool {
        self.batch.is_empty()
    }

    /// All features, row after row.
    pub fn features(&self) -> &[i8] {
        self.batch.features()
    }

    /// The positions, with the policy indices of their legal moves.
    pub fn batch(&self) -> &Batch {
        &self.batch
    }

    /// The target probability of each legal move, row after row.
    pub fn policy_targets(&self) -> &[f32] {
        &self.policy
    }

    /// Each row's [`Spec::trained_outputs`] targets, and their weights. A target that is unknown has a weight of 0.
    pub fn value_targets(&self) -> (&[f32], &[f32]) {
        (&self.values, &self.value_weights)
    }
}
