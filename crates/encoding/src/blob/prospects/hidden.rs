//! The features of every hand in a world. A card is compared only with the cards in the other hands.

use game_rules::MAX_SEATS;
use game_rules::blob::{Card, Cards, DECK_SIZE, Suit};

use super::table::{GOALS, Player, Table, WISHES, YES_OR_NO, count};
use crate::blob::wish::Wish;
use crate::{ActiveFeatures, FeatureBlock};

const TRICK_STATES: usize = TrickState::Overtaken as usize + 1;

/// Where a seat stands in the bidding or the trick.
#[derive(Clone, Copy)]
enum TrickState {
    Leads,
    /// Another seat has yet to lead.
    Waits,
    /// It has played a losing card, or has only such cards.
    Loses,
    /// It can choose whether to play the best card so far.
    MayWin,
    /// It can play a card that no later seat can beat, or a losing one.
    MayTake,
    /// It has only cards that are the best so far.
    MustWin,
    /// It has played, or must play, a card that nobody can beat.
    Takes,
    /// It has played the best card, which only seats with no wish to win can beat.
    Exposed,
    /// It has played the best card, which a seat that wishes to win can beat.
    Threatened,
    /// It has played the best card, which some seat must beat.
    Overtaken,
}

// Every feature starts with a seat's place after the mover. A count stops at the last value that it has room for.
/// A card: its seat's wish, whether it is a trump, and the cards of the other hands above and below it.
const CARD: FeatureBlock<5> = FeatureBlock::first([MAX_SEATS, WISHES, YES_OR_NO, 5, 4]);
/// A plain suit: the seat's wish, its cards in the suit, whether it has trumps, and the rounds of the suit before another
/// seat can ruff.
const SUIT: FeatureBlock<5> = CARD.next([MAX_SEATS, WISHES, 4, YES_OR_NO, 3]);
/// The tricks that it needs, or that it has missed its bid or not made one; its trumps that no other hand beats; and
/// its other trumps and unbeaten cards.
const SUMMARY: FeatureBlock<4> = SUIT.next([MAX_SEATS, 6, 4, 4]);
/// Its goal, and where it stands in the trick.
const TRICK: FeatureBlock<3> = SUMMARY.next([MAX_SEATS, GOALS, TRICK_STATES]);

pub(super) const FEATURES: usize = TRICK.end();
pub(super) const MOST_ACTIVE: usize = DECK_SIZE + MAX_SEATS * (Suit::ALL.len() + 2);

#[inline]
pub(super) fn list_features(table: &Table, mut features: ActiveFeatures) {
    let mut hands = [Cards::NONE; MAX_SEATS];
    let mut in_play = Cards::NONE;
    for (hand, player) in hands.iter_mut().zip(&table.players) {
        *hand = table.round.hand(player.seat);
        in_play = in_play | *hand;
    }
    let hands = &hands[..table.players.len()];

    for (steps, player) in table.players.iter().enumerate() {
        list_cards(table, steps, hands[steps], in_play - hands[steps], &mut features);
        features.push(TRICK.at([steps, player.goal as usize, trick_state(table, hands, steps) as usize]));
    }
    for suit in Suit::ALL {
        if Some(suit) != table.round.trump() {
            list_plain_suit(table, hands, suit, &mut features);
        }
    }
}

#[inline(always)]
fn list_cards(table: &Table, steps: usize, hand: Cards, others: Cards, features: &mut ActiveFeatures) {
    let player = table.players[steps];
    let wish = player.goal.wish() as usize;

    let mut unbeaten = Cards::NONE;
    for card in hand.iter() {
        let above = count(card.higher() & others, 4);
        let below = count(card.lower() & others, 3);
        features.push(CARD.at([steps, wish, table.trumps.contains(card).into(), above, below]));
        if above == 0 {
            unbeaten = unbeaten | card.into();
        }
    }

    let certain = unbeaten & table.trumps;
    let likely = (unbeaten | (hand & table.trumps)) - certain;
    features.push(SUMMARY.at([steps, need_of(player), count(certain, 3), count(likely, 3)]));
}

#[inline]
fn need_of(player: Player) -> usize {
    match (player.needed, player.goal.wish()) {
        (None, _) => 5,
        (_, Wish::Neither) => 4,
        (Some(needed), _) => needed.min(3) as usize,
    }
}

#[inline(always)]
fn list_plain_suit(table: &Table, hands: &[Cards], suit: Suit, features: &mut ActiveFeatures) {
    const NEVER: usize = 2;
    let has_trumps = |hand: Cards| !(hand & table.trumps).is_empty();
    let rounds_until_ruff = |hand: Cards| if has_trumps(hand) { count(hand & suit.cards(), NEVER) } else { NEVER };

    let mut soonest = NEVER;
    let mut second_soonest = NEVER;
    for &hand in hands {
        let rounds = rounds_until_ruff(hand);
        second_soonest = second_soonest.min(soonest.max(rounds));
        soonest = soonest.min(rounds);
    }

    for (steps, (&hand, player)) in hands.iter().zip(&table.players).enumerate() {
        let length = count(hand & suit.cards(), 3);
        if length > 0 || has_trumps(hand) {
            let safe_rounds = if rounds_until_ruff(hand) == soonest { second_soonest } else { soonest };
            let wish = player.goal.wish() as usize;
            features.push(SUIT.at([steps, wish, length, has_trumps(hand).into(), safe_rounds]));
        }
    }
}

#[inline]
fn trick_state(table: &Table, hands: &[Cards], steps: usize) -> TrickState {
    let round = table.round;
    let seat = table.players[steps].seat;
    let Some((winner, _)) = round.winning() else {
        let leads = if round.is_bidding() { seat.index() == 0 } else { steps == 0 };
        return if leads { TrickState::Leads } else { TrickState::Waits };
    };
    if seat == winner {
        return state_of_winner(table, hands);
    }

    let playable = round.playable(hands[steps]);
    let winners = playable & round.beaters();
    let Some((lowest, highest)) = winners.first().zip(winners.last()).filter(|_| steps < table.to_act) else {
        return TrickState::Loses;
    };
    let rivals = hands[..table.to_act].iter().fold(Cards::NONE, |cards, &hand| cards | round.playable(hand)) - playable;
    let is_unbeatable = |card: Card| (round.cards_beating(card) & rivals).is_empty();
    match winners == playable {
        true if is_unbeatable(lowest) => TrickState::Takes,
        true => TrickState::MustWin,
        false if is_unbeatable(highest) => TrickState::MayTake,
        false => TrickState::MayWin,
    }
}

#[inline]
fn state_of_winner(table: &Table, hands: &[Cards]) -> TrickState {
    let mut state = TrickState::Takes;
    for (&hand, player) in hands[..table.to_act].iter().zip(&table.players) {
        let playable = table.round.playable(hand);
        let winners = playable & table.round.beaters();
        if winners == playable {
            return TrickState::Overtaken;
        }
        if !winners.is_empty() && !matches!(state, TrickState::Threatened) {
            state = if player.goal.wish() == Wish::Win { TrickState::Threatened } else { TrickState::Exposed };
        }
    }
    state
}
