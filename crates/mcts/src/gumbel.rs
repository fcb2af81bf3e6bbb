//! Sequential halving: the budget is spent in rounds, equally on the moves that are left, and the worse half of
//! them leaves after each round.

/// The state of the halving. Moves are indices into the root's list.
#[derive(Default)]
pub(crate) struct Halving {
    /// Each move's log prior plus its Gumbel noise.
    pub scores: Vec<f32>,
    /// The moves that are left, best first as of the last round.
    pub left: Vec<usize>,
    budget: u32,
    rounds: u32,
    /// The simulations that this round has, and that it has started.
    round_size: u32,
    started: u32,
    /// The simulations that each move that is left had before this round.
    earlier: u32,
}

impl Halving {
    /// Starts on the `most` of `candidates` with the best scores.
    pub fn begin(&mut self, candidates: impl Iterator<Item = usize>, most: u32, budget: u32) {
        self.left.clear();
        self.left.extend(candidates);
        self.left.sort_by(|&one, &other| self.scores[other].total_cmp(&self.scores[one]));
        self.left.truncate(most.min(budget).max(1) as usize);
        (self.budget, self.earlier) = (budget, 0);
        self.rounds = self.left.len().next_power_of_two().ilog2().max(1);
        self.begin_round();
    }

    fn begin_round(&mut self) {
        let moves = self.left.len() as u32;
        (self.round_size, self.started) = (moves * (self.budget / (self.rounds * moves)).max(1), 0);
    }

    /// The move to simulate next and the number of its earlier simulations, or `None` at the end of a round.
    pub fn next(&self) -> Option<(usize, u32)> {
        let moves = self.left.len() as u32;
        (self.started < self.round_size)
            .then(|| (self.left[(self.started % moves) as usize], self.earlier + self.started / moves))
    }

    /// Records that the simulation from [`Halving::next`] has started.
    pub fn advance(&mut self) {
        self.started += 1;
    }

    /// Keeps the better half, and at least two, by score plus `bonus`.
    pub fn halve(&mut self, bonus: impl Fn(usize) -> f32) {
        self.earlier += self.round_size / self.left.len() as u32;
        let total = |index: usize| self.scores[index] + bonus(index);
        self.left.sort_by(|&one, &other| total(other).total_cmp(&total(one)));
        self.left.truncate((self.left.len() / 2).max(2));
        self.begin_round();
    }
}
