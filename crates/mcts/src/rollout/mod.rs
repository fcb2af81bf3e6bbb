//! Search for games with hidden cards: the policy plays every root move out in the same likely worlds.
//!
//! A tree in a sampled world lets every seat act on cards that it cannot see. Here each seat acts on its own
//! observation, so the result is one step of policy iteration.
//!
//! The search goes in rounds. [`Belief`] draws worlds, [`Playouts`] plays the remaining moves out in each of them, and
//! [`Race`] drops the moves that have fallen behind.

mod belief;
mod playouts;
mod race;

use game_rules::{Game, Random, Seat, Status, Values};

use self::belief::Belief;
pub use self::playouts::PlayedOut;
use self::playouts::Playouts;
use self::race::Race;
use crate::decision::{draw_move, weighted_mean};
use crate::distribution::softmax;
use crate::{Decision, Evaluation, Leaf, RootMove, SearchConfig};

#[derive(Clone, Copy, PartialEq)]
enum Stage {
    /// The root's priors have not been asked for.
    RootUnevaluated,
    /// They have been asked for, and have not come back.
    RootPending,
    BetweenRounds,
    DrawingWorlds,
    PlayingOut,
    Done,
}

/// The methods that are not explained here are those of [`Search`](crate::Search).
pub(crate) struct RolloutSearch<G: Game> {
    config: SearchConfig,
    /// A sampled world in place of the real position, so that nothing here can see a hidden card. A forced move needs
    /// none.
    root: Option<G>,
    mover: Seat,
    moves: Vec<G::Move>,
    stage: Stage,
    /// The evaluations that this search has asked for, and those of them that came before its latest round.
    evaluations: usize,
    evaluations_before_round: usize,
    belief: Belief<G>,
    playouts: Playouts<G>,
    race: Race,
}

impl<G: Game> RolloutSearch<G> {
    pub fn new(config: SearchConfig) -> Self {
        Self {
            root: None,
            mover: Seat::default(),
            moves: Vec::new(),
            stage: Stage::Done,
            evaluations: 0,
            evaluations_before_round: 0,
            belief: Belief::new(&config),
            playouts: Playouts::new(&config),
            race: Race::new(&config),
            config,
        }
    }

    pub fn start(&mut self, state: &G, random: &mut Random) {
        let Status::Turn(mover) = state.status() else { panic!("search starts on a seat's turn") };
        self.mover = mover;
        self.evaluations = 0;
        self.evaluations_before_round = 0;
        self.moves.clear();
        state.legal_moves(&mut self.moves);

        // Equal logits stand in for the network's, in case the search ends before it has them.
        self.race.begin(&vec![0.0; self.moves.len()]);
        if self.moves.len() == 1 {
            self.root = None;
            self.stage = Stage::Done;
        } else {
            self.root = Some(state.sample_world(random));
            self.stage = Stage::RootUnevaluated;
        }
    }

    pub fn is_done(&self) -> bool {
        self.stage == Stage::Done
    }

    pub fn simulations(&self) -> u32 {
        self.race.simulations()
    }

    pub fn playouts(&self) -> Vec<PlayedOut<'_, G>> {
        // Before this search has played a world, the playouts are those of the last position.
        if self.race.simulations() == 0 { Vec::new() } else { self.playouts.ends() }
    }

    pub fn gather(&mut self, limit: usize, random: &mut Random, sink: impl FnMut(Leaf<G>)) -> usize {
        if limit == 0 {
            return 0;
        }
        let gathered = self.go_through_stages(limit.min(self.evaluations_left()), random, sink);
        self.evaluations += gathered;
        gathered
    }

    fn evaluations_left(&self) -> usize {
        match self.config.rollout_evaluations {
            0 => usize::MAX,
            most => most as usize - self.evaluations,
        }
    }

    /// Goes through the stages until one of them needs evaluations.
    fn go_through_stages(&mut self, limit: usize, random: &mut Random, mut sink: impl FnMut(Leaf<G>)) -> usize {
        loop {
            let Some(root) = &self.root else { return 0 };
            let budget_left = self.config.budget(self.config.worlds) - self.race.simulations();
            match self.stage {
                Stage::Done | Stage::RootPending => return 0,
                Stage::RootUnevaluated => {
                    sink(Leaf { state: root, moves: &self.moves, wants_values: false });
                    self.stage = Stage::RootPending;
                    return 1;
                }
                Stage::BetweenRounds => {
                    if budget_left > 0 {
                        self.race.drop_trailing_moves();
                    }
                    let move_count = self.race.remaining().len() as u32;
                    let last_round = self.evaluations - self.evaluations_before_round;
                    if budget_left == 0 || move_count <= 1 || last_round > self.evaluations_left() {
                        self.stage = Stage::Done;
                        return 0;
                    }
                    self.evaluations_before_round = self.evaluations;
                    let worlds = budget_left.div_ceil(move_count).min(self.config.worlds);
                    self.belief.begin(root, self.mover, worlds as usize, random);
                    self.stage = Stage::DrawingWorlds;
                }
                Stage::DrawingWorlds => {
                    self.belief.advance(random);
                    if self.belief.needs_evaluations() {
                        return self.belief.gather(limit, sink);
                    }
                    let worlds = self.belief.draw_worlds(random);
                    let moves = self.race.remaining().iter().map(|&index| self.moves[index]);
                    self.playouts.begin(worlds, moves, budget_left);
                    self.stage = Stage::PlayingOut;
                }
                Stage::PlayingOut => {
                    let gathered = self.playouts.gather(limit, random, &mut sink);
                    if !self.playouts.is_done() {
                        return gathered;
                    }
                    let utility = |values: &Values| G::SCORING.utility(values, self.mover, root.seats());
                    for (weight, values) in self.playouts.results() {
                        self.race.record_world(weight, values, utility);
                    }
                    self.stage = Stage::BetweenRounds;
                }
            }
        }
    }

    pub fn absorb<'a>(&mut self, evaluations: impl IntoIterator<Item = Evaluation<'a>>) {
        let mut evaluations = evaluations.into_iter();
        let mut next_evaluation = || evaluations.next().expect("every leaf has an evaluation");
        match self.stage {
            Stage::RootPending => {
                self.race.begin(next_evaluation().logits);
                self.stage = Stage::BetweenRounds;
            }
            Stage::DrawingWorlds => self.belief.absorb(next_evaluation),
            Stage::PlayingOut => self.playouts.absorb(next_evaluation),
            Stage::RootUnevaluated | Stage::BetweenRounds | Stage::Done => {}
        }
        if self.evaluations_left() == 0 {
            self.stop();
        }
    }

    pub fn stop(&mut self) {
        self.stage = Stage::Done;
    }

    pub fn decide(&self, temperature: f32, random: &mut Random) -> Decision<G::Move> {
        let mut policy = self.race.logits();
        softmax(&mut policy);

        let mut moves = Vec::with_capacity(self.moves.len());
        for (index, &chosen) in self.moves.iter().enumerate() {
            let stats = self.race.stats(index);
            moves.push(RootMove {
                chosen,
                prior: stats.prior,
                policy: policy[index],
                visits: stats.visits,
                values: (stats.visits > 0).then_some(stats.values),
                proven: None,
            });
        }
        let values = weighted_mean(moves.iter().filter_map(|root| Some((root.values?, root.policy))));

        let (index, probability) =
            if temperature > 0.0 { draw_move(&mut policy, temperature, random) } else { (self.race.leader(), 1.0) };
        Decision { chosen: self.moves[index], probability, values, moves }
    }
}
