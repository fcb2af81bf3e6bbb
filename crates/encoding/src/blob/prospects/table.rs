//! The facts about a round that several kinds of feature share. The mover can see them all.

use arrayvec::ArrayVec;
use game_rules::blob::{Cards, Suit};
use game_rules::{Blob, Game, MAX_SEATS, Seat};

use crate::blob::wish::Wish;

pub(super) const YES_OR_NO: usize = 2;
/// A suit is plain, trumps, or in a round that has no trumps.
pub(super) const SUIT_KINDS: usize = 3;
pub(super) const GOALS: usize = Goal::All as usize + 1;
pub(super) const WISHES: usize = Wish::Win as usize + 1;

/// What a seat still needs for its bid.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Goal {
    NoBid,
    Missed,
    NoMore,
    One,
    Two,
    Several,
    /// Every trick that is left.
    All,
}

impl Goal {
    #[inline]
    fn new(needed: Option<i8>, tricks_left: i8) -> Self {
        match needed {
            None => Self::NoBid,
            Some(needed) if needed < 0 || needed > tricks_left => Self::Missed,
            Some(0) => Self::NoMore,
            Some(needed) if needed == tricks_left => Self::All,
            Some(1) => Self::One,
            Some(2) => Self::Two,
            Some(_) => Self::Several,
        }
    }

    #[inline]
    pub fn wish(self) -> Wish {
        match self {
            Self::NoBid | Self::Missed => Wish::Neither,
            Self::NoMore => Wish::Lose,
            Self::One | Self::Two | Self::Several | Self::All => Wish::Win,
        }
    }
}

#[derive(Clone, Copy)]
pub(super) struct Player {
    pub seat: Seat,
    /// The tricks that it still needs, if it has bid. This is negative once it has too many.
    pub needed: Option<i8>,
    pub goal: Goal,
}

pub(super) struct Table<'a> {
    pub round: &'a Blob,
    /// From the mover on.
    pub players: ArrayVec<Player, MAX_SEATS>,
    /// The mover's hand.
    pub hand: Cards,
    /// The cards in other hands or never dealt.
    pub unseen: Cards,
    pub trumps: Cards,
    /// The number of seats, from the mover on, that have yet to bid, or to play to this trick.
    pub to_act: usize,
    /// The tricks that all seats still need, less the tricks that are left.
    pub overbid: i8,
}

impl<'a> Table<'a> {
    #[inline]
    pub fn new(round: &'a Blob) -> Self {
        let hand = round.hand(round.mover());
        let tricks_left = hand.len() as i8;

        let mut players = ArrayVec::new();
        let mut overbid = -tricks_left;
        for steps in 0..round.seats() {
            let seat = round.mover().after(steps, round.seats());
            let needed = round.bids().get(seat.index()).map(|&bid| bid as i8 - round.tricks_won(seat) as i8);
            players.push(Player { seat, needed, goal: Goal::new(needed, tricks_left) });
            overbid += needed.unwrap_or(0).max(0);
        }

        let have_acted = if round.is_bidding() { round.bids().len() } else { round.trick().len() };
        Self {
            round,
            players,
            hand,
            unseen: round.unseen_by(round.mover()),
            trumps: round.trumps(),
            to_act: round.seats() - have_acted,
            overbid,
        }
    }

    #[inline]
    pub fn mover(&self) -> Player {
        self.players[0]
    }

    /// The seats that act after the mover in the bidding or in this trick.
    #[inline]
    pub fn later_players(&self) -> &[Player] {
        &self.players[1..self.to_act]
    }

    /// A number below [`SUIT_KINDS`].
    #[inline]
    pub fn suit_kind(&self, suit: Suit) -> usize {
        self.round.trump().map_or(2, |trump| usize::from(trump == suit))
    }

    /// Whether a seat is known to lack the suit of these cards. It is false if there are none.
    #[inline]
    pub fn lacks(&self, seat: Seat, suit_cards: Cards) -> bool {
        !(self.round.voids(seat) & suit_cards).is_empty()
    }
}

/// The number of cards, up to `most`.
#[inline]
pub(super) fn count(cards: Cards, most: usize) -> usize {
    cards.len().min(most)
}

/// A number that may be negative, as one from 0 to twice `most`.
#[inline]
pub(super) fn centred(number: i8, most: i8) -> usize {
    (number.clamp(-most, most) + most) as usize
}
