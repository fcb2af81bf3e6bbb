//! The encoder of Othello for convolutions.

use game_rules::Othello;
use game_rules::othello::{Move, SIZE, SQUARES, playable, squares_of};

use super::squares::{CORNERS, EDGES, square_of, under_symmetry};
use crate::{Encoder, ONE, PolicyIndex, SQUARE_SYMMETRIES, Spec, Visibility};

const PLANES: usize = 8;

/// Othello as planes of each side's discs and moves. The extra targets are who owns each square at the end, and the
/// score.
#[derive(Clone, Copy, Debug, Default)]
pub struct OthelloEncoder;

impl Encoder<Othello> for OthelloEncoder {
    fn spec(&self) -> Spec {
        Spec::new::<Othello>("discs", 1, &[SIZE, SIZE], 2)
            .input("board", &[SIZE, SIZE, PLANES], Visibility::Public)
            .extra_target("ownership", &[SIZE, SIZE])
            .extra_target("score", &[1])
            .symmetries(SQUARE_SYMMETRIES)
            .pooled()
    }

    fn encode(
        &self,
        state: &Othello,
        moves: &[Move],
        symmetry: usize,
        features: &mut [i8],
        indices: &mut Vec<PolicyIndex>,
    ) {
        let index = |chosen: &Move| under_symmetry(square_of(*chosen), symmetry);
        indices.extend(moves.iter().map(|chosen| PolicyIndex(index(chosen) as u16)));

        let [own, other] = state.discs(state.mover());
        let empty = !(own | other);
        // If nobody passes, this says who has the last move.
        let parity = if empty.count_ones() % 2 == 1 { u64::MAX } else { 0 };
        let planes: [u64; PLANES] = [own, other, empty, state.playable(), playable(other, own), EDGES, CORNERS, parity];
        for square in 0..SQUARES {
            let cell = planes.map(|plane| ONE * ((plane >> square) & 1) as i8);
            features[under_symmetry(square, symmetry) * PLANES..][..PLANES].copy_from_slice(&cell);
        }
    }

    fn encode_targets(&self, state: &Othello, end: &Othello, symmetry: usize, targets: &mut [f32]) {
        let (ownership, score) = targets.split_at_mut(SQUARES);
        for (discs, owner) in end.discs(state.mover()).into_iter().zip([1.0, -1.0]) {
            for square in squares_of(discs) {
                ownership[under_symmetry(square, symmetry)] = owner;
            }
        }
        let own_lead = if state.mover().index() == 0 { end.lead() } else { -end.lead() };
        score[0] = own_lead / SQUARES as f32;
    }
}
