//! The sparse encoder of Othello.

use game_rules::Othello;
use game_rules::othello::{Move, SIZE, SQUARES, flips, playable, squares_of};

use super::squares::{CORNERS, square_of, under_symmetry};
use crate::{ActiveFeatures, Encoder, FeatureBlock, PolicyIndex, SQUARE_SYMMETRIES, Spec, Visibility};

/// The patterns of the top left quarter of the board, each as four squares: its rows, its columns, its diagonal and
/// the block in its corner. The other quarters have their mirror images.
const PATTERNS: [[usize; 4]; 10] = [
    [0, 1, 2, 3],
    [8, 9, 10, 11],
    [16, 17, 18, 19],
    [24, 25, 26, 27],
    [0, 8, 16, 24],
    [1, 9, 17, 25],
    [2, 10, 18, 26],
    [3, 11, 19, 27],
    [0, 9, 18, 27],
    [0, 1, 8, 9],
];
/// For each quarter, the bits of a square's number that its mirror image inverts.
const QUARTERS: [usize; 4] = [0, 0b000_111, 0b111_000, 0b111_111];
/// A square is empty, the mover's or the opponent's.
const SQUARE_STATES: usize = 3;
const SIDES: usize = 2;
/// Larger numbers of moves, and of turned discs, count as the last of these.
const MOVE_COUNTS: usize = 16;
const FLIP_COUNTS: usize = 8;
/// The empty squares of a quarter are none, 1 to 4, or more and odd or even.
const EMPTY_COUNTS: usize = 7;

/// A quarter, one of its patterns, and what is on those squares.
const PATTERN: FeatureBlock<3> = FeatureBlock::first([QUARTERS.len(), PATTERNS.len(), SQUARE_STATES.pow(4)]);
/// A side, and a square that it could play.
const PLAYABLE: FeatureBlock<2> = PATTERN.next([SIDES, SQUARES]);
/// A side, and the number of its moves.
const MOBILITY: FeatureBlock<2> = PLAYABLE.next([SIDES, MOVE_COUNTS]);
/// A quarter and its empty squares, which say who is likely to move last there.
const PARITY: FeatureBlock<2> = MOBILITY.next([QUARTERS.len(), EMPTY_COUNTS]);
/// The number of empty squares.
const STAGE: FeatureBlock<1> = PARITY.next([SQUARES + 1]);
/// A square may be playable for both sides.
const MOST_ACTIVE: usize = QUARTERS.len() * (PATTERNS.len() + 1) + SIDES * (SQUARES + 1) + 1;

/// A move's square.
const MOVE: FeatureBlock<1> = FeatureBlock::first([SQUARES]);
/// Its square and the number of discs that it turns.
const TURNED: FeatureBlock<2> = MOVE.next([SQUARES, FLIP_COUNTS]);
/// How many moves the opponent then has, how many of them are new, and whether a corner is among those.
const REPLIES: FeatureBlock<3> = TURNED.next([MOVE_COUNTS, FLIP_COUNTS, 2]);
const FEATURES_PER_MOVE: usize = 3;

/// Othello for a sparse network. The features are what lies on each of 40 sets of four squares, and each side's moves.
#[derive(Clone, Copy, Debug, Default)]
pub struct OthelloPatternEncoder;

impl Encoder<Othello> for OthelloPatternEncoder {
    fn spec(&self) -> Spec {
        Spec::new::<Othello>("patterns", 1, &[REPLIES.end()], 2)
            .sparse_input("patterns", STAGE.end(), MOST_ACTIVE, Visibility::Public)
            .indices_per_move(FEATURES_PER_MOVE)
            .symmetries(SQUARE_SYMMETRIES)
    }

    fn encode(
        &self,
        state: &Othello,
        moves: &[Move],
        symmetry: usize,
        features: &mut [i8],
        indices: &mut Vec<PolicyIndex>,
    ) {
        let [own, other] = state.discs(state.mover());
        let opponents_moves = playable(other, own);
        for chosen in moves {
            let square = square_of(*chosen);
            let turned = flips(own, other, square);
            let replies = playable(other & !turned, own | turned | (1 << square));
            let new_replies = replies & !opponents_moves;
            let gives_corner = usize::from(new_replies & CORNERS != 0);

            let square = under_symmetry(square, symmetry);
            let of_move = [
                MOVE.at([square]),
                TURNED.at([square, count(turned, FLIP_COUNTS)]),
                REPLIES.at([count(replies, MOVE_COUNTS), count(new_replies, FLIP_COUNTS), gives_corner]),
            ];
            indices.extend(of_move.map(PolicyIndex));
        }

        let mut active = ActiveFeatures::new(features);
        push_quarters(&square_states([own, other], symmetry), &mut active);
        for (side, squares) in [state.playable(), opponents_moves].into_iter().enumerate() {
            for square in squares_of(squares) {
                active.push(PLAYABLE.at([side, under_symmetry(square, symmetry)]));
            }
            active.push(MOBILITY.at([side, count(squares, MOVE_COUNTS)]));
        }
        active.push(STAGE.at([(own | other).count_zeros() as usize]));
    }
}

/// The number of some squares, as one of the first `counts` numbers.
#[inline]
fn count(squares: u64, counts: usize) -> usize {
    (squares.count_ones() as usize).min(counts - 1)
}

/// For each square of the board under a symmetry, 0 if it is empty, 1 for the mover's disc and 2 for the opponent's.
#[inline]
fn square_states([own, other]: [u64; 2], symmetry: usize) -> [u8; SQUARES] {
    let mut states = [0; SQUARES];
    for square in 0..SQUARES {
        states[under_symmetry(square, symmetry)] = ((own >> square) & 1) as u8 + 2 * ((other >> square) & 1) as u8;
    }
    states
}

#[inline]
fn push_quarters(states: &[u8; SQUARES], active: &mut ActiveFeatures) {
    for (quarter, mirror) in QUARTERS.into_iter().enumerate() {
        let state_of = |square: usize| usize::from(states[square ^ mirror]);
        for (pattern, squares) in PATTERNS.into_iter().enumerate() {
            let contents = squares.into_iter().fold(0, |contents, square| SQUARE_STATES * contents + state_of(square));
            active.push(PATTERN.at([quarter, pattern, contents]));
        }

        let rows = &PATTERNS[..SIZE / 2];
        let empty = rows.as_flattened().iter().filter(|&&square| state_of(square) == 0).count();
        active.push(PARITY.at([quarter, if empty < 5 { empty } else { 5 + empty % 2 }]));
    }
}
