//! The encoder of Blob for attention networks, under any house rules and with room for the longest hand.
//!
//! It has the features of [`BlobTokenEncoder`](super::BlobTokenEncoder)'s tokens, and adds two kinds. The stakes say
//! what the scoring makes a seat's next trick worth. The odds are the chances that other seats can beat a card, given
//! what their play has shown.

mod aims;
mod cards;
mod context;
mod hands;
mod knowledge;
mod odds;
mod seats;

use arrayvec::ArrayVec;
use game_rules::blob::{Card, MAX_CARDS, Move};
use game_rules::{Blob, MAX_SEATS};

use self::cards::Outlook;
use self::knowledge::Knowledge;
use super::view::View;
use crate::{Encoder, PolicyIndex, Readout, Spec, Visibility};

const BIDS: usize = MAX_CARDS + 1;

/// Blob as tokens for the round, each seat and each card in the mover's hand. It is the only encoder that shows the
/// house rules. The policy is 18 bids and then a logit for each of up to 17 cards.
#[derive(Clone, Copy, Debug, Default)]
pub struct BlobStakesEncoder;

impl Encoder<Blob> for BlobStakesEncoder {
    fn spec(&self) -> Spec {
        Spec::new::<Blob>("stakes", 1, &[BIDS + MAX_CARDS], MAX_SEATS)
            .input("context", &[context::WIDTH], Visibility::Public)
            .input("seats", &[MAX_SEATS, seats::WIDTH], Visibility::Public)
            .input("hand", &[MAX_CARDS, cards::WIDTH], Visibility::Public)
            .input("holdings", &[MAX_SEATS, super::hidden::PER_SEAT], Visibility::Hidden)
            .input("strengths", &[MAX_SEATS, hands::WIDTH], Visibility::Hidden)
            .tokens(1, &["context"], Readout::Logits(BIDS))
            .tokens(MAX_SEATS, &["seats", "holdings", "strengths"], Readout::Value)
            .tokens(MAX_CARDS, &["hand"], Readout::Logits(1))
    }

    fn encode(&self, round: &Blob, moves: &[Move], _: usize, features: &mut [i8], indices: &mut Vec<PolicyIndex>) {
        let known = Knowledge::new(round);
        let hand = hand_by_suit(&known.view);
        let outlooks: ArrayVec<Outlook, MAX_CARDS> = hand.iter().map(|&card| Outlook::new(&known, card)).collect();
        indices.extend(moves.iter().map(|&chosen| policy_index(&hand, chosen)));

        let (context, rest) = features.split_at_mut(context::WIDTH);
        let (seats, cards) = rest.split_at_mut(MAX_SEATS * seats::WIDTH);
        context::write(&known, &outlooks, context);
        seats::write(&known, seats);
        cards::write(&known, &outlooks, cards);
    }

    fn encode_hidden(&self, round: &Blob, _: usize, features: &mut [i8]) {
        let view = View::new(round);
        let (holdings, strengths) = features.split_at_mut(MAX_SEATS * super::hidden::PER_SEAT);
        super::hidden::write(&view, holdings);
        hands::write(&view, strengths);
    }
}

/// The mover's cards, with their suits in canonical order.
fn hand_by_suit(view: &View) -> ArrayVec<Card, MAX_CARDS> {
    view.suits.iter().flat_map(|suit| (view.hand & suit.cards()).iter()).collect()
}

fn policy_index(hand: &[Card], chosen: Move) -> PolicyIndex {
    match chosen {
        Move::Bid(bid) => PolicyIndex(bid.into()),
        Move::Play(card) => PolicyIndex((BIDS + hand.iter().take_while(|&&held| held != card).count()) as u16),
    }
}
