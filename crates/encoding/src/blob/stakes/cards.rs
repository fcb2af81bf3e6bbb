//! The token of a card in the mover's hand.

use game_rules::blob::Card;

use super::aims::{scoring_of_misses, stakes, wish_of};
use super::knowledge::Knowledge;
use super::odds::{BySeat, Threats};
use crate::blob::feature::{count, flag, join, number};
use crate::blob::wish::Wish;
use crate::blob::{public, tokens};

const ODDS: usize = 14;
const ROLE: usize = 12;
const SITUATION: usize = 18;
pub(super) const WIDTH: usize = public::PER_CARD + tokens::PER_FACE + ODDS + ROLE + SITUATION;

/// A card's chances in a trick that it leads.
pub(super) struct Outlook {
    pub card: Card,
    threats: Threats,
    /// The chance that it takes the trick.
    pub takes_trick: f32,
    /// The chance that no seat is forced to beat it, so that its holder may be left with a trick that it does not want.
    pub is_never_forced_down: f32,
}

impl Outlook {
    pub fn new(known: &Knowledge, card: Card) -> Self {
        let threats = known.odds.threats(&known.view, card, card.suit().cards());
        let seats = known.wishes.len();
        Self {
            card,
            takes_trick: survives(known, &threats, seats),
            is_never_forced_down: nobody(&threats.must_beat[..seats]),
            threats,
        }
    }
}

/// The chance that none of some seats does a thing.
#[inline]
fn nobody(chances: &[f32]) -> f32 {
    chances.iter().map(|chance| 1.0 - chance).product()
}

/// The chance that none of the first `seats` seats beats a card, if each does so as its wish leads it to.
#[inline]
fn survives(known: &Knowledge, threats: &Threats, seats: usize) -> f32 {
    let mut chance = 1.0;
    for (steps, wish) in known.wishes[..seats].iter().enumerate() {
        let eagerness = match wish {
            Wish::Lose => 0.0,
            Wish::Neither => 0.6,
            Wish::Win => 0.9,
        };
        let (can_beat, must_beat) = (threats.can_beat[steps], threats.must_beat[steps]);
        chance *= 1.0 - must_beat - eagerness * (can_beat - must_beat);
    }
    chance
}

pub(super) fn write(known: &Knowledge, outlooks: &[Outlook], features: &mut [i8]) {
    let view = &known.view;
    let later_voids = public::count_later_voids(view);
    let situation = situation(known);
    let hand_takes: f32 = outlooks.iter().map(|outlook| outlook.takes_trick).sum();

    for (outlook, row) in outlooks.iter().zip(features.chunks_exact_mut(WIDTH)) {
        let card = outlook.card;
        let mut face = [0; tokens::PER_FACE];
        tokens::write_face(view, card, &mut face);
        let standing = public::card_features(view, card, later_voids[card.suit() as usize]);
        join(&[&standing, &face, &odds(known, outlook, hand_takes), &role(known, card), &situation], row);
    }
}

/// The card's chances if it is led, and if it is played to this trick. `hand_takes` is the tricks that the whole hand
/// is likely to take.
#[inline]
fn odds(known: &Knowledge, outlook: &Outlook, hand_takes: f32) -> [i8; ODDS] {
    let Knowledge { view, wishes, odds } = known;
    let round = view.round;
    let (card, threats) = (outlook.card, &outlook.threats);
    let by_eager_seat = |chances: &BySeat| {
        let eager = chances.iter().zip(wishes).filter(|&(_, &wish)| wish != Wish::Lose);
        1.0 - eager.map(|(chance, _)| 1.0 - chance).product::<f32>()
    };

    let seats = view.to_play();
    let in_this_trick = |threats: &Threats| {
        [survives(known, threats, seats), nobody(&threats.can_beat[..seats]), nobody(&threats.must_beat[..seats])]
    };
    let [takes_this_trick, is_unbeatable, is_not_forced_down] = match round.trick().first() {
        _ if round.is_bidding() || !round.playable(view.hand).contains(card) => [0.0; 3],
        Some(_) if !round.beaters().contains(card) => [0.0; 3],
        Some(led) if led.suit() != card.suit() => in_this_trick(&odds.threats(view, card, led.suit().cards())),
        _ => in_this_trick(threats),
    };

    let needed = view.needed(round.mover()).map_or(0.0, |needed| f32::from(needed.max(0)));
    let surplus_without_it = hand_takes - outlook.takes_trick - needed;
    [
        2.0 * outlook.takes_trick,
        outlook.takes_trick.sqrt(),
        outlook.is_never_forced_down,
        nobody(&threats.can_beat),
        by_eager_seat(&threats.can_beat),
        by_eager_seat(&threats.can_ruff),
        odds.none_of(card.higher()).iter().product(),
        odds.none_of(card.lower()).iter().product(),
        2.0 * takes_this_trick,
        takes_this_trick.sqrt(),
        is_unbeatable,
        is_not_forced_down,
        surplus_without_it,
        (surplus_without_it + takes_this_trick).abs(),
    ]
    .map(number)
}

/// What the card does to the trick, and how it stands among the mover's other cards.
#[inline]
fn role(known: &Knowledge, card: Card) -> [i8; ROLE] {
    let view = &known.view;
    let round = view.round;
    let playable = round.playable(view.hand);
    let follows = !round.trick().is_empty() && playable.contains(card);
    let is_of_led_suit = view.led_suit() == Some(card.suit());
    let wins = round.beaters().contains(card);
    let own_higher = card.higher() & view.hand;
    let own_lower = card.lower() & view.hand;
    let gap_above = own_higher.first().map(|next| (card.higher() & next.lower() & view.unseen).len());
    [
        flag(follows && is_of_led_suit && wins),
        flag(follows && is_of_led_suit && !wins),
        flag(follows && !is_of_led_suit && wins),
        flag(follows && !is_of_led_suit && !wins),
        flag(follows && !wins && (own_higher - round.beaters()).is_empty()),
        flag(follows && wins && (own_lower & round.beaters()).is_empty()),
        flag(own_higher.is_empty()),
        flag(own_lower.is_empty()),
        flag((own_higher | own_lower).is_empty()),
        flag(gap_above == Some(0)),
        own_lower.first().map_or(0, |lowest| count((lowest.lower() & view.unseen).len(), 3)),
        count((card.suit().cards() & view.unseen).len(), 2),
    ]
}

/// The facts that the choice of any card depends on most. Each card's token repeats them, so that the first block need
/// not fetch them.
fn situation(known: &Knowledge) -> [i8; SITUATION] {
    let Knowledge { view, wishes, .. } = known;
    let round = view.round;
    let tricks_left = view.hand.len();
    let needed = view.needed(round.mover());
    let winners_wish = round.winning().map(|(seat, _)| wish_of(round, seat, tricks_left));
    let later_wishes = &wishes[1..view.to_play()];
    let [_, _, gain_of_trick] = stakes(round, round.mover());
    let [missed_trick, penalty] = scoring_of_misses(round);
    [
        flag(round.is_bidding()),
        flag(round.trump().is_none()),
        count(tricks_left, 4),
        flag(tricks_left == 2),
        flag(wishes[0] == Wish::Win),
        flag(view.has_missed_bid(round.mover())),
        flag(needed == Some(1)),
        flag(needed == Some(tricks_left as i8)),
        gain_of_trick,
        missed_trick,
        penalty,
        number(f32::from(view.overbid()) / 2.0),
        flag(later_wishes.is_empty()),
        count(later_wishes.len(), 4),
        count(later_wishes.iter().filter(|&&wish| wish == Wish::Win).count(), 8),
        flag(winners_wish == Some(Wish::Win)),
        flag(winners_wish == Some(Wish::Lose)),
        count((view.hand & view.trumps()).len(), 8),
    ]
}
