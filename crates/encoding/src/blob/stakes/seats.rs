//! The public part of a seat's token.

use game_rules::blob::Cards;
use game_rules::{Game, Seat};

use super::aims::{scoring_of_misses, stakes};
use super::knowledge::Knowledge;
use super::odds::Threats;
use crate::blob::feature::{count, flag, join, number};
use crate::blob::wish::Wish;
use crate::blob::{public, tokens};

/// The sizes of [`stakes`] and [`scoring_of_misses`].
const SCORING: usize = 3 + 2;
const BID: usize = 11;
const CARDS: usize = 8;
pub(super) const WIDTH: usize = tokens::PER_CHAIR + public::PER_SEAT + SCORING + BID + CARDS;

pub(super) fn write(known: &Knowledge, features: &mut [i8]) {
    let view = &known.view;
    let round = view.round;
    let led = view.led_suit().map_or(Cards::NONE, |suit| suit.cards());
    let threats = round.winning().map(|(_, card)| known.odds.threats(view, card, led)).unwrap_or_default();

    for ((steps, seat), row) in view.seats().enumerate().zip(features.chunks_exact_mut(WIDTH)) {
        let mut chair = [0; tokens::PER_CHAIR];
        tokens::write_chair(view, seat, steps, &mut chair);
        let parts: [&[i8]; 6] = [
            &chair,
            &public::seat_features(view, seat, steps),
            &stakes(round, seat),
            &scoring_of_misses(round),
            &bid(known, seat, steps),
            &cards(known, seat, steps, &threats),
        ];
        join(&parts, row);
    }
}

/// A seat's bid, what it knew when it made it, and how far it has got.
#[inline]
fn bid(known: &Knowledge, seat: Seat, steps: usize) -> [i8; BID] {
    let view = &known.view;
    let round = view.round;
    let (Some(&bid), Some(needed)) = (round.bids().get(seat.index()), view.needed(seat)) else { return [0; BID] };

    let earlier_bids: u8 = round.bids()[..seat.index()].iter().sum();
    let was_restricted = round.rules().forbidden_bid && seat.index() + 1 == round.seats();
    let total = usize::from(earlier_bids + bid);
    [
        flag(known.wishes[steps] == Wish::Win),
        flag(known.wishes[steps] == Wish::Lose),
        flag(needed == 2),
        number(f32::from(needed.max(0)) / view.hand.len() as f32),
        flag(bid == 0),
        flag(bid == 1),
        number(2.0 * f32::from(bid) / round.cards() as f32),
        number((f32::from(earlier_bids) - view.fair_share(seat.index())) / 2.0),
        // The dealer may have wanted to bid one less, or one more.
        flag(was_restricted && bid > 0 && total == round.cards() + 1),
        flag(was_restricted && total + 1 == round.cards()),
        count(round.tricks_won(seat).into(), 8),
    ]
}

/// What a seat's play says of its cards. `threats` are those to the card that is winning the trick.
#[inline]
fn cards(known: &Knowledge, seat: Seat, steps: usize, threats: &Threats) -> [i8; CARDS] {
    let Knowledge { view, odds, .. } = known;
    let if_yet_to_play = |chance: f32| if steps < view.to_play() { number(chance) } else { 0 };
    let played_trumps = view.round.played_by(seat) & view.trumps();
    [
        number(1.0 - odds.no_trump[steps]),
        if_yet_to_play(threats.can_beat[steps]),
        if_yet_to_play(threats.must_beat[steps]),
        if_yet_to_play(threats.can_ruff[steps]),
        count((odds.doubted[steps] & view.trumps()).len(), 2),
        count((odds.doubted[steps] - view.trumps()).len(), 2),
        count(played_trumps.len(), 8),
        count(view.round.cards(), 2),
    ]
}
