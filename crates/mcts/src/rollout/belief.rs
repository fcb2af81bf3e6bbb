//! Draws worlds in proportion to how likely the policy was to make the other seats' moves in them.
//!
//! That likelihood is a product over the seats, each of which saw only its own cards. Weighing whole worlds would
//! leave nearly all the weight on one, so this is a particle filter over the seats: weigh one seat's moves, resample,
//! keep that seat's cards, and deal the rest again.

use game_rules::rand::RngExt;
use game_rules::rand::seq::SliceRandom;
use game_rules::{Game, Random, Seat, Status};

use crate::distribution::softmax;
use crate::{Evaluation, Leaf, SearchConfig};

/// A move that a seat made, as that seat would have seen it in one candidate world.
struct Question<G: Game> {
    candidate: usize,
    state: G,
    made: G::Move,
    /// The place of that move among the legal ones, once it is asked.
    place: usize,
}

pub(super) struct Belief<G: Game> {
    candidates_per_world: usize,
    sharpness: f32,
    doubt: f32,
    wanted: usize,
    candidates: Vec<G>,
    likelihoods: Vec<f64>,
    /// The other seats that have moved. The first `weighed` are done or under way.
    seats: Vec<Seat>,
    weighed: usize,
    questions: Vec<Question<G>>,
    asked: usize,
    answered: usize,
    history: Vec<G::Move>,
    moves: Vec<G::Move>,
    scratch: Vec<f32>,
}

impl<G: Game> Belief<G> {
    pub fn new(config: &SearchConfig) -> Self {
        Self {
            candidates_per_world: config.candidates as usize,
            sharpness: config.belief_sharpness,
            doubt: config.belief_doubt,
            wanted: 0,
            candidates: Vec::new(),
            likelihoods: Vec::new(),
            seats: Vec::new(),
            weighed: 0,
            questions: Vec::new(),
            asked: 0,
            answered: 0,
            history: Vec::new(),
            moves: Vec::new(),
            scratch: Vec::new(),
        }
    }

    /// Starts to draw `wanted` worlds that `mover` cannot tell from `root`.
    pub fn begin(&mut self, root: &G, mover: Seat, wanted: usize, random: &mut Random) {
        self.seats.clear();
        if self.candidates_per_world > 0 {
            replay(root, &mut self.history, |_, seat, _| {
                if seat != mover && !self.seats.contains(&seat) {
                    self.seats.push(seat);
                }
            });
        }
        // The cards of the first seats are resampled the most often, and so vary the least.
        self.seats.shuffle(random);
        let count = if self.seats.is_empty() { wanted } else { wanted * self.candidates_per_world };
        self.candidates.clear();
        self.candidates.extend((0..count).map(|_| root.sample_world(random)));
        self.likelihoods.clear();
        self.likelihoods.resize(count, 1.0);
        self.questions.clear();
        (self.wanted, self.weighed, self.asked, self.answered) = (wanted, 0, 0, 0);
    }

    /// The worlds, each with the number of times that it was drawn, or `None` while there are questions to answer.
    pub fn worlds(&mut self, random: &mut Random) -> Option<impl Iterator<Item = (&G, u32)>> {
        while self.answered == self.questions.len() && self.weighed < self.seats.len() {
            self.turn_to_next_seat(random);
        }
        if self.answered < self.questions.len() {
            return None;
        }
        let drawn = self.candidates.iter().zip(resample(&self.likelihoods, self.wanted, random));
        Some(drawn.filter(|&(_, times)| times > 0))
    }

    fn turn_to_next_seat(&mut self, random: &mut Random) {
        if self.weighed > 0 {
            let (kept, mut next) = (&self.seats[..self.weighed], Vec::with_capacity(self.candidates.len()));
            for (world, times) in self.candidates.iter().zip(resample(&self.likelihoods, self.candidates.len(), random))
            {
                next.extend((0..times).map(|_| world.resample_world(kept, random)));
            }
            self.candidates = next;
            self.likelihoods.fill(1.0);
        }
        self.questions.clear();
        for (candidate, world) in self.candidates.iter().enumerate() {
            replay(world, &mut self.history, |state, seat, made| {
                if seat == self.seats[self.weighed] {
                    self.moves.clear();
                    state.legal_moves(&mut self.moves);
                    if self.moves.len() > 1 {
                        self.questions.push(Question { candidate, state: state.clone(), made, place: 0 });
                    }
                }
            });
        }
        (self.weighed, self.asked, self.answered) = (self.weighed + 1, 0, 0);
    }

    pub fn gather(&mut self, limit: usize, mut sink: impl FnMut(Leaf<G>)) -> usize {
        let count = limit.min(self.questions.len() - self.asked);
        for question in &mut self.questions[self.asked..][..count] {
            self.moves.clear();
            question.state.legal_moves(&mut self.moves);
            question.place = self.moves.iter().position(|&legal| legal == question.made).unwrap_or(usize::MAX);
            sink(Leaf { state: &question.state, moves: &self.moves, wants_values: false });
        }
        self.asked += count;
        count
    }

    pub fn absorb<'a>(&mut self, mut next: impl FnMut() -> Evaluation<'a>) {
        for question in &self.questions[self.answered..self.asked] {
            self.scratch.clear();
            self.scratch.extend(next().logits.iter().map(|logit| self.sharpness * logit));
            softmax(&mut self.scratch);
            let chance = self.scratch.get(question.place).copied().unwrap_or(0.0);
            let doubted = (1.0 - self.doubt) * chance + self.doubt / self.scratch.len() as f32;
            self.likelihoods[question.candidate] *= f64::from(doubted);
        }
        self.answered = self.asked;
    }
}

/// Calls `visit` with each earlier turn of a world, its mover, and the move that was made.
fn replay<G: Game>(world: &G, history: &mut Vec<G::Move>, mut visit: impl FnMut(&G, Seat, G::Move)) {
    history.clear();
    let Some(mut state) = world.rewind(history) else { return };
    for &made in history.iter() {
        if let Status::Turn(seat) = state.status() {
            visit(&state, seat, made);
        }
        state.play(made);
    }
}

/// Systematic resampling: how often each of `weights` is among `count` draws. If all are 0 they count as equal.
fn resample(weights: &[f64], count: usize, random: &mut Random) -> impl Iterator<Item = u32> + use<> {
    let total: f64 = weights.iter().sum();
    let (mut reached, mut drawn) = (random.random::<f64>(), 0);
    let times = weights.iter().enumerate().map(|(index, weight)| {
        reached += count as f64 * if total > 0.0 { weight / total } else { 1.0 / weights.len() as f64 };
        let so_far = if index + 1 == weights.len() { count } else { (reached as usize).min(count) };
        (so_far - std::mem::replace(&mut drawn, so_far)) as u32
    });
    times.collect::<Vec<_>>().into_iter()
}
