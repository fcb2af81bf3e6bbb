//! Who a model expects to own each point at the end, and so which stones are dead.

use encoding::{GoEncoder, SQUARE_SYMMETRIES};
use evaluator::Batch;
use game_rules::go::{Point, Points};
use game_rules::{Go, Seat};

use crate::gtp::Model;

/// A point is settled once its owner is at least this sure, where 1 is certain.
const SETTLED: f32 = 0.7;

pub(super) struct Ownership<'a> {
    state: &'a Go,
    /// For each point, from 1 if it will be Black's to -1 if it will be White's.
    for_black: Vec<(Point, f32)>,
}

impl<'a> Ownership<'a> {
    /// The mean of the model's predictions over all symmetries, and with either side to move. Passes are left out, or
    /// the model would expect the game to end with its dead stones on the board.
    pub fn predict(state: &'a Go, model: &Model<Go>) -> Self {
        let spec = model.file.network.spec();
        let encoder = GoEncoder::new(state.board().size());
        let mut for_black: Vec<(Point, f32)> = state.board().points().iter().map(|point| (point, 0.0)).collect();
        for (mover, sign) in Seat::all(2).zip([1.0, -1.0]) {
            let mut batch = Batch::new(spec);
            for symmetry in 0..SQUARE_SYMMETRIES {
                batch.push_view(&*model.encoder, &state.resumed_by(mover), &[], symmetry, true);
            }
            let predictions = network::predict_extra_targets(&model.file, &batch);
            for (symmetry, predicted) in predictions.chunks_exact(spec.extra_outputs().max(1)).enumerate() {
                for (point, mean) in &mut for_black {
                    let for_mover = predicted.get(encoder.cell(*point, symmetry)).unwrap_or(&0.0);
                    *mean += sign * for_mover / (2 * SQUARE_SYMMETRIES) as f32;
                }
            }
        }
        Self { state, for_black }
    }

    /// How far each of some points will be a seat's, from 1 to -1.
    fn shares_of(&self, seat: Seat, points: Points) -> impl Iterator<Item = f32> {
        let sign = [1.0, -1.0][seat.index()];
        self.for_black.iter().filter(move |(point, _)| points.contains(*point)).map(move |(_, share)| sign * share)
    }

    /// The stones of the chains that will on the whole be the opponent's.
    pub fn dead_stones(&self) -> Points {
        let board = self.state.board();
        let mut dead = Points::NONE;
        for seat in Seat::all(2) {
            for chain in board.chains(seat, board.points()) {
                if self.shares_of(seat, chain.stones).sum::<f32>() < 0.0 {
                    dead |= chain.stones;
                }
            }
        }
        dead
    }

    /// Whether every point is in the area of the side that will own it, so that no move can gain anything.
    pub fn is_settled(&self) -> bool {
        let areas = self.state.board().areas();
        let keeps_area = |seat: Seat| self.shares_of(seat, areas[seat.index()]).all(|share| share >= SETTLED);
        self.state.is_all_claimed() && Seat::all(2).all(keeps_area)
    }
}
