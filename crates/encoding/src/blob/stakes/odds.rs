//! The chances that the other seats hold the cards that the mover has not seen.
//!
//! A seat cannot hold a suit that it has failed to follow. It is also unlikely to hold a card that would have served
//! its bid better than one that it played. Such cards are doubted. Cards count as independent of one another.

use std::array::from_fn;

use game_rules::blob::{Card, Cards, Move, RANKS};
use game_rules::{Blob, Game, MAX_SEATS};

use super::aims::wish_of;
use crate::blob::view::View;
use crate::blob::wish::Wish;

/// How likely a seat is to hold a doubted card, beside 1 for any other card that it may hold.
const WEIGHT_OF_DOUBTED: f32 = 0.25;

/// A chance for each seat, from the mover on.
pub(super) type BySeat = [f32; MAX_SEATS];

pub(super) struct Odds {
    /// For each seat from the mover on, the unseen cards that are doubted.
    pub doubted: [Cards; MAX_SEATS],
    /// By suit and rank, the chance that a seat lacks an unseen card.
    lacks: [[BySeat; RANKS]; 4],
    unseen: Cards,
    /// The chance that a seat has no trump.
    pub no_trump: BySeat,
}

impl Odds {
    pub fn new(view: &View) -> Self {
        let round = view.round;
        let doubted_by_seat = doubted_cards(round);
        let mut odds = Self {
            doubted: Default::default(),
            lacks: [[[1.0; MAX_SEATS]; RANKS]; 4],
            unseen: view.unseen,
            no_trump: Default::default(),
        };

        for (steps, seat) in view.seats().enumerate().skip(1) {
            let possible = view.unseen - round.voids(seat);
            let doubted = possible & doubted_by_seat[seat.index()];
            let likely = possible - doubted;
            let total_weight = likely.len() as f32 + WEIGHT_OF_DOUBTED * doubted.len() as f32;
            let chance = (round.hand_size(seat) as f32 / total_weight.max(1.0)).min(1.0);

            odds.doubted[steps] = doubted;
            for (cards, chance) in [(likely, chance), (doubted, WEIGHT_OF_DOUBTED * chance)] {
                for card in cards.iter() {
                    odds.lacks[card.suit() as usize][usize::from(card.rank())][steps] = 1.0 - chance;
                }
            }
        }
        odds.no_trump = odds.none_of(view.trumps());
        odds
    }

    /// The chance that each seat holds none of these cards. It is 1 for the mover and past the last seat.
    #[inline]
    pub fn none_of(&self, cards: Cards) -> BySeat {
        let mut none = [1.0; MAX_SEATS];
        for card in (cards & self.unseen).iter() {
            let lacks = &self.lacks[card.suit() as usize][usize::from(card.rank())];
            none = from_fn(|steps| none[steps] * lacks[steps]);
        }
        none
    }

    /// The threats to a `card` that is winning a trick in which these cards' suit was `led`.
    #[inline]
    pub fn threats(&self, view: &View, card: Card, led: Cards) -> Threats {
        let no_higher = self.none_of(card.higher());
        if !led.contains(card) {
            let void = self.none_of(led);
            let overruffs = from_fn(|steps| void[steps] * (1.0 - no_higher[steps]));
            return Threats { can_beat: overruffs, must_beat: BySeat::default(), can_ruff: overruffs };
        }

        let no_lower = self.none_of(card.lower());
        let is_plain = f32::from(u8::from(!view.trumps().contains(card)));
        let can_ruff: BySeat =
            from_fn(|steps| is_plain * no_higher[steps] * no_lower[steps] * (1.0 - self.no_trump[steps]));
        Threats {
            can_beat: from_fn(|steps| 1.0 - no_higher[steps] + can_ruff[steps]),
            must_beat: from_fn(|steps| no_lower[steps] * (1.0 - no_higher[steps])),
            can_ruff,
        }
    }
}

/// The chances that each seat takes the lead in a trick from some card.
#[derive(Default)]
pub(super) struct Threats {
    pub can_beat: BySeat,
    /// It has only higher cards of the suit.
    pub must_beat: BySeat,
    pub can_ruff: BySeat,
}

/// For each seat, the cards that its play so far speaks against.
fn doubted_cards(round: &Blob) -> [Cards; MAX_SEATS] {
    let mut doubted = [Cards::NONE; MAX_SEATS];
    if round.plays().is_empty() {
        return doubted;
    }
    let mut earlier = round.as_dealt();
    for chosen in round.history() {
        if let Move::Play(card) = chosen {
            let seat = earlier.mover().index();
            doubted[seat] = doubted[seat] | better_cards(&earlier, card);
        }
        earlier.play(chosen);
    }
    doubted
}

/// The cards that the mover would sooner have played than `card`, had it held them. Only the size of its hand
/// is read.
#[inline]
fn better_cards(round: &Blob, card: Card) -> Cards {
    let seat = round.mover();
    let tricks_left = round.hand(seat).len();
    let beaters = round.beaters();
    let Some(led) = round.trick().first() else {
        return if wish_of(round, seat, tricks_left) == Wish::Lose { card.lower() } else { Cards::NONE };
    };

    let playable = if card.suit() == led.suit() { led.suit().cards() } else { Cards::DECK };
    match (wish_of(round, seat, tricks_left), beaters.contains(card)) {
        (Wish::Lose, true) => playable - beaters,
        (Wish::Lose, false) => card.higher() - beaters,
        (Wish::Win, false) => playable & beaters,
        _ => Cards::NONE,
    }
}
