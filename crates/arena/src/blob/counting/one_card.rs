//! The chance of taking the trick in a round of one card. It reads each earlier bid as that of a simple player.

use game_rules::blob::{Card, Cards};
use game_rules::{Blob, Game, Seat};

const OTHER_CARDS: usize = 51;
/// A bid of 1 scores 11 and a bid of 0 scores 10, so 1 is the better bid from this chance on.
const BREAK_EVEN_CHANCE: f32 = 10.0 / 21.0;
/// The weight of a card with which a simple player would have made the other bid.
const SURPRISING_CARD_WEIGHT: f32 = 0.15;

pub(super) fn trick_chance(round: &Blob, card: Card) -> f32 {
    let beaters = round.cards_beating(card);
    let must_follow_first_seat = needs_its_suit_led(round, round.mover(), card);
    let mut chance = 1.0;
    for seat in Seat::all(round.seats()).filter(|&seat| seat != round.mover()) {
        chance *= if must_follow_first_seat && seat.index() == 0 {
            holding_chance(round, seat, card.lower())
        } else {
            1.0 - holding_chance(round, seat, beaters)
        };
    }
    chance
}

fn needs_its_suit_led(round: &Blob, seat: Seat, card: Card) -> bool {
    seat.index() != 0 && Some(card.suit()) != round.trump()
}

/// The chance that a seat's card is one of `cards`, given its bid if it has made one.
fn holding_chance(round: &Blob, seat: Seat, cards: Cards) -> f32 {
    let weight = |card: Card| match round.bids().get(seat.index()) {
        Some(&bid) if bid != simple_bid(round, seat, card) => SURPRISING_CARD_WEIGHT,
        _ => 1.0,
    };
    let unseen = round.unseen_by(round.mover());
    (unseen & cards).iter().map(weight).sum::<f32>() / unseen.iter().map(weight).sum::<f32>()
}

/// What a player who ignores the other bids would bid with a card.
fn simple_bid(round: &Blob, seat: Seat, card: Card) -> u8 {
    let beaters = round.cards_beating(card).len();
    let opponents = round.seats() - 1;
    let chance = if needs_its_suit_led(round, seat, card) {
        let lower_card_led = card.lower().len() as f32 / OTHER_CARDS as f32;
        lower_card_led * chance_of_missing(OTHER_CARDS - 1, beaters, opponents - 1)
    } else {
        chance_of_missing(OTHER_CARDS, beaters, opponents)
    };
    u8::from(chance > BREAK_EVEN_CHANCE)
}

/// The chance that `draws` cards from a `pile` include none of its `marked` ones.
fn chance_of_missing(pile: usize, marked: usize, draws: usize) -> f32 {
    (0..draws).map(|drawn| (pile - marked - drawn) as f32 / (pile - drawn) as f32).product()
}
