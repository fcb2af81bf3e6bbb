//! The features of what the mover can see.

use game_rules::blob::{Cards, MAX_CARDS, MIN_PLAYERS, RANKS, Suit};
use game_rules::{Game, MAX_SEATS};

use super::table::{GOALS, SUIT_KINDS, Table, WISHES, YES_OR_NO, centred, count};
use crate::{ActiveFeatures, FeatureBlock};

const TABLE_SIZES: usize = MAX_SEATS - MIN_PLAYERS + 1;
const HAND_SIZES: usize = MAX_CARDS + 1;

// The round has these six. A count stops at the last value that it has room for.
/// Whether it is the bidding, the seats, and the tricks left.
const SIZE: FeatureBlock<3> = FeatureBlock::first([YES_OR_NO, TABLE_SIZES, HAND_SIZES]);
/// Whether it is the bidding, the seats that have acted, and those that act after the mover.
const TURN: FeatureBlock<3> = SIZE.next([YES_OR_NO, 4, 5]);
/// Whether it is the bidding, the overbid, and the tricks left.
const OVERBID: FeatureBlock<3> = TURN.next([YES_OR_NO, 7, 5]);
/// Whether there are trumps, the mover's wish, its trumps, and the unseen trumps in pairs.
const TRUMPS: FeatureBlock<4> = OVERBID.next([YES_OR_NO, WISHES, 4, 7]);
/// The mover's goal, and the tricks left.
const GOAL: FeatureBlock<2> = TRUMPS.next([GOALS, 8]);
/// The cards dealt to each seat.
const DEALT: FeatureBlock<1> = GOAL.next([HAND_SIZES]);
/// Once a card is led: the kind of the winning card's suit, the unseen cards that beat it in threes, and the seats that
/// play after the mover.
const WINNING_CARD: FeatureBlock<3> = DEALT.next([SUIT_KINDS, 6, 4]);

// Each seat has these, by its place after the mover.
/// Its goal, and whether it has yet to act, has acted, or is winning the trick.
const SEAT: FeatureBlock<3> = WINNING_CARD.next([MAX_SEATS, GOALS, 3]);
/// Its bid, if it has made one.
const BID: FeatureBlock<2> = SEAT.next([MAX_SEATS, 5]);
/// If it is known to lack a suit: its wish, whether it lacks trumps, whether it lacks the led suit, and whether it lacks
/// a plain suit that the mover has.
const VOIDS: FeatureBlock<5> = BID.next([MAX_SEATS, WISHES, YES_OR_NO, YES_OR_NO, YES_OR_NO]);

// Each of the mover's cards has these two, by the kind of its suit.
/// The mover's wish, the unseen cards above it, and the mover's cards in its suit.
const STRENGTH: FeatureBlock<4> = VOIDS.next([SUIT_KINDS, WISHES, RANKS, 3]);
/// The mover's wish, the unseen cards below it, and whether the mover has a lower one.
const WEAKNESS: FeatureBlock<4> = STRENGTH.next([SUIT_KINDS, WISHES, 7, YES_OR_NO]);
/// In the bidding it also has this: the unseen cards above it, and the size of the hand.
const BIDDING_CARD: FeatureBlock<3> = WEAKNESS.next([SUIT_KINDS, RANKS, 7]);

/// Each suit's kind, the mover's wish, the mover's cards in it, and the mover's trumps.
const SUIT: FeatureBlock<4> = BIDDING_CARD.next([SUIT_KINDS, WISHES, 5, 3]);

pub(super) const FEATURES: usize = SUIT.end();
pub(super) const MOST_ACTIVE: usize = 7 + 3 * MAX_SEATS + 3 * MAX_CARDS + Suit::ALL.len();

#[inline]
pub(super) fn list_features(table: &Table, mut features: ActiveFeatures) {
    list_round(table, &mut features);
    list_seats(table, &mut features);
    list_hand(table, &mut features);
}

#[inline(always)]
fn list_round(table: &Table, features: &mut ActiveFeatures) {
    let round = table.round;
    let is_bidding = usize::from(round.is_bidding());
    let tricks_left = table.hand.len();
    let later_seats = table.to_act - 1;
    let goal = table.mover().goal;

    features.push(SIZE.at([is_bidding, round.seats() - MIN_PLAYERS, tricks_left]));
    features.push(TURN.at([is_bidding, (round.seats() - table.to_act).min(3), later_seats.min(4)]));
    features.push(OVERBID.at([is_bidding, centred(table.overbid, 3), tricks_left.min(4)]));
    let own_trumps = count(table.hand & table.trumps, 3);
    let unseen_trumps = (table.unseen & table.trumps).len() / 2;
    features.push(TRUMPS.at([round.trump().is_some().into(), goal.wish() as usize, own_trumps, unseen_trumps]));
    features.push(GOAL.at([goal as usize, tricks_left.min(7)]));
    features.push(DEALT.at([round.cards()]));

    if let Some((_, card)) = round.winning() {
        let beaters = (round.beaters() & table.unseen).len().div_ceil(3);
        features.push(WINNING_CARD.at([table.suit_kind(card.suit()), beaters.min(5), later_seats.min(3)]));
    }
}

#[inline(always)]
fn list_seats(table: &Table, features: &mut ActiveFeatures) {
    let round = table.round;
    let winner = round.winning().map(|(seat, _)| seat);
    let led_suit = round.trick().first().map_or(Cards::NONE, |card| card.suit().cards());

    for (steps, player) in table.players.iter().enumerate() {
        let stage = usize::from(steps >= table.to_act) + usize::from(winner == Some(player.seat));
        features.push(SEAT.at([steps, player.goal as usize, stage]));
        if let Some(&bid) = round.bids().get(player.seat.index()) {
            features.push(BID.at([steps, usize::from(bid).min(4)]));
        }
        if !round.voids(player.seat).is_empty() {
            let lacks = |cards| usize::from(table.lacks(player.seat, cards));
            let wish = player.goal.wish() as usize;
            let own_plain_cards = table.hand - table.trumps;
            features.push(VOIDS.at([steps, wish, lacks(table.trumps), lacks(led_suit), lacks(own_plain_cards)]));
        }
    }
}

#[inline(always)]
fn list_hand(table: &Table, features: &mut ActiveFeatures) {
    let wish = table.mover().goal.wish() as usize;
    let own_trumps = count(table.hand & table.trumps, 2);

    for suit in Suit::ALL {
        let kind = table.suit_kind(suit);
        let own = table.hand & suit.cards();
        features.push(SUIT.at([kind, wish, count(own, 4), own_trumps]));

        for card in own.iter() {
            let above = (card.higher() & table.unseen).len();
            let below = count(card.lower() & table.unseen, 6);
            features.push(STRENGTH.at([kind, wish, above, count(own, 3) - 1]));
            features.push(WEAKNESS.at([kind, wish, below, count(card.lower() & own, 1)]));
            if table.round.is_bidding() {
                features.push(BIDDING_CARD.at([kind, above, count(table.hand, 7) - 1]));
            }
        }
    }
}
