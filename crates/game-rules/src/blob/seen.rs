//! A round as one player follows it at a real table, where the other hands are unknown.

use super::{Blob, Card, Cards, Move, RoundRules, Trump, worlds};
use crate::{Game, RulesError, Seat, Status, seeded};

/// A round of which only one hand is known. It refuses any move that no deal of the other hands would allow.
#[derive(Clone, Debug, PartialEq)]
pub struct SeenRound {
    /// The other hands are empty.
    round: Blob,
    viewer: Seat,
}

impl SeenRound {
    /// A round before any bid, in which `viewer` was dealt `hand`.
    pub fn new(players: usize, viewer: Seat, hand: Cards, trump: Trump, rules: RoundRules) -> Result<Self, RulesError> {
        let mut round = Blob::checked(players, hand.len(), trump, rules)?;
        if viewer.index() >= players {
            return refuse(format!("there is no seat {} among {players} players", viewer.index() + 1));
        }
        round.check_none_is_turned(hand)?;
        round.set_hand(viewer, hand);
        Ok(Self { round, viewer })
    }

    /// The round, with nothing in the other hands.
    pub fn round(&self) -> &Blob {
        &self.round
    }

    /// The seat whose hand is known.
    pub fn viewer(&self) -> Seat {
        self.viewer
    }

    /// The round with the other hands dealt in some way that agrees with the play, as a search needs it.
    pub fn world(&self) -> Blob {
        deal_other_hands(&self.round, self.viewer).expect("every move was checked to leave a deal")
    }

    /// Makes the mover's move, or says why it is impossible and changes nothing. Messages call the mover `name`.
    pub fn play(&mut self, chosen: Move, name: &str) -> Result<(), RulesError> {
        let mut next = self.round.clone();
        match chosen {
            Move::Bid(bid) => next.replay_bid(bid.into(), name)?,
            Move::Play(card) => {
                self.check_against_own_hand(card)?;
                next.replay_card(card, name)?;
            }
        }
        if deal_other_hands(&next, self.viewer).is_none() {
            return refuse(format!("{name} cannot be out of that suit, since its unseen cards fit nowhere else"));
        }
        self.round = next;
        Ok(())
    }

    fn check_against_own_hand(&self, card: Card) -> Result<(), RulesError> {
        let round = &self.round;
        let hand = round.hand(self.viewer);
        if round.is_bidding() || round.shown().contains(card) {
            // The checks that hold for every seat explain these better.
            return Ok(());
        }
        match (round.mover() == self.viewer, hand.contains(card)) {
            (false, true) => refuse(format!("{card} is in your own hand")),
            (true, false) => refuse(format!("{card} is not in your hand")),
            (true, true) if !round.playable(hand).contains(card) => {
                refuse(format!("you must follow suit, with one of {:?}", round.playable(hand)))
            }
            _ => Ok(()),
        }
    }
}

pub(super) fn deal_other_hands(round: &Blob, viewer: Seat) -> Option<Blob> {
    worlds::sample(round, viewer, &[], &mut seeded(&[]))
}

pub(super) fn refuse<T>(reason: String) -> Result<T, RulesError> {
    Err(RulesError::Position(reason))
}

/// Moves that are checked only against what every seat can see. Messages call the mover `name`.
impl Blob {
    pub(super) fn replay_bid(&mut self, bid: usize, name: &str) -> Result<(), RulesError> {
        let cards = self.cards();
        if !self.is_bidding() {
            return refuse(format!("there are more bids than the {} players", self.seats()));
        }
        if bid > cards {
            return refuse(format!("{name} bid {bid}, but a bid is 0 to {cards}"));
        }
        if self.forbidden_bid() == Some(bid as u8) {
            return refuse(format!("the dealer may not bid {bid}, which makes the bids add up to {cards}"));
        }
        self.play(Move::Bid(bid as u8));
        Ok(())
    }

    pub(super) fn replay_card(&mut self, card: Card, name: &str) -> Result<(), RulesError> {
        if self.is_bidding() {
            return refuse(format!("{card} was played before every seat had bid"));
        }
        if self.status() == Status::Over {
            return refuse(format!("{card} was played after the last trick"));
        }
        self.check_mover_may_have(card, name)?;
        self.play(Move::Play(card));
        Ok(())
    }

    pub(super) fn check_mover_may_have(&self, card: Card, name: &str) -> Result<(), RulesError> {
        self.check_none_is_turned(card.into())?;
        if self.played().contains(card) {
            return refuse(format!("{card} appears twice: it has already been played"));
        }
        if self.voids(self.mover()).contains(card) {
            return refuse(format!("{name} cannot have {card}, after failing to follow that suit"));
        }
        Ok(())
    }
}
