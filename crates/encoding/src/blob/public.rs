//! The public inputs: the round as a whole, each seat, and each card in the mover's hand.

use game_rules::blob::{Card, Cards, MIN_PLAYERS};
use game_rules::{Game, MAX_SEATS, Seat};

use super::feature::{count, flag, rank, tricks};
use super::policy::HAND_PLACES;
use super::view::View;

/// The context describes the round, then has a flag for each size of table, and then describes each suit.
pub(super) const CONTEXT: usize = ROUND + TABLE_SIZES + 4 * PER_SUIT;
const ROUND: usize = 18;
const TABLE_SIZES: usize = MAX_SEATS - MIN_PLAYERS + 1;
const PER_SUIT: usize = 3;

pub(super) const PER_SEAT: usize = 12;
pub(super) const PER_CARD: usize = 12;
pub(super) const WIDTH: usize = CONTEXT + MAX_SEATS * PER_SEAT + HAND_PLACES * PER_CARD;

/// The strength of a card, by how many unseen cards of its suit are higher. With more, it is 0. Near the top each
/// higher card matters much, and lower down hardly at all.
const STRENGTH_BY_HIGHER_CARDS: [i8; 6] = [24, 16, 10, 6, 3, 1];

pub(super) fn write(view: &View, sorted_hand: &[Card], features: &mut [i8]) {
    let (context, rest) = features.split_at_mut(CONTEXT);
    let (seats, cards) = rest.split_at_mut(MAX_SEATS * PER_SEAT);
    write_context(view, context);

    let (seat_rows, _) = seats.as_chunks_mut();
    for ((steps, seat), row) in view.seats().enumerate().zip(seat_rows) {
        *row = seat_features(view, seat, steps);
    }

    let later_voids = count_later_voids(view);
    let (card_rows, _) = cards.as_chunks_mut();
    for (&card, row) in sorted_hand.iter().zip(card_rows) {
        *row = card_features(view, card, later_voids[card.suit() as usize]);
    }
}

/// For each suit, the number of seats that play after the mover in this trick and are known to lack it.
#[inline]
pub(super) fn count_later_voids(view: &View) -> [usize; 4] {
    let mut voids = [0; 4];
    for seat in view.seats().take(view.to_play()).skip(1) {
        for suit in view.suits {
            voids[suit as usize] += usize::from(view.is_void(seat, suit));
        }
    }
    voids
}

pub(super) fn write_context(view: &View, features: &mut [i8]) {
    let round = view.round;
    let (general, rest) = features.split_at_mut(ROUND);
    let (table_sizes, suits) = rest.split_at_mut(TABLE_SIZES);
    general.copy_from_slice(&round_features(view));
    table_sizes[round.seats() - MIN_PLAYERS] = flag(true);

    let (suit_rows, _) = suits.as_chunks_mut::<PER_SUIT>();
    for (suit, row) in view.suits.into_iter().zip(suit_rows) {
        let of_suit = |cards: Cards| (cards & suit.cards()).len();
        *row = [count(of_suit(view.hand), 6), count(of_suit(round.shown()), 3), flag(view.led_suit() == Some(suit))];
    }
}

#[inline]
fn round_features(view: &View) -> [i8; ROUND] {
    let round = view.round;
    let tricks_left = view.hand.len();
    let overbid = view.overbid().clamp(-7, 7);

    // This is how many seats have already bid, or played to the trick.
    let turn = if round.is_bidding() { round.bids().len() } else { round.trick().len() };
    let winning_card = round.winning().map(|(_, card)| card);
    let in_other_hands = round.seats() * round.cards() - round.plays().len() - tricks_left;
    [
        flag(round.is_bidding()),
        flag(round.trump().is_none()),
        count(round.cards(), 2),
        count(tricks_left, 4),
        flag(tricks_left == 1),
        flag(tricks_left == 2),
        tricks(overbid),
        flag(overbid > 0),
        flag(overbid < 0),
        flag(turn == 0),
        flag(turn + 1 == round.seats()),
        count(round.seats() - 1 - turn, 4),
        round.forbidden_bid().map_or(0, |bid| count(usize::from(bid) + 1, 8)),
        flag(winning_card.is_some_and(|card| view.trumps().contains(card))),
        winning_card.map_or(0, rank),
        count((round.beaters() & view.unseen).len(), 2),
        flag(view.led_suit().is_some_and(|led| view.hand.ranks(led) == 0)),
        // The chance that an unseen card is in play, in 24ths.
        count(24 * in_other_hands / view.unseen.len().max(1), 1),
    ]
}

/// Describes the seat that is `steps` places after the mover.
pub(super) fn seat_features(view: &View, seat: Seat, steps: usize) -> [i8; PER_SEAT] {
    let round = view.round;
    let needed = view.needed(seat);
    let will_lead_or_has_yet_to_play = if round.is_bidding() { seat.index() == 0 } else { steps < view.to_play() };
    let void = |place: usize| flag(view.is_void(seat, view.suits[place]));
    [
        flag(needed.is_some()),
        round.bids().get(seat.index()).map_or(0, |&bid| count(bid.into(), 6)),
        needed.map_or(0, tricks),
        flag(needed == Some(0)),
        flag(needed == Some(1)),
        flag(view.has_missed_bid(seat)),
        flag(round.winning().is_some_and(|(winner, _)| winner == seat)),
        flag(will_lead_or_has_yet_to_play),
        void(0),
        void(1),
        void(2),
        void(3),
    ]
}

/// Describes a card of the mover's, whose suit `later_voids` of the seats that have yet to play are known to lack.
pub(super) fn card_features(view: &View, card: Card, later_voids: usize) -> [i8; PER_CARD] {
    let round = view.round;
    let is_legal = !round.is_bidding() && round.playable(view.hand).contains(card);
    let higher_cards = (card.higher() & view.unseen).len();
    [
        flag(true),
        flag(view.trumps().contains(card)),
        flag(is_legal),
        flag(is_legal && round.beaters().contains(card)),
        count(higher_cards, 2),
        STRENGTH_BY_HIGHER_CARDS.get(higher_cards).copied().unwrap_or(0),
        count((card.lower() & view.unseen).len(), 2),
        count((card.higher() & view.hand).len(), 8),
        count((card.lower() & view.hand).len(), 8),
        count(later_voids, 8),
        count((card.suit().cards() & round.shown()).len(), 3),
        count(view.place(card.suit()), 4),
    ]
}
