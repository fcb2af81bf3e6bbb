use std::cmp::Reverse;

use arrayvec::ArrayVec;
use game_rules::blob::{Card, Cards, MAX_CARDS, Suit};
use game_rules::{Blob, Game, Seat};

/// A round from the mover's seat, with its suits in canonical order.
pub(super) struct View<'a> {
    pub round: &'a Blob,
    pub hand: Cards,
    /// The cards in other hands or never dealt.
    pub unseen: Cards,
    pub suits: [Suit; 4],
}

impl<'a> View<'a> {
    pub fn new(round: &'a Blob) -> Self {
        let hand = round.hand(round.mover());

        // For each suit, 16 bits with one for each seat that lacks it.
        let twos = |cards: Cards| {
            Suit::ALL.iter().map(|&suit| u64::from(cards.ranks(suit) & 1) << (16 * suit as u32)).sum::<u64>()
        };
        let voids = Seat::all(round.seats()).fold(0, |bits, seat| bits << 1 | twos(round.voids(seat)));
        // The key has all that the public features say of a suit, so suits that tie can change places unnoticed.
        let mut keyed: [_; 4] = std::array::from_fn(|index| {
            let suit = Suit::ALL[index];
            let voids = voids >> (16 * index) & 0xff;
            let standing = u64::from(Some(suit) == round.trump()) << 4 | u64::from(hand.ranks(suit).count_ones());
            let cards = u64::from(hand.ranks(suit)) << 16 | u64::from(round.played().ranks(suit));
            let first = round.plays().iter().position(|card| card.suit() == suit).unwrap_or(0) as u64;
            (Reverse(standing << 48 | cards << 16 | voids << 8 | first), suit)
        });
        keyed.sort_unstable();
        Self {
            round,
            hand,
            unseen: Cards::DECK - hand - round.played(),
            suits: std::array::from_fn(|place| keyed[place].1),
        }
    }

    /// The seats from the mover on.
    pub fn seats(&self) -> impl Iterator<Item = Seat> + use<> {
        let (mover, seats) = (self.round.mover(), self.round.seats());
        (0..seats).map(move |steps| mover.after(steps, seats))
    }

    /// The number of seats, from the mover on, that have yet to play to this trick.
    pub fn to_play(&self) -> usize {
        self.round.seats() - self.round.trick().len()
    }

    /// The tricks that a seat still needs for its bid, which is negative once it has too many.
    pub fn needed(&self, seat: Seat) -> Option<i8> {
        self.round.bids().get(seat.index()).map(|&bid| bid as i8 - self.round.tricks_won(seat) as i8)
    }

    pub fn trumps(&self) -> Cards {
        self.round.trump().map_or(Cards::NONE, Suit::cards)
    }

    /// A suit's place in the canonical order.
    pub fn place(&self, suit: Suit) -> usize {
        self.suits.iter().take_while(|&&other| other != suit).count()
    }

    /// The mover's cards from the strongest down: trumps, then by rank.
    pub fn sorted_hand(&self) -> ArrayVec<Card, MAX_CARDS> {
        let key = |card: Card| {
            u32::from(!self.trumps().contains(card)) << 8
                | u32::from(12 - card.rank()) << 2
                | self.place(card.suit()) as u32
        };
        let mut keys: ArrayVec<u32, MAX_CARDS> = self.hand.iter().map(key).collect();
        keys.sort_unstable();
        keys.iter().map(|key| Card::new(self.suits[*key as usize % 4], 12 - (key >> 2) as u8 % 16)).collect()
    }
}
