//! Plays the root's moves out in sampled worlds, with every seat making the policy's best move.

use std::collections::VecDeque;
use std::ops::Range;

use game_rules::{Game, Random, Status, Values, random_move};

use crate::{Evaluation, Leaf, SearchConfig};

/// After this many forced moves and chance events in a row, a game is taken to cycle, and is worth 0 to every seat.
const MAX_FORCED_MOVES: usize = 256;

/// Where a root move has led in one world.
#[non_exhaustive]
pub struct PlayedOut<'a, G: Game> {
    /// The root move.
    pub first_move: G::Move,
    /// The last state, which is the end of the game unless `rollout_depth` was reached.
    pub end: &'a G,
    /// The number of times that the world counts.
    pub weight: u32,
}

/// One root move in one world.
struct Playout<G: Game> {
    first_move: G::Move,
    state: G,
    /// The decisions that the policy still makes before the network's value is taken as the result.
    decisions_left: u32,
    /// The result, once the playout has ended.
    values: Values,
}

/// The playouts that share one world.
struct WorldPlayouts {
    /// The number of times that the world counts.
    weight: u32,
    playouts: Range<usize>,
}

/// The playouts of one round.
pub(super) struct Playouts<G: Game> {
    depth: u32,
    playouts: Vec<Playout<G>>,
    worlds: Vec<WorldPlayouts>,
    /// The playouts that can be played on.
    ready: VecDeque<usize>,
    /// The playouts that wait for evaluations, in the order that they were gathered.
    pending: Vec<usize>,
    /// A buffer for legal moves.
    moves: Vec<G::Move>,
}

impl<G: Game> Playouts<G> {
    pub fn new(config: &SearchConfig) -> Self {
        Self {
            depth: config.rollout_depth,
            playouts: Vec::new(),
            worlds: Vec::new(),
            ready: VecDeque::new(),
            pending: Vec::new(),
            moves: Vec::new(),
        }
    }

    /// Starts each of `moves` in each of `worlds`, as far as `budget` simulations go.
    ///
    /// A world comes with the number of times that it was drawn. It is played out once, but both its results and its
    /// cost count that many times.
    pub fn begin<'a>(
        &mut self,
        worlds: impl Iterator<Item = (&'a G, u32)>,
        moves: impl ExactSizeIterator<Item = G::Move> + Clone,
        mut budget: u32,
    ) {
        self.playouts.clear();
        self.worlds.clear();
        let move_count = moves.len() as u32;
        for (world, draws) in worlds {
            let affordable_draws = draws.min(budget / move_count);
            if affordable_draws > 0 {
                self.add_world(world, affordable_draws, moves.clone());
                budget -= affordable_draws * move_count;
            }
            if affordable_draws < draws && budget > 0 {
                // The rest of the budget is too small for every move, and goes to the first ones.
                self.add_world(world, 1, moves.clone().take(budget as usize));
                budget = 0;
            }
        }

        self.pending.clear();
        self.ready = (0..self.playouts.len()).collect();
    }

    fn add_world(&mut self, world: &G, weight: u32, moves: impl Iterator<Item = G::Move>) {
        let first = self.playouts.len();
        for chosen in moves {
            let mut state = world.clone();
            state.play(chosen);
            self.playouts.push(Playout {
                first_move: chosen,
                state,
                decisions_left: self.depth,
                values: Values::default(),
            });
        }
        self.worlds.push(WorldPlayouts { weight, playouts: first..self.playouts.len() });
    }

    pub fn is_done(&self) -> bool {
        self.ready.is_empty() && self.pending.is_empty()
    }

    pub fn gather(&mut self, limit: usize, random: &mut Random, mut sink: impl FnMut(Leaf<G>)) -> usize {
        let pending_before = self.pending.len();
        while self.pending.len() - pending_before < limit {
            let Some(index) = self.ready.pop_front() else { break };
            let playout = &mut self.playouts[index];
            let reached_decision = playout.play_to_decision(&mut self.moves, random);
            if reached_decision {
                let wants_values = playout.decisions_left == 0;
                let moves: &[G::Move] = if wants_values { &[] } else { &self.moves };
                sink(Leaf { state: &playout.state, moves, wants_values });
                self.pending.push(index);
            }
        }
        self.pending.len() - pending_before
    }

    pub fn absorb<'a>(&mut self, mut next_evaluation: impl FnMut() -> Evaluation<'a>) {
        for index in self.pending.drain(..) {
            let playout = &mut self.playouts[index];
            let Evaluation { logits, values, .. } = next_evaluation();
            if playout.decisions_left == 0
                && let Status::Turn(mover) = playout.state.status()
            {
                playout.values = Values::from_relative(values, mover, playout.state.seats());
                continue;
            }

            self.moves.clear();
            playout.state.legal_moves(&mut self.moves);
            playout.state.play(self.moves[index_of_largest(logits)]);
            playout.decisions_left -= 1;
            self.ready.push_back(index);
        }
    }

    pub fn ends(&self) -> Vec<PlayedOut<'_, G>> {
        let mut ends = Vec::with_capacity(self.playouts.len());
        for world in &self.worlds {
            for playout in &self.playouts[world.playouts.clone()] {
                ends.push(PlayedOut { first_move: playout.first_move, end: &playout.state, weight: world.weight });
            }
        }
        ends
    }

    /// Each world's weight, and the results of its moves in order. The last world may lack some moves.
    pub fn results(&self) -> impl Iterator<Item = (u32, impl Iterator<Item = Values>)> {
        self.worlds.iter().map(|world| {
            let playouts = &self.playouts[world.playouts.clone()];
            (world.weight, playouts.iter().map(|playout| playout.values))
        })
    }
}

impl<G: Game> Playout<G> {
    /// Plays through forced moves and chance events. Returns `true` at a real decision, whose moves are then in
    /// `moves`, and `false` if the playout has ended.
    fn play_to_decision(&mut self, moves: &mut Vec<G::Move>, random: &mut Random) -> bool {
        for _ in 0..MAX_FORCED_MOVES {
            moves.clear();
            match self.state.status() {
                Status::Over => {
                    self.values = self.state.reward();
                    return false;
                }
                Status::Chance => moves.extend(random_move(&self.state, random)),
                Status::Turn(_) => self.state.legal_moves(moves),
            }
            let [only_move] = moves[..] else { return true };
            self.state.play(only_move);
        }
        false
    }
}

/// The first of equal logits wins.
fn index_of_largest(logits: &[f32]) -> usize {
    (1..logits.len()).fold(0, |best, index| if logits[index] > logits[best] { index } else { best })
}
