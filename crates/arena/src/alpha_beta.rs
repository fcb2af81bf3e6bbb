use game_rules::rand::seq::SliceRandom;
use game_rules::{Game, Random, Seat, Status};

use crate::Bot;

/// A rule of thumb for how well a seat stands in a game that is not over. Any result outweighs it up to ±1000.
pub type Heuristic<G> = fn(&G, Seat) -> f32;

/// What a result of 1 is worth beside the heuristic.
const RESULT: f32 = 10_000.0;

/// Minimax to a fixed depth, with ties broken at random. At a depth of 1 it is the greedy player.
///
/// It takes every other seat to play against it, averages over chance, and looks at one world if cards are hidden.
#[derive(Clone, Copy, Debug)]
pub struct AlphaBeta<G> {
    depth: u32,
    heuristic: Heuristic<G>,
}

impl<G: Game> AlphaBeta<G> {
    /// Looks `depth` plies ahead, its own move included, and at least one.
    pub fn new(depth: u32, heuristic: Heuristic<G>) -> Self {
        Self { depth: depth.max(1), heuristic }
    }

    /// The value for `seat`, which is exact if it lies between `alpha` and `beta`.
    fn value(&self, state: &G, seat: Seat, depth: u32, [mut alpha, mut beta]: [f32; 2]) -> f32 {
        match state.status() {
            // Depth that is left favours the quicker win and the slower loss.
            Status::Over => G::SCORING.utility(&state.result(), seat, state.seats()) * (RESULT + depth as f32),
            _ if depth == 0 => (self.heuristic)(state, seat),
            Status::Chance => {
                let outcomes = state.chance_outcomes();
                let value = |outcome| self.value(&after(state, outcome), seat, depth - 1, [f32::MIN, f32::MAX]);
                let total: f32 = outcomes.iter().map(|&(outcome, weight)| weight * value(outcome)).sum();
                total / outcomes.iter().map(|outcome| outcome.1).sum::<f32>()
            }
            Status::Turn(mover) => {
                let mut moves = state.moves();
                if depth > 1 {
                    let sign = if mover == seat { -100.0 } else { 100.0 };
                    moves.sort_by_cached_key(|&chosen| {
                        (sign * self.value(&after(state, chosen), seat, 0, [0.0; 2])) as i64
                    });
                }
                for chosen in moves {
                    let value = self.value(&after(state, chosen), seat, depth - 1, [alpha, beta]);
                    (alpha, beta) = if mover == seat { (alpha.max(value), beta) } else { (alpha, beta.min(value)) };
                    if alpha >= beta {
                        break;
                    }
                }
                if mover == seat { alpha } else { beta }
            }
        }
    }
}

fn after<G: Game>(state: &G, chosen: G::Move) -> G {
    let mut next = state.clone();
    next.play(chosen);
    next
}

impl<G: Game> Bot<G> for AlphaBeta<G> {
    fn choose(&self, state: &G, moves: &[G::Move], random: &mut Random) -> G::Move {
        let mut moves = moves.to_vec();
        moves.shuffle(random);
        let (Status::Turn(seat), 2..) = (state.status(), moves.len()) else { return moves[0] };
        let mut best = (moves[0], f32::MIN);
        for chosen in moves {
            let value = self.value(&after(state, chosen), seat, self.depth - 1, [best.1, f32::MAX]);
            if value > best.1 {
                best = (chosen, value);
            }
        }
        best.0
    }
}
