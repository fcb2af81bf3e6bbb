//! What an attention network needs besides the standings: which seat and card each token is, and the play so far.

use game_rules::blob::{Card, MAX_CARDS, Move};
use game_rules::{Blob, Game, MAX_SEATS};

use super::view::View;
use super::{BIDS, BlobEncoder, count, flag, hidden, public};
use crate::{Encoder, PolicyIndex, Readout, Spec, Visibility};

const PLAYED: usize = 52;
const PER_CHAIR: usize = 28;
const PER_FACE: usize = 8;

/// [`BlobEncoder`]'s features as tokens for the round, each seat and each card in the mover's hand. It adds every card
/// that was played, what each seat has played, and the suit of each card.
#[derive(Clone, Copy, Debug, Default)]
pub struct BlobTokenEncoder;

impl Encoder<Blob> for BlobTokenEncoder {
    fn spec(&self) -> Spec {
        let mut spec = BlobEncoder.spec();
        spec.name = "tokens".to_owned();
        spec.input("played", &[PLAYED], Visibility::Public)
            .input("chairs", &[MAX_SEATS, PER_CHAIR], Visibility::Public)
            .input("faces", &[MAX_CARDS, PER_FACE], Visibility::Public)
            .tokens(1, &["context", "played"], Readout::Logits(BIDS))
            .tokens(MAX_SEATS, &["chairs", "seats", "holdings"], Readout::Value)
            .tokens(MAX_CARDS, &["hand", "faces"], Readout::Logits(1))
    }

    fn encode(&self, round: &Blob, moves: &[Move], _: usize, features: &mut [i8], indices: &mut Vec<PolicyIndex>) {
        let view = View::new(round);
        let hand = view.sorted_hand();
        public::write(&view, &hand, features);
        super::index_moves(&hand, moves, indices);

        let (played, rest) = features[public::WIDTH..].split_at_mut(PLAYED);
        let (chairs, faces) = rest.split_at_mut(MAX_SEATS * PER_CHAIR);
        for card in round.plays() {
            played[13 * view.place(card.suit()) + usize::from(card.rank())] = flag(true);
        }
        write_chairs(&view, chairs.as_chunks_mut().0);
        let needed = view.needed(round.mover());
        for (&card, row) in hand.iter().zip(faces.as_chunks_mut::<PER_FACE>().0) {
            row[view.place(card.suit())] = flag(true);
            row[4..].copy_from_slice(&[
                rank(card),
                flag(needed == Some(0)),
                needed.map_or(0, |needed| 8 * needed.max(0)),
                flag(round.trick().is_empty()),
            ]);
        }
    }

    fn encode_hidden(&self, round: &Blob, _: usize, features: &mut [i8]) {
        hidden::write(&View::new(round), features);
    }
}

fn rank(card: Card) -> i8 {
    count(usize::from(card.rank()) + 1, 2)
}

/// A seat's place at the table, the highest card that it has played in each suit, and its card in this trick.
fn write_chairs(view: &View, rows: &mut [[i8; PER_CHAIR]]) {
    let (round, seats) = (view.round, view.round.seats());
    let tricks_left = view.hand.len();
    for ((steps, seat), row) in view.seats().enumerate().zip(rows) {
        let turn = if round.is_bidding() { seat.index() } else { (steps + round.trick().len()) % seats };
        let in_trick = round.trick().get(turn).copied();
        let needed = view.needed(seat);
        row[..14].copy_from_slice(&[
            flag(true),
            flag(steps == 0),
            flag(steps == 1),
            flag(steps + 1 == seats),
            count(steps, 4),
            flag(turn == 0),
            flag(turn + 1 == seats),
            count(turn, 4),
            count(seat.index(), 4),
            flag(seat.index() + 1 == seats),
            count(tricks_left, 4),
            flag(needed == Some(tricks_left as i8)),
            flag(round.is_bidding()),
            flag(round.trump().is_none()),
        ]);
        for card in round.played_by(seat).iter() {
            let place = view.place(card.suit());
            (row[14 + place], row[18 + place]) = (rank(card), row[18 + place] + 6);
        }
        if let Some(card) = in_trick {
            (row[22], row[23], row[24 + view.place(card.suit())]) =
                (rank(card), flag(view.trumps().contains(card)), flag(true));
        }
    }
}
