//! The token of the round as a whole, from which the bids are read.

use game_rules::blob::{Points, Suit, Trumps};

use super::aims::scoring_of_misses;
use super::cards::Outlook;
use super::knowledge::Knowledge;
use crate::blob::feature::{count, flag, join, number, rank};
use crate::blob::public;

const RULES: usize = 8;
const HAND: usize = 13;
/// There is a flag for each size of hand up to this.
const HAND_SIZES: usize = 7;
pub(super) const WIDTH: usize = public::CONTEXT + RULES + HAND + HAND_SIZES;

pub(super) fn write(known: &Knowledge, outlooks: &[Outlook], features: &mut [i8]) {
    let (general, rest) = features.split_at_mut(public::CONTEXT);
    public::write_context(&known.view, general);

    let sizes: [i8; HAND_SIZES] = std::array::from_fn(|size| flag(known.view.round.cards() == size + 1));
    join(&[&rules(known), &hand(known, outlooks), &sizes], rest);
}

/// The house rules. These features are all 0 under the default rules.
fn rules(known: &Knowledge) -> [i8; RULES] {
    let round = known.view.round;
    let rules = round.rules();
    let (points, usual) = (rules.points, Points::default());
    let above_usual = |ours: i32, usual: i32| (ours - usual) as f32;
    let [missed_trick, penalty] = scoring_of_misses(round);
    [
        number(above_usual(points.bonus.into(), usual.bonus.into()) / 5.0),
        number(above_usual(points.score(0, 0), usual.score(0, 0)) / 5.0),
        number(above_usual(points.made_trick.into(), usual.made_trick.into())),
        missed_trick,
        penalty,
        flag(!rules.forbidden_bid),
        flag(rules.trumps == Trumps::Turned),
        round.turned().map_or(0, rank),
    ]
}

/// Sums over the mover's hand, and how the bids so far compare with a fair share of the tricks.
fn hand(known: &Knowledge, outlooks: &[Outlook]) -> [i8; HAND] {
    let view = &known.view;
    let round = view.round;
    let sum = |of_trumps: bool, chance: fn(&Outlook) -> f32| {
        let of_kind = outlooks.iter().filter(|outlook| view.trumps().contains(outlook.card) == of_trumps);
        number(of_kind.map(chance).sum())
    };
    let plain_suits_of_length = |length: usize| {
        let has_length = |suit: &Suit| Some(*suit) != round.trump() && (view.hand & suit.cards()).len() == length;
        count(Suit::ALL.into_iter().filter(has_length).count(), 8)
    };
    let own_trumps = (view.hand & view.trumps()).len();
    let bids: u8 = round.bids().iter().sum();
    let forbidden = round.forbidden_bid();
    [
        sum(true, |outlook| outlook.takes_trick),
        sum(false, |outlook| outlook.takes_trick),
        sum(true, |outlook| outlook.is_never_forced_down),
        sum(false, |outlook| outlook.is_never_forced_down),
        count(own_trumps, 8),
        flag(own_trumps == 0),
        plain_suits_of_length(0),
        plain_suits_of_length(1),
        number(f32::from(bids) - view.fair_share(round.bids().len())),
        count(bids.into(), 4),
        flag(forbidden == Some(0)),
        flag(forbidden == Some(1)),
        flag(forbidden == Some(2)),
    ]
}
