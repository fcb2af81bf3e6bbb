//! Sets of squares, and where the symmetries take a square.

use game_rules::othello::{Move, SIZE};

use crate::cell_under_symmetry;

pub(super) const CORNERS: u64 = 0x8100_0000_0000_0081;
pub(super) const EDGES: u64 = 0xff81_8181_8181_81ff;

/// A pass is legal only when it is forced, so it needs no logit of its own, and stands in for the first square.
#[inline]
pub(super) fn square_of(chosen: Move) -> usize {
    chosen.square().unwrap_or(0)
}

#[inline]
pub(super) fn under_symmetry(square: usize, symmetry: usize) -> usize {
    cell_under_symmetry([square / SIZE, square % SIZE], SIZE, symmetry)
}
