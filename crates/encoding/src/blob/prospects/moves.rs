//! The features of a move. Its logit is the sum of theirs.

use game_rules::blob::{Card, Cards, MAX_CARDS, MIN_PLAYERS, Move, RANKS};
use game_rules::{Game, MAX_SEATS};

use super::table::{GOALS, Goal, Player, SUIT_KINDS, Table, WISHES, YES_OR_NO, centred, count};
use crate::blob::wish::Wish;
use crate::{FeatureBlock, PolicyIndex};

const BIDS: usize = MAX_CARDS + 1;
const ROLES: usize = Role::Discard as usize + 1;

/// What a card does to the trick.
#[derive(Clone, Copy)]
enum Role {
    Lead,
    /// It follows suit, and is the best card so far.
    Beat,
    /// It follows suit, and loses.
    Duck,
    /// It is a trump on another suit, and is the best card so far.
    Ruff,
    /// It is of another suit, and loses.
    Discard,
}

// A bid has these six. A count stops at the last value that it has room for.
const BID: FeatureBlock<1> = FeatureBlock::first([BIDS]);
const BID_AND_CARDS: FeatureBlock<2> = BID.next([6, MAX_CARDS + 1]);
const BID_AND_SEATS: FeatureBlock<2> = BID_AND_CARDS.next([6, MAX_SEATS - MIN_PLAYERS + 1]);
/// The overbid that it leaves, and the seats that bid later.
const BID_AND_TOTAL: FeatureBlock<2> = BID_AND_SEATS.next([9, 5]);
/// Whether there are trumps, and the mover's trumps.
const BID_AND_TRUMPS: FeatureBlock<3> = BID_AND_TOTAL.next([6, YES_OR_NO, 5]);
/// The seats that have bid.
const BID_AND_TURN: FeatureBlock<2> = BID_AND_TRUMPS.next([6, 4]);

// A card has these six, which all start with its role.
/// The mover's wish, the kind of the suit, and the unseen cards above it.
const STRENGTH: FeatureBlock<4> = BID_AND_TURN.next([ROLES, WISHES, SUIT_KINDS, RANKS]);
/// The mover's wish, the kind of the suit, and the unseen cards below it.
const WEAKNESS: FeatureBlock<4> = STRENGTH.next([ROLES, WISHES, SUIT_KINDS, RANKS]);
/// The mover's wish, the kind of the suit, and the mover's cards above and below it.
const NEIGHBOURS: FeatureBlock<5> = WEAKNESS.next([ROLES, WISHES, SUIT_KINDS, 3, 3]);
/// The mover's goal, the seats that play later, and the unseen cards above it in pairs.
const POSITION: FeatureBlock<4> = NEIGHBOURS.next([ROLES, GOALS, 4, 4]);
/// The mover's wish, and whether a later seat that is known to lack the led suit may have trumps and wishes to win, to
/// lose, or neither.
const RUFFERS: FeatureBlock<5> = POSITION.next([ROLES, WISHES, YES_OR_NO, YES_OR_NO, YES_OR_NO]);
/// The mover's wish, the goal of the seat that is winning the trick, and the later seats that wish to win.
const RIVALS: FeatureBlock<4> = RUFFERS.next([ROLES, WISHES, GOALS, 3]);

pub(super) const FEATURES: usize = RIVALS.end();
pub(super) const FEATURES_PER_MOVE: usize = 6;

#[inline]
pub(super) fn list_features(table: &Table, moves: &[Move], indices: &mut Vec<PolicyIndex>) {
    for &chosen in moves {
        let features = match chosen {
            Move::Bid(bid) => features_of_bid(table, bid),
            Move::Play(card) => features_of_card(table, card),
        };
        indices.extend(features.map(PolicyIndex));
    }
}

fn features_of_bid(table: &Table, bid: u8) -> [u16; FEATURES_PER_MOVE] {
    let round = table.round;
    let size = usize::from(bid).min(5);
    [
        BID.at([bid.into()]),
        BID_AND_CARDS.at([size, round.cards()]),
        BID_AND_SEATS.at([size, round.seats() - MIN_PLAYERS]),
        BID_AND_TOTAL.at([centred(table.overbid + bid as i8, 4), table.later_players().len().min(4)]),
        BID_AND_TRUMPS.at([size, round.trump().is_some().into(), count(table.hand & table.trumps, 4)]),
        BID_AND_TURN.at([size, round.bids().len().min(3)]),
    ]
}

#[inline]
fn features_of_card(table: &Table, card: Card) -> [u16; FEATURES_PER_MOVE] {
    let round = table.round;
    let role = role_of(table, card) as usize;
    let goal = table.mover().goal;
    let wish = goal.wish() as usize;
    let kind = table.suit_kind(card.suit());
    let above = (card.higher() & table.unseen).len();
    let later = table.later_players();

    let led_suit = round.trick().first().unwrap_or(&card).suit().cards();
    let [eager, unwilling, indifferent] = [Wish::Win, Wish::Lose, Wish::Neither].map(|wish| {
        usize::from(later.iter().any(|player| player.goal.wish() == wish && may_ruff(table, player, led_suit)))
    });

    let is_winning = |player: &&Player| round.winning().is_some_and(|(seat, _)| seat == player.seat);
    let winners_goal = table.players.iter().find(is_winning).map_or(Goal::NoBid, |player| player.goal);
    let rivals = later.iter().filter(|player| player.goal.wish() == Wish::Win).count();
    [
        STRENGTH.at([role, wish, kind, above]),
        WEAKNESS.at([role, wish, kind, (card.lower() & table.unseen).len()]),
        NEIGHBOURS.at([role, wish, kind, count(card.higher() & table.hand, 2), count(card.lower() & table.hand, 2)]),
        POSITION.at([role, goal as usize, later.len().min(3), above.div_ceil(2).min(3)]),
        RUFFERS.at([role, wish, eager, unwilling, indifferent]),
        RIVALS.at([role, wish, winners_goal as usize, rivals.min(2)]),
    ]
}

#[inline]
fn role_of(table: &Table, card: Card) -> Role {
    let Some(led) = table.round.trick().first() else { return Role::Lead };
    let follows_suit = card.suit() == led.suit();
    match (follows_suit, table.round.beaters().contains(card)) {
        (true, true) => Role::Beat,
        (true, false) => Role::Duck,
        (false, true) => Role::Ruff,
        (false, false) => Role::Discard,
    }
}

#[inline]
fn may_ruff(table: &Table, player: &Player, led_suit: Cards) -> bool {
    table.lacks(player.seat, led_suit) && !table.lacks(player.seat, table.trumps)
}
