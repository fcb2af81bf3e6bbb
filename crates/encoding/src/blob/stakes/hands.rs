//! The hidden part of a seat's token: its hand as the seat itself judges it, which decides how it will bid and play.

use game_rules::Seat;
use game_rules::blob::{Card, Cards, Suit};

use crate::blob::feature::{count, flag, number};
use crate::blob::view::View;

pub(super) const WIDTH: usize = 14;

pub(super) fn write(view: &View, features: &mut [i8]) {
    let (rows, _) = features.as_chunks_mut();
    for (seat, row) in view.seats().zip(rows) {
        *row = hand_features(view, seat);
    }
}

/// A rough chance that a card takes a trick, to a seat that has not seen these cards.
#[inline]
fn strength(view: &View, card: Card, unseen: Cards) -> f32 {
    // These go by the number of higher cards.
    const OF_TRUMP: [f32; 13] = [1.0, 0.85, 0.72, 0.62, 0.53, 0.46, 0.4, 0.35, 0.31, 0.28, 0.25, 0.23, 0.21];
    const OF_PLAIN: [f32; 13] = [0.6, 0.35, 0.2, 0.12, 0.08, 0.05, 0.03, 0.02, 0.01, 0.0, 0.0, 0.0, 0.0];
    let by_higher_cards = if view.trumps().contains(card) { &OF_TRUMP } else { &OF_PLAIN };
    by_higher_cards[(card.higher() & unseen).len()]
}

#[inline]
fn hand_features(view: &View, seat: Seat) -> [i8; WIDTH] {
    let (hand, unseen) = (view.round.hand(seat), view.round.unseen_by(seat));
    let total_strength: f32 = hand.iter().map(|card| strength(view, card, unseen)).sum();
    let strength_of_best = |cards: Cards| cards.last().map_or(0, |card| number(2.0 * strength(view, card, unseen)));
    let trumps = hand & view.trumps();
    let other_trumps = trumps.last().map_or(Cards::NONE, |best| trumps & best.lower());
    let [first, second, third, fourth] = view.suits.map(|suit| strength_of_best(hand & suit.cards()));
    let is_plain_void = |suit: &Suit| Some(*suit) != view.round.trump() && hand.ranks(*suit) == 0;
    let plain_ranks = || (hand - trumps).iter().map(|card| usize::from(card.rank()));
    let needed = view.needed(seat).map(f32::from);
    [
        number(total_strength),
        needed.map_or(0, |needed| number(total_strength - needed)),
        count(trumps.len(), 8),
        flag(trumps.is_empty()),
        strength_of_best(other_trumps),
        first,
        second,
        third,
        fourth,
        count(Suit::ALL.into_iter().filter(is_plain_void).count(), 8),
        plain_ranks().min().map_or(0, |rank| count(rank, 2)),
        plain_ranks().max().map_or(0, |rank| count(rank, 2)),
        count(plain_ranks().sum(), 1),
        trumps.first().map_or(0, |lowest| number(2.0 * strength(view, lowest, unseen))),
    ]
}
