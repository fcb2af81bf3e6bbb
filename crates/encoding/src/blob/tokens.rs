//! The encoder of Blob for attention networks.
//!
//! It has the inputs of [`BlobEncoder`], and three more. `played` marks every card that was played or turned. `chairs` tells
//! the seats' tokens apart, and `faces` does the same for the tokens of the mover's cards.

use game_rules::blob::{Card, Move, RANKS};
use game_rules::{Blob, Game, MAX_SEATS, Seat};

use super::feature::{count, flag, rank, tricks};
use super::policy::{BIDS, HAND_PLACES, policy_index};
use super::view::View;
use super::{BlobEncoder, hidden, public};
use crate::{Encoder, PolicyIndex, Readout, Spec, Visibility};

const PLAYED: usize = 4 * RANKS;

/// A face has a flag for each suit, and then four more features.
pub(super) const PER_FACE: usize = 8;

// A chair starts with the seat's position, and these are the offsets of what follows.
/// For each suit, the highest card that the seat has played.
const HIGHEST_PLAYED: usize = 14;
/// For each suit, how many cards the seat has played.
const COUNT_PLAYED: usize = 18;
const TRICK_CARD_RANK: usize = 22;
const TRICK_CARD_IS_TRUMP: usize = 23;
/// A flag for each suit.
const TRICK_CARD_SUIT: usize = 24;
pub(super) const PER_CHAIR: usize = 28;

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
            .input("faces", &[HAND_PLACES, PER_FACE], Visibility::Public)
            .tokens(1, &["context", "played"], Readout::Logits(BIDS))
            .tokens(MAX_SEATS, &["chairs", "seats", "holdings"], Readout::Value)
            .tokens(HAND_PLACES, &["hand", "faces"], Readout::Logits(1))
    }

    fn encode(&self, round: &Blob, moves: &[Move], _: usize, features: &mut [i8], indices: &mut Vec<PolicyIndex>) {
        let view = View::new(round);
        let hand = view.sorted_hand();
        public::write(&view, &hand, features);
        indices.extend(moves.iter().map(|&chosen| policy_index(&hand, chosen)));

        let (played, rest) = features[public::WIDTH..].split_at_mut(PLAYED);
        let (chairs, faces) = rest.split_at_mut(MAX_SEATS * PER_CHAIR);
        for card in round.shown().iter() {
            played[RANKS * view.place(card.suit()) + usize::from(card.rank())] = flag(true);
        }

        let (chairs, _) = chairs.as_chunks_mut();
        for ((steps, seat), row) in view.seats().enumerate().zip(chairs) {
            write_chair(&view, seat, steps, row);
        }

        let (faces, _) = faces.as_chunks_mut();
        for (&card, row) in hand.iter().zip(faces) {
            write_face(&view, card, row);
        }
    }

    fn encode_hidden(&self, round: &Blob, _: usize, features: &mut [i8]) {
        hidden::write(&View::new(round), features);
    }
}

/// Describes the seat that is `steps` places after the mover: its position, and the cards that it has played.
#[inline]
pub(super) fn write_chair(view: &View, seat: Seat, steps: usize, row: &mut [i8; PER_CHAIR]) {
    let round = view.round;
    let seats = round.seats();
    let tricks_left = view.hand.len();
    // This is how many seats come before it, in the bidding or in this trick.
    let turn = if round.is_bidding() { seat.index() } else { (steps + round.trick().len()) % seats };
    let is_dealer = seat.index() + 1 == seats;
    let needs_every_trick = view.needed(seat) == Some(tricks_left as i8);
    row[..HIGHEST_PLAYED].copy_from_slice(&[
        flag(true),
        flag(steps == 0),
        flag(steps == 1),
        flag(steps + 1 == seats),
        count(steps, 4),
        flag(turn == 0),
        flag(turn + 1 == seats),
        count(turn, 4),
        count(seat.index(), 4),
        flag(is_dealer),
        count(tricks_left, 4),
        flag(needs_every_trick),
        flag(round.is_bidding()),
        flag(round.trump().is_none()),
    ]);

    // The cards of a suit come from low to high, so the highest is written last.
    for card in round.played_by(seat).iter() {
        let place = view.place(card.suit());
        row[HIGHEST_PLAYED + place] = rank(card);
        row[COUNT_PLAYED + place] += count(1, 6);
    }

    if let Some(&card) = round.trick().get(turn) {
        row[TRICK_CARD_RANK] = rank(card);
        row[TRICK_CARD_IS_TRUMP] = flag(view.trumps().contains(card));
        row[TRICK_CARD_SUIT + view.place(card.suit())] = flag(true);
    }
}

/// Describes a card of the mover's by its suit and rank, together with what the mover needs from it.
#[inline]
pub(super) fn write_face(view: &View, card: Card, row: &mut [i8; PER_FACE]) {
    let needed = view.needed(view.round.mover());
    let (suits, rest) = row.split_at_mut(4);
    suits[view.place(card.suit())] = flag(true);
    rest.copy_from_slice(&[
        rank(card),
        flag(needed == Some(0)),
        needed.map_or(0, |needed| tricks(needed.max(0))),
        flag(view.round.trick().is_empty()),
    ]);
}
