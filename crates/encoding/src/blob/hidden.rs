//! The hidden inputs: every hand of a world, described by how its cards stand against the others in play.
//!
//! A master is a card that is higher than every card of its suit in the other hands.

use game_rules::Seat;
use game_rules::blob::Cards;

use super::feature::{count, flag};
use super::view::View;

const PER_SUIT: usize = 5;
const SUMMARY: usize = 6;
pub(super) const PER_SEAT: usize = 4 * PER_SUIT + SUMMARY;

/// The strength of a seat's highest card in a suit, by how many cards in other hands beat it. With more, it is 1.
const STRENGTH_BY_HIGHER_CARDS: [i8; 5] = [20, 12, 7, 4, 2];

pub(super) fn write(view: &View, features: &mut [i8]) {
    let round = view.round;
    let in_play = view.seats().fold(Cards::NONE, |cards, seat| cards | round.hand(seat));
    let (rows, _) = features.as_chunks_mut::<PER_SEAT>();

    // These are the cards that would take the lead in the trick, when it is the turn of the seat in the loop.
    let mut beaters = round.beaters();
    for ((steps, seat), row) in view.seats().enumerate().zip(rows) {
        let hand = round.hand(seat);
        let (suit_features, summary) = row.split_at_mut(4 * PER_SUIT);
        let masters = write_suits(view, hand, in_play - hand, suit_features);

        let has_yet_to_follow = !round.trick().is_empty() && steps < view.to_play();
        let playable = if has_yet_to_follow { round.playable(hand) } else { Cards::NONE };
        let winners = playable & beaters;
        let must_take_lead = !playable.is_empty() && winners == playable;
        summary.copy_from_slice(&summarise(view, seat, masters, winners, must_take_lead));

        if must_take_lead {
            // Later seats must beat at least the weakest card that this one can play.
            beaters = playable.iter().fold(Cards::NONE, |cards, card| cards | round.cards_beating(card));
        }
    }
}

/// Describes each suit of `hand` against the cards of the `others`, and returns the hand's masters.
#[inline]
fn write_suits(view: &View, hand: Cards, others: Cards, features: &mut [i8]) -> Cards {
    let (rows, _) = features.as_chunks_mut::<PER_SUIT>();
    let mut all_masters = Cards::NONE;
    for (suit, row) in view.suits.into_iter().zip(rows) {
        let own = hand & suit.cards();
        let Some((lowest, highest)) = own.first().zip(own.last()) else { continue };
        let best_rival = (others & suit.cards()).last();
        let masters = best_rival.map_or(own, |rival| own & rival.higher());
        all_masters = all_masters | masters;

        let higher_cards = (others & highest.higher()).len();
        *row = [
            count(own.len(), 6),
            count(masters.len(), 12),
            STRENGTH_BY_HIGHER_CARDS.get(higher_cards).copied().unwrap_or(1),
            count((others & highest.lower()).len(), 3),
            count((others & lowest.lower()).len(), 3),
        ];
    }
    all_masters
}

/// A seat's prospects in this trick and for its bid. `winners` are the cards that it could take the lead with.
#[inline]
fn summarise(view: &View, seat: Seat, masters: Cards, winners: Cards, must_take_lead: bool) -> [i8; SUMMARY] {
    let trumps = view.round.hand(seat) & view.trumps();
    let certain_tricks = (masters & trumps).len() as i8;
    let likely_tricks = (masters | trumps).len() as i8;
    let needed = view.needed(seat);
    let must_exceed_bid = needed.is_some_and(|needed| certain_tricks > needed);
    let can_reach_bid = needed.is_some_and(|needed| needed > 0 && likely_tricks >= needed);
    [
        flag(!winners.is_empty()),
        flag(must_take_lead),
        flag(!(winners & trumps).is_empty()),
        count(masters.len(), 8),
        flag(must_exceed_bid),
        flag(can_reach_bid),
    ]
}
