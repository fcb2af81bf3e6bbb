//! The ways in which the engine plays other moves than its best: at a limited strength, and for variety.

use std::ops::RangeInclusive;

use game_rules::chess::cozy_chess::Move;
use game_rules::rand::seq::IndexedRandom;
use game_rules::{Chess, Random};
use mcts::{Decision, RootMove};

use crate::score::Score;

/// Variety applies up to this move of a game.
const LAST_OPENING_MOVE: u16 = 8;
/// A move is played for variety only if it has this share of the best move's visits, so that its score means something.
const LEAST_VISIT_SHARE: f64 = 0.02;

/// How the engine holds back.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Handicap {
    /// The most simulations for a move.
    pub simulations: f64,
    /// The temperature at which the move is drawn from their visits.
    pub temperature: f64,
}

/// Values of `UCI_Elo` with the handicaps at which the built-in model plays about that well. They come from short
/// matches between neighbours, and of two of them against HoiChess, whose rating is 1,798.
const HANDICAPS: [(u32, Handicap); 5] = [
    (600, Handicap { simulations: 1.0, temperature: 2.0 }),
    (1250, Handicap { simulations: 4.0, temperature: 1.0 }),
    (1500, Handicap { simulations: 32.0, temperature: 0.7 }),
    (2150, Handicap { simulations: 256.0, temperature: 0.3 }),
    (2500, Handicap { simulations: 4096.0, temperature: 0.1 }),
];
pub(super) const ELOS: RangeInclusive<u32> = HANDICAPS[0].0..=HANDICAPS[HANDICAPS.len() - 1].0;

impl Handicap {
    /// The handicap for one of [`ELOS`]. Between two that are listed, equal steps in Elo are equal factors.
    pub fn for_elo(elo: u32) -> Self {
        let above = HANDICAPS.partition_point(|&(listed, _)| listed < elo).clamp(1, HANDICAPS.len() - 1);
        let (low_elo, low) = HANDICAPS[above - 1];
        let (high_elo, high) = HANDICAPS[above];
        let share = f64::from(elo - low_elo) / f64::from(high_elo - low_elo);
        let between = |low: f64, high: f64| low * (high / low).powf(share);
        Self {
            simulations: between(low.simulations, high.simulations).round(),
            temperature: between(low.temperature, high.temperature),
        }
    }
}

/// In the opening, any of the moves that score within `margin` centipawns of the decision's. Otherwise that one.
pub(super) fn vary(root: &Chess, decision: &Decision<Move>, margin: u32, random: &mut Random) -> Move {
    let best = decision.moves.iter().find(|root_move| root_move.chosen == decision.chosen);
    let applies = margin > 0 && root.board().fullmove_number() <= LAST_OPENING_MOVE;
    let Some(best) = best.filter(|best| applies && best.proven.is_none()) else { return decision.chosen };

    let centipawns = |root_move: &RootMove<Move>| Score::of_move(root, root_move).centipawns();
    let is_close = |root_move: &&RootMove<Move>| {
        let is_searched = f64::from(root_move.visits) > LEAST_VISIT_SHARE * f64::from(best.visits);
        is_searched && root_move.proven.is_none() && centipawns(best) - centipawns(root_move) <= margin as i32
    };
    let candidates: Vec<_> = decision.moves.iter().filter(is_close).collect();
    candidates.choose(random).map_or(decision.chosen, |candidate| candidate.chosen)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn higher_elo_never_means_a_heavier_handicap() {
        let handicaps: Vec<_> = ELOS.map(Handicap::for_elo).collect();
        assert!(handicaps.is_sorted_by(|lower, higher| lower.simulations <= higher.simulations));
        assert!(handicaps.is_sorted_by(|lower, higher| lower.temperature >= higher.temperature));
        assert_eq!(handicaps[0], HANDICAPS[0].1);
    }
}
