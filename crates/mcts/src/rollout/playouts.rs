//! Plays root moves out in worlds, with every seat making the policy's best move.

use std::collections::VecDeque;

use game_rules::{Game, Random, Status, Values, random_move};

use crate::{Evaluation, Leaf, SearchConfig};

/// The forced moves and chance events in a row after which a game is taken to cycle, and to be worth nothing.
const LONGEST_CHAIN: usize = 256;

struct Playout<G> {
    state: G,
    /// The decisions that the policy makes before the value takes over.
    decisions_left: u32,
    values: Values,
}

pub(super) struct Playouts<G: Game> {
    depth: u32,
    playouts: Vec<Playout<G>>,
    /// For each run of playouts in one world, the times that the world counts and the end of the run.
    worlds: Vec<(u32, usize)>,
    ready: VecDeque<usize>,
    out: Vec<usize>,
    moves: Vec<G::Move>,
}

impl<G: Game> Playouts<G> {
    pub fn new(config: &SearchConfig) -> Self {
        let (playouts, worlds, ready, out, moves) = Default::default();
        Self { depth: config.rollout_depth, playouts, worlds, ready, out, moves }
    }

    /// Starts each of `moves` in each world, as far as `budget` simulations go. A world counts as often as it was drawn.
    pub fn begin<'a>(
        &mut self,
        worlds: impl Iterator<Item = (&'a G, u32)>,
        moves: impl ExactSizeIterator<Item = G::Move> + Clone,
        mut budget: u32,
    ) {
        self.playouts.clear();
        self.worlds.clear();
        let count = moves.len() as u32;
        for (world, times) in worlds {
            let whole = times.min(budget / count);
            let rest = if whole < times { budget - whole * count } else { 0 };
            budget -= whole * count + rest;
            for (times, moves) in [(whole, moves.clone().take(count as usize)), (1, moves.clone().take(rest as usize))]
            {
                if times > 0 && moves.len() > 0 {
                    self.playouts.extend(moves.map(|chosen| {
                        let mut state = world.clone();
                        state.play(chosen);
                        Playout { state, decisions_left: self.depth, values: Values::default() }
                    }));
                    self.worlds.push((times, self.playouts.len()));
                }
            }
        }
        self.out.clear();
        self.ready = (0..self.playouts.len()).collect();
    }

    pub fn is_done(&self) -> bool {
        self.ready.is_empty() && self.out.is_empty()
    }

    pub fn gather(&mut self, limit: usize, random: &mut Random, mut sink: impl FnMut(Leaf<G>)) -> usize {
        let before = self.out.len();
        while self.out.len() - before < limit {
            let Some(index) = self.ready.pop_front() else { break };
            let playout = &mut self.playouts[index];
            if playout.reach_decision(&mut self.moves, random) {
                let wants_values = playout.decisions_left == 0;
                sink(Leaf { state: &playout.state, moves: if wants_values { &[] } else { &self.moves }, wants_values });
                self.out.push(index);
            }
        }
        self.out.len() - before
    }

    pub fn absorb<'a>(&mut self, mut next: impl FnMut() -> Evaluation<'a>) {
        for index in self.out.drain(..) {
            let (playout, Evaluation { logits, values }) = (&mut self.playouts[index], next());
            if let (0, Status::Turn(mover)) = (playout.decisions_left, playout.state.status()) {
                playout.values = Values::from_relative(values, mover, playout.state.seats());
                continue;
            }
            self.moves.clear();
            playout.state.legal_moves(&mut self.moves);
            let best = (1..logits.len()).fold(0, |best, place| if logits[place] > logits[best] { place } else { best });
            playout.state.play(self.moves[best]);
            playout.decisions_left -= 1;
            self.ready.push_back(index);
        }
    }

    /// For each world, the times that it counts, and the values of its moves in order. The last may lack some moves.
    pub fn results(&self) -> impl Iterator<Item = (u32, impl Iterator<Item = Values>)> {
        let starts = std::iter::once(0).chain(self.worlds.iter().map(|&(_, end)| end));
        let values = |run: std::ops::Range<usize>| self.playouts[run].iter().map(|playout| playout.values);
        self.worlds.iter().zip(starts).map(move |(&(times, end), start)| (times, values(start..end)))
    }
}

impl<G: Game> Playout<G> {
    /// Plays on to a choice, whose moves it leaves in `moves`. If the game ends first, it has its values.
    fn reach_decision(&mut self, moves: &mut Vec<G::Move>, random: &mut Random) -> bool {
        for _ in 0..LONGEST_CHAIN {
            moves.clear();
            match self.state.status() {
                Status::Over => {
                    self.values = self.state.result();
                    break;
                }
                Status::Chance => moves.extend(random_move(&self.state, random)),
                Status::Turn(_) => self.state.legal_moves(moves),
            }
            match moves[..] {
                [only] => self.state.play(only),
                _ => return true,
            }
        }
        false
    }
}
