//! What the mover can see.

use game_rules::blob::{Card, Cards, MAX_CARDS, MIN_PLAYERS};
use game_rules::{Game, MAX_SEATS, Seat};

use super::view::View;
use super::{count, flag};

pub(super) const CONTEXT: usize = 36;
pub(super) const PER_SEAT: usize = 12;
pub(super) const PER_CARD: usize = 12;
pub(super) const WIDTH: usize = CONTEXT + MAX_SEATS * PER_SEAT + MAX_CARDS * PER_CARD;

pub(super) fn write(view: &View, hand: &[Card], features: &mut [i8]) {
    let (context, rest) = features.split_at_mut(CONTEXT);
    let (seats, cards) = rest.split_at_mut(MAX_SEATS * PER_SEAT);
    write_context(view, context);
    for ((steps, seat), row) in view.seats().enumerate().zip(seats.as_chunks_mut().0) {
        *row = seat_features(view, seat, steps);
    }
    // Indexed by suit: the opponents, of those still to play, who are known to lack it.
    let mut lacking = [0; 4];
    for seat in view.seats().take(view.to_play()).skip(1) {
        for suit in view.suits {
            lacking[suit as usize] += usize::from(view.round.voids(seat).ranks(suit) & 1);
        }
    }
    for (&card, row) in hand.iter().zip(cards.as_chunks_mut().0) {
        *row = card_features(view, card, lacking[card.suit() as usize]);
    }
}

fn write_context(view: &View, features: &mut [i8]) {
    let round = view.round;
    let tricks_left = view.hand.len();
    let wanted: i8 = view.seats().filter_map(|seat| view.needed(seat)).map(|needed| needed.max(0)).sum();
    let surplus = (wanted - tricks_left as i8).clamp(-7, 7);
    let turn = if round.is_bidding() { round.bids().len() } else { round.trick().len() };
    let led = round.trick().first().map(|card| card.suit());
    let in_hands = (round.seats() * round.cards() - round.plays().len()) - tricks_left;
    let general = [
        flag(round.is_bidding()),
        flag(round.trump().is_none()),
        count(round.cards(), 2),
        count(tricks_left, 4),
        flag(tricks_left == 1),
        flag(tricks_left == 2),
        surplus * 8,
        flag(surplus > 0),
        flag(surplus < 0),
        flag(turn == 0),
        flag(turn + 1 == round.seats()),
        count(round.seats() - 1 - turn, 4),
        round.forbidden_bid().map_or(0, |bid| count(usize::from(bid) + 1, 8)),
        flag(round.winning().is_some_and(|(_, card)| view.trumps().contains(card))),
        round.winning().map_or(0, |(_, card)| count(usize::from(card.rank()) + 1, 2)),
        count((round.beaters() & view.unseen).len(), 2),
        flag(led.is_some_and(|led| view.hand.ranks(led) == 0)),
        // The chance that an unseen card is in play.
        count(24 * in_hands / view.unseen.len().max(1), 1),
    ];
    let (start, rest) = features.split_at_mut(general.len());
    start.copy_from_slice(&general);
    let (table, suits) = rest.split_at_mut(MAX_SEATS - MIN_PLAYERS + 1);
    table[round.seats() - MIN_PLAYERS] = flag(true);
    for (suit, row) in view.suits.into_iter().zip(suits.as_chunks_mut().0) {
        let of_suit = |cards: Cards| (cards & suit.cards()).len();
        *row = [count(of_suit(view.hand), 6), count(of_suit(round.played()), 3), flag(led == Some(suit))];
    }
}

fn seat_features(view: &View, seat: Seat, steps: usize) -> [i8; PER_SEAT] {
    let round = view.round;
    let (needed, tricks_left) = (view.needed(seat), view.hand.len() as i8);
    let void = |place: usize| flag(round.voids(seat).ranks(view.suits[place]) != 0);
    [
        flag(needed.is_some()),
        round.bids().get(seat.index()).map_or(0, |&bid| count(bid.into(), 6)),
        needed.map_or(0, |needed| 8 * needed),
        flag(needed == Some(0)),
        flag(needed == Some(1)),
        flag(needed.is_some_and(|needed| needed < 0 || needed > tricks_left)),
        flag(round.winning().is_some_and(|(winner, _)| winner == seat)),
        flag(if round.is_bidding() { seat.index() == 0 } else { steps < view.to_play() }),
        void(0),
        void(1),
        void(2),
        void(3),
    ]
}

fn card_features(view: &View, card: Card, lacking: usize) -> [i8; PER_CARD] {
    let round = view.round;
    let legal = !round.is_bidding() && round.playable(view.hand).contains(card);
    let higher = (card.higher() & view.unseen).len();
    [
        flag(true),
        flag(view.trumps().contains(card)),
        flag(legal),
        flag(legal && round.beaters().contains(card)),
        count(higher, 2),
        // Near the top each higher card matters much, and lower down hardly at all.
        [24, 16, 10, 6, 3, 1].get(higher).copied().unwrap_or(0),
        count((card.lower() & view.unseen).len(), 2),
        count((card.higher() & view.hand).len(), 8),
        count((card.lower() & view.hand).len(), 8),
        count(lacking, 8),
        count((card.suit().cards() & round.played()).len(), 3),
        count(view.place(card.suit()), 4),
    ]
}
