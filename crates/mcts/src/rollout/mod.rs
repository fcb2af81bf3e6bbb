//! Search for games with hidden cards: the policy plays every root move out in the same likely worlds.
//!
//! A tree in a sampled world lets every seat act on cards that it cannot see. Here each seat acts on its own
//! observation, so the result is one step of policy iteration. It goes in rounds: [`Belief`] draws worlds,
//! [`Playouts`] plays the moves that are left in each, and [`Race`] drops those that have fallen behind.

mod belief;
mod playouts;
mod race;

use game_rules::{Game, Random, Seat, Status, draw_weighted};

use self::belief::Belief;
use self::playouts::Playouts;
use self::race::Race;
use crate::decision::mean;
use crate::distribution::{sharpen, softmax};
use crate::{Decision, Evaluation, Leaf, RootMove, SearchConfig};

#[derive(Clone, Copy, PartialEq)]
enum Stage {
    /// The root has no priors yet. It says whether they have been asked for.
    Unevaluated(bool),
    BetweenRounds,
    Believing,
    Playing,
    Done,
}

pub(crate) struct RolloutSearch<G: Game> {
    config: SearchConfig,
    /// A sampled world, so that nothing here has seen the real one.
    root: Option<G>,
    mover: Seat,
    moves: Vec<G::Move>,
    stage: Stage,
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
            belief: Belief::new(&config),
            playouts: Playouts::new(&config),
            race: Race::new(&config),
            config,
        }
    }

    pub fn start(&mut self, state: &G, among: Option<&[G::Move]>, random: &mut Random) {
        let Status::Turn(mover) = state.status() else { panic!("search starts on a seat's turn") };
        self.moves.clear();
        state.legal_moves(&mut self.moves);
        crate::search::narrow(&mut self.moves, among);
        self.race.begin(&vec![0.0; self.moves.len()]);
        self.stage = if self.moves.len() == 1 { Stage::Done } else { Stage::Unevaluated(false) };
        (self.root, self.mover) = ((self.stage != Stage::Done).then(|| state.sample_world(random)), mover);
    }

    pub fn is_done(&self) -> bool {
        self.stage == Stage::Done
    }

    pub fn simulations(&self) -> u32 {
        self.race.simulations()
    }

    pub fn gather(&mut self, limit: usize, random: &mut Random, mut sink: impl FnMut(Leaf<G>)) -> usize {
        let Some(root) = self.root.as_ref().filter(|_| limit > 0) else { return 0 };
        loop {
            let left = self.config.budget(self.config.worlds) - self.race.simulations();
            self.stage = match self.stage {
                Stage::Done | Stage::Unevaluated(true) => return 0,
                Stage::Unevaluated(false) => {
                    sink(Leaf { state: root, moves: &self.moves, wants_values: false });
                    self.stage = Stage::Unevaluated(true);
                    return 1;
                }
                Stage::BetweenRounds if left == 0 || !self.race.narrow() => Stage::Done,
                Stage::BetweenRounds => {
                    let worlds = left.div_ceil(self.race.left().len() as u32).min(self.config.worlds);
                    self.belief.begin(root, self.mover, worlds as usize, random);
                    Stage::Believing
                }
                Stage::Believing => {
                    let Some(worlds) = self.belief.worlds(random) else { return self.belief.gather(limit, sink) };
                    self.playouts.begin(worlds, self.race.left().iter().map(|&index| self.moves[index]), left);
                    Stage::Playing
                }
                Stage::Playing => {
                    let gathered = self.playouts.gather(limit, random, &mut sink);
                    if !self.playouts.is_done() {
                        return gathered;
                    }
                    let utility = |values: &_| G::SCORING.utility(values, self.mover, root.seats());
                    self.playouts.results().for_each(|(weight, values)| self.race.record(weight, values, utility));
                    Stage::BetweenRounds
                }
            };
        }
    }

    pub fn absorb<'a>(&mut self, evaluations: impl IntoIterator<Item = Evaluation<'a>>) {
        let mut evaluations = evaluations.into_iter();
        let mut next = || evaluations.next().expect("every leaf has an evaluation");
        match self.stage {
            Stage::Unevaluated(true) => {
                self.race.begin(next().logits);
                self.stage = Stage::BetweenRounds;
            }
            Stage::Believing => self.belief.absorb(next),
            Stage::Playing => self.playouts.absorb(next),
            _ => {}
        }
    }

    pub fn stop(&mut self) {
        self.stage = Stage::Done;
    }

    pub fn decide(&self, temperature: f32, random: &mut Random) -> Decision<G::Move> {
        let (leader, mut policy) = (self.race.leader(), self.race.logits());
        softmax(&mut policy);
        let root_move = |(index, &chosen): (usize, &G::Move)| {
            let (prior, visits, values) = self.race.entry(index);
            RootMove { chosen, prior, policy: policy[index], visits, values, proven: None }
        };
        let moves: Vec<_> = self.moves.iter().enumerate().map(root_move).collect();
        let (index, probability) = if temperature > 0.0 {
            sharpen(&mut policy, temperature);
            let index = draw_weighted(policy.iter().copied(), random);
            (index, policy[index])
        } else {
            (leader, 1.0)
        };
        let values = mean(moves.iter().filter_map(|root| Some((root.values?, root.policy))));
        Decision { chosen: self.moves[index], probability, values, moves }
    }
}
