use game_rules::ConnectFour;
use game_rules::connect_four::{COLUMNS, Column, ROWS};

use crate::{Encoder, ONE, PolicyIndex, Spec, Visibility};

const PLANES: usize = 8;
/// Rows 0, 2 and 4, which fall to the first player when every column is filled in pairs.
const FIRST_PLAYERS_ROWS: u64 = 0x0408_1020_4081 * 0b01_0101;
const CELLS: u64 = FIRST_PLAYERS_ROWS * 0b11;

/// Connect Four as planes, with a logit for the cell that each move lands on. Symmetry 1 is the mirror image.
///
/// The planes are each side's stones, each side's winning cells, the playable cells, the rows of the mover's parity,
/// the playable cells that lie under a winning cell of the opponent, and all cells, which shows a convolution the edge.
#[derive(Clone, Copy, Debug, Default)]
pub struct ConnectFourEncoder;

impl Encoder<ConnectFour> for ConnectFourEncoder {
    fn spec(&self) -> Spec {
        Spec::new::<ConnectFour>("threats", 1, &[ROWS, COLUMNS, 1], 2)
            .input("board", &[ROWS, COLUMNS, PLANES], Visibility::Public)
            .symmetries(2)
    }

    fn encode(
        &self,
        state: &ConnectFour,
        moves: &[Column],
        symmetry: usize,
        features: &mut [i8],
        indices: &mut Vec<PolicyIndex>,
    ) {
        let [own, other] = state.stones();
        let threats = state.winning_cells(other);
        let planes = [
            own,
            other,
            state.winning_cells(own),
            threats,
            state.playable(),
            FIRST_PLAYERS_ROWS << ((own | other).count_ones() % 2),
            state.playable() & (threats >> 1),
            CELLS,
        ];
        let cell =
            |row: usize, column: usize| row * COLUMNS + if symmetry == 0 { column } else { COLUMNS - 1 - column };
        let (cells, _) = features.as_chunks_mut::<PLANES>();
        for column in 0..COLUMNS {
            // One byte for each plane, holding this column's rows as bits.
            let stack = u64::from_le_bytes(planes.map(|plane| (plane >> (7 * column)) as u8));
            for row in 0..ROWS {
                let set = (stack >> row) & 0x0101_0101_0101_0101;
                cells[cell(row, column)] = (set * ONE as u64).to_le_bytes().map(|byte| byte as i8);
            }
        }
        let index = |&column: &Column| cell(state.landing(column).trailing_zeros() as usize % 7, column.index());
        indices.extend(moves.iter().map(|column| PolicyIndex(index(column) as u16)));
    }
}
