use game_rules::ConnectFour;
use game_rules::connect_four::{COLUMNS, Column, DIRECTIONS, ROWS};

use crate::{Encoder, ONE, PolicyIndex, Spec, Visibility};

const PLANES: usize = 12;
/// Rows 0, 2 and 4, which fall to the first player when every column is filled in pairs.
const FIRST_PLAYERS_ROWS: u64 = 0x0408_1020_4081 * 0b01_0101;
const CELLS: u64 = FIRST_PLAYERS_ROWS * 0b11;

/// Connect Four as planes, with a logit for the cell that each move lands on. Symmetry 1 is the mirror image.
///
/// A line is four cells in a row, and is open to a side while the other has no stone in it. The planes come in pairs,
/// the mover's first:
///
/// 1. the stones that are in an open line, since no others matter;
/// 2. the empty cells of open lines with one stone or more;
/// 3. those of open lines with two or more;
/// 4. the winning cells;
/// 5. the empty cells of begun lines that the side would complete if each side got the rows of its parity;
/// 6. the playable cells, and the empty cells in the mover's rows.
#[derive(Clone, Copy, Debug, Default)]
pub struct ConnectFourEncoder;

/// The first cell of each line in the direction `step` that lies wholly within `cells`.
fn lines_within(cells: u64, step: u32) -> u64 {
    let pairs = cells & cells >> step;
    pairs & pairs >> (2 * step)
}

fn cells_of(lines: u64, step: u32) -> u64 {
    let pairs = lines | lines << step;
    pairs | pairs << (2 * step)
}

/// One side's plane of each of the first five pairs.
fn side_planes(state: &ConnectFour, own: u64, empty: u64, rows: u64) -> [u64; 5] {
    let [mut live, mut begun, mut half, mut by_parity] = [0; 4];
    for step in DIRECTIONS {
        let open = lines_within(own | empty, step);
        let (either, both) = (own | own >> step, own & own >> step);
        let one = open & (either | either >> (2 * step));
        live |= cells_of(open, step);
        begun |= cells_of(one, step);
        half |= cells_of(open & (both | both >> (2 * step) | either & either >> (2 * step)), step);
        by_parity |= cells_of(one & lines_within(own | empty & rows, step), step);
    }
    [live & own, begun & empty, half & empty, state.winning_cells(own), by_parity & empty]
}

impl Encoder<ConnectFour> for ConnectFourEncoder {
    fn spec(&self) -> Spec {
        Spec::new::<ConnectFour>("lines", 1, &[ROWS, COLUMNS, 1], 2)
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
        let (empty, rows) = (CELLS & !(own | other), FIRST_PLAYERS_ROWS << ((own | other).count_ones() % 2));
        let sides = [side_planes(state, own, empty, rows), side_planes(state, other, empty, !rows)];
        let first: [u64; 8] = std::array::from_fn(|plane| sides[plane % 2][plane / 2]);
        let last = [sides[0][4], sides[1][4], state.playable(), rows & empty, 0, 0, 0, 0];
        let cell =
            |row: usize, column: usize| row * COLUMNS + if symmetry == 0 { column } else { COLUMNS - 1 - column };
        let (cells, _) = features.as_chunks_mut::<PLANES>();
        for column in 0..COLUMNS {
            // One byte for each plane, holding this column's rows as bits.
            let stacks =
                [first, last].map(|planes| u64::from_le_bytes(planes.map(|plane| (plane >> (7 * column)) as u8)));
            for row in 0..ROWS {
                let bytes = stacks.map(|stack| ((stack >> row & 0x0101_0101_0101_0101) * ONE as u64).to_le_bytes());
                cells[cell(row, column)] = std::array::from_fn(|plane| bytes[plane / 8][plane % 8] as i8);
            }
        }
        let index = |&column: &Column| cell(state.landing(column).trailing_zeros() as usize % 7, column.index());
        indices.extend(moves.iter().map(|column| PolicyIndex(index(column) as u16)));
    }
}
