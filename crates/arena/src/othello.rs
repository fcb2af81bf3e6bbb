//! A heuristic for Othello, and how its positions are told to other engines.

use game_rules::othello::{Move, SIZE, playable};
use game_rules::{Othello, Seat};

use crate::GtpGame;

const CORNERS: u64 = 0x8100_0000_0000_0081;
/// What a corner is worth, in moves.
const CORNER_WORTH: f32 = 10.0;

/// A [`Heuristic`](crate::Heuristic): a side's lead in corners, and in the squares that it could play.
pub fn corners_and_mobility(state: &Othello, seat: Seat) -> f32 {
    let worth = |own: u64, other: u64| {
        CORNER_WORTH * (own & CORNERS).count_ones() as f32 + playable(own, other).count_ones() as f32
    };
    let [own, other] = state.discs(seat);
    worth(own, other) - worth(other, own)
}

impl GtpGame for Othello {
    const PASS: Move = Move::PASS;
    const IMPLIES_PASSES: bool = true;

    fn board_size(&self) -> usize {
        SIZE
    }

    fn set_up_commands(&self) -> Result<Vec<String>, String> {
        if *self != Self::default() {
            return Err("cannot be given a position, but only the moves that lead to it".to_owned());
        }
        Ok(Vec::new())
    }
}
