//! The symmetries of a square board.

/// The number of ways to turn or mirror a square board.
pub const SQUARE_SYMMETRIES: usize = 8;

/// The number of the cell, counted row by row, that a cell of a square board goes to under a symmetry. Symmetry 0 leaves
/// the board as it is.
#[inline]
pub fn cell_under_symmetry([row, column]: [usize; 2], size: usize, symmetry: usize) -> usize {
    let row = if symmetry & 1 == 0 { row } else { size - 1 - row };
    let column = if symmetry & 2 == 0 { column } else { size - 1 - column };
    if symmetry & 4 == 0 { row * size + column } else { column * size + row }
}
