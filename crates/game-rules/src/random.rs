use rand::seq::IndexedRandom;
use rand::{Rng, RngExt, SeedableRng};

use crate::{Game, Status};

/// The generator behind every deal, die and noisy search. It gives the same numbers on every platform.
pub type Random = rand::rngs::Xoshiro256PlusPlus;

/// The generator for a path of numbers, such as a run's seed, a worker and a game. Different paths are unrelated.
pub fn seeded(path: &[u64]) -> Random {
    path.iter().fold(Random::seed_from_u64(0), |mut parent, &part| Random::seed_from_u64(parent.next_u64() ^ part))
}

/// Draws an index with a chance in proportion to its weight. It is 0 if no weight is positive.
pub fn draw_weighted(weights: impl Iterator<Item = f32> + Clone, random: &mut Random) -> usize {
    let mut left = random.random::<f32>() * weights.clone().sum::<f32>();
    let mut drawn = 0;
    for (index, weight) in weights.enumerate().filter(|(_, weight)| *weight > 0.0) {
        drawn = index;
        left -= weight;
        if left < 0.0 {
            break;
        }
    }
    drawn
}

/// Like [`random_move`], but a seat makes a move that loses at once only if it has no other, and takes a win in one.
pub fn random_sensible_move<G: Game>(state: &G, random: &mut Random) -> Option<G::Move> {
    if let Status::Turn(_) = state.status() {
        let mut moves = state.moves();
        moves.retain(|&chosen| !state.loses_at_once(chosen));
        if let Some(chosen) = state.winning_move().or_else(|| moves.choose(random).copied()) {
            return Some(chosen);
        }
    }
    random_move(state, random)
}

/// Any legal move with equal chances, or a chance outcome by its weight. `None` once the game is over.
pub fn random_move<G: Game>(state: &G, random: &mut Random) -> Option<G::Move> {
    match state.status() {
        Status::Over => None,
        Status::Chance => {
            let outcomes = state.chance_outcomes();
            Some(outcomes[draw_weighted(outcomes.iter().map(|outcome| outcome.1), random)].0)
        }
        Status::Turn(_) => {
            let moves = state.moves();
            Some(moves[random.random_range(0..moves.len())])
        }
    }
}
