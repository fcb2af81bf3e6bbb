//! A round as the mover sees it, in a form that does not depend on the names of the suits.

use std::cmp::Reverse;

use arrayvec::ArrayVec;
use game_rules::blob::{Card, Cards, Suit};
use game_rules::{Blob, Game, Seat};

use super::policy::HAND_PLACES;

const ACE: u8 = 12;

/// A round from the mover's seat, with its suits in canonical order.
pub(super) struct View<'a> {
    pub round: &'a Blob,
    /// The mover's hand.
    pub hand: Cards,
    /// The cards in other hands or never dealt.
    pub unseen: Cards,
    /// The suits in canonical order.
    pub suits: [Suit; 4],
}

impl<'a> View<'a> {
    pub fn new(round: &'a Blob) -> Self {
        let hand = round.hand(round.mover());
        let unseen = round.unseen_by(round.mover());
        Self { round, hand, unseen, suits: canonical_suits(round, hand) }
    }

    /// The seats from the mover on.
    pub fn seats(&self) -> impl Iterator<Item = Seat> + use<> {
        let mover = self.round.mover();
        let seats = self.round.seats();
        (0..seats).map(move |steps| mover.after(steps, seats))
    }

    /// The number of seats, from the mover on, that have yet to play to this trick.
    pub fn to_play(&self) -> usize {
        self.round.seats() - self.round.trick().len()
    }

    /// The tricks that a seat still needs for its bid, if it has bid. It is negative once the seat has too many.
    pub fn needed(&self, seat: Seat) -> Option<i8> {
        self.round.bids().get(seat.index()).map(|&bid| bid as i8 - self.round.tricks_won(seat) as i8)
    }

    /// Whether a seat has too many tricks for its bid, or can no longer take enough.
    #[inline]
    pub fn has_missed_bid(&self, seat: Seat) -> bool {
        self.needed(seat).is_some_and(|needed| needed < 0 || needed > self.hand.len() as i8)
    }

    /// The tricks that all seats still need, less the tricks that are left.
    #[inline]
    pub fn overbid(&self) -> i8 {
        let tricks_wanted: i8 = self.seats().filter_map(|seat| self.needed(seat)).map(|needed| needed.max(0)).sum();
        tricks_wanted - self.hand.len() as i8
    }

    /// The tricks that so many seats would take in the round, if all seats took equally many.
    pub fn fair_share(&self, seats: usize) -> f32 {
        (seats * self.round.cards()) as f32 / self.round.seats() as f32
    }

    /// Whether a seat is known to lack a suit.
    pub fn is_void(&self, seat: Seat, suit: Suit) -> bool {
        self.round.voids(seat).ranks(suit) != 0
    }

    pub fn led_suit(&self) -> Option<Suit> {
        self.round.trick().first().map(|card| card.suit())
    }

    pub fn trumps(&self) -> Cards {
        self.round.trumps()
    }

    /// A suit's place in the canonical order.
    pub fn place(&self, suit: Suit) -> usize {
        self.suits.iter().take_while(|&&other| other != suit).count()
    }

    /// The mover's cards from the strongest down: trumps, then by rank.
    pub fn sorted_hand(&self) -> ArrayVec<Card, HAND_PLACES> {
        // Each card becomes one number that sorts quickly, and that the card can be read back from.
        let to_key = |card: Card| {
            let is_plain = u32::from(!self.trumps().contains(card));
            let ranks_below_ace = u32::from(ACE - card.rank());
            let place = self.place(card.suit()) as u32;
            (is_plain << 8) | (ranks_below_ace << 2) | place
        };
        let from_key = |key: u32| {
            let ranks_below_ace = ((key >> 2) & 0b1111) as u8;
            let place = (key & 0b11) as usize;
            Card::new(self.suits[place], ACE - ranks_below_ace)
        };

        let mut keys: ArrayVec<u32, HAND_PLACES> = self.cards_with_places().iter().map(to_key).collect();
        keys.sort_unstable();
        keys.iter().copied().map(from_key).collect()
    }

    /// The mover's cards, or as many as there is room for. Those that are left out have the fewest unseen cards between
    /// them and a higher card of the hand, and so play most like that one.
    #[inline]
    fn cards_with_places(&self) -> Cards {
        let mut cards = self.hand;
        while cards.len() > HAND_PLACES {
            let gap_above = |card: Card| {
                let next_higher = (card.higher() & cards).first()?;
                let gap = (card.higher() & next_higher.lower() & self.unseen).len();
                Some(((gap, card.rank(), self.place(card.suit())), card))
            };
            let Some((_, nearest)) = cards.iter().filter_map(gap_above).min_by_key(|&(key, _)| key) else { break };
            cards = cards - nearest.into();
        }
        cards
    }
}

/// The suits with trumps first, and then by the number and the ranks of the mover's cards in them.
///
/// The sort key holds all that the public features say about a suit. So if two suits tie, their order makes no
/// difference to those features.
#[inline]
fn canonical_suits(round: &Blob, hand: Cards) -> [Suit; 4] {
    let all_voids = voids_by_suit(round);
    let mut keyed = Suit::ALL.map(|suit| {
        let is_trump = u64::from(Some(suit) == round.trump());
        let length = u64::from(hand.ranks(suit).count_ones());
        let held = u64::from(hand.ranks(suit));
        let played = u64::from(round.played().ranks(suit));
        let voids = (all_voids >> (16 * suit as u32)) & 0xff;
        let first_play = round.plays().iter().position(|card| card.suit() == suit).unwrap_or(0) as u64;
        let key = (is_trump << 52) | (length << 48) | (held << 32) | (played << 16) | (voids << 8) | first_play;
        (Reverse(key), suit)
    });
    keyed.sort_unstable();
    keyed.map(|(_, suit)| suit)
}

/// Sixteen bits for each suit, among which each seat that is known to lack the suit sets one.
#[inline]
fn voids_by_suit(round: &Blob) -> u64 {
    let mut bits = 0;
    for seat in Seat::all(round.seats()) {
        bits <<= 1;
        for suit in Suit::ALL {
            // A void covers all ranks of its suit, so the lowest stands for them all.
            let is_void = u64::from(round.voids(seat).ranks(suit) & 1);
            bits |= is_void << (16 * suit as u32);
        }
    }
    bits
}
