//! Sets of squares, and where the symmetries take a square.

use game_rules::othello::SIZE;

use crate::cell_under_symmetry;

pub(super) const CORNERS: u64 = 0x8100_0000_0000_0081;
pub(super) const EDGES: u64 = 0xff81_8181_8181_81ff;

#[inline]
pub(super) fn under_symmetry(square: usize, symmetry: usize) -> usize {
    cell_under_symmetry([square / SIZE, square % SIZE], SIZE, symmetry)
}
