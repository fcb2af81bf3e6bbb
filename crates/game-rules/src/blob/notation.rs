//! A round as the mover's observation in JSON.

use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::{Blob, Card, Move, Setup, worlds};
use crate::notation::illegal_move;
use crate::{Game, Notation, RulesError, Status, seeded};

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct Observation {
    players: Count,
    cards: Count,
    #[serde(deserialize_with = "Option::deserialize")]
    trump: Option<String>,
    hand: Vec<String>,
    #[serde(default)]
    bids: Vec<Count>,
    #[serde(default)]
    plays: Vec<String>,
}

/// A whole number, which may be written `2`, `2.0` or, as a bid is when it is a move, `"2"`.
#[derive(Clone, Copy, Serialize, Deserialize)]
#[serde(try_from = "Value")]
struct Count(usize);

impl TryFrom<Value> for Count {
    type Error = String;

    fn try_from(value: Value) -> Result<Self, String> {
        let number = value.as_f64().or_else(|| value.as_str()?.trim().parse().ok());
        let whole = number.filter(|number| number.fract() == 0.0 && *number >= 0.0);
        whole.map(|number| Self(number as usize)).ok_or_else(|| format!("{value} is not a count"))
    }
}

fn refuse<T>(reason: String) -> Result<T, RulesError> {
    Err(RulesError::Position(reason))
}

impl Blob {
    /// What the mover can see, as [`Notation::parse_position`] reads it.
    pub fn observation(&self) -> String {
        let observation = Observation {
            players: Count(self.seats()),
            cards: Count(self.cards()),
            trump: self.trump().map(|suit| suit.letter().to_string()),
            hand: self.hand(self.mover()).iter().map(|card| card.to_string()).collect(),
            bids: self.bids().iter().map(|&bid| Count(bid.into())).collect(),
            plays: self.plays().iter().map(Card::to_string).collect(),
        };
        serde_json::to_string(&observation).expect("numbers and strings are valid JSON")
    }

    /// The mover, where the first to bid is 1.
    fn seat_for_people(&self) -> usize {
        self.mover().index() + 1
    }

    fn replay_bid(&mut self, bid: usize) -> Result<(), RulesError> {
        let (seat, cards) = (self.seat_for_people(), self.cards());
        if !self.is_bidding() {
            return refuse(format!("there are more bids than the {} players", self.seats()));
        }
        if bid > cards {
            return refuse(format!("seat {seat} bid {bid}, but a bid is 0 to {cards}"));
        }
        if self.forbidden_bid() == Some(bid as u8) {
            return refuse(format!("the dealer may not bid {bid}, which makes the bids add up to {cards}"));
        }
        self.play(Move::Bid(bid as u8));
        Ok(())
    }

    fn replay_card(&mut self, card: Card) -> Result<(), RulesError> {
        if self.is_bidding() {
            return refuse(format!("{card} was played before every seat had bid"));
        }
        if self.status() == Status::Over {
            return refuse(format!("{card} was played after the last trick"));
        }
        self.check_held(card)?;
        self.play(Move::Play(card));
        Ok(())
    }

    /// Refuses a card that the mover cannot have.
    fn check_held(&self, card: Card) -> Result<(), RulesError> {
        if (self.played() | self.hand(self.mover())).contains(card) {
            return refuse(format!("{card} appears twice"));
        }
        if self.voids(self.mover()).contains(card) {
            return refuse(format!(
                "seat {} cannot have {card}: it failed to follow that suit",
                self.seat_for_people()
            ));
        }
        Ok(())
    }
}

impl Notation for Blob {
    /// Reads `{"players":4,"cards":3,"trump":"S","hand":["AS","7D"],"bids":[1,0,1,0],"plays":["KD","2D","9D","3C"]}`:
    /// bids and plays in the order made, and what the mover still holds. `trump` is `null` in a round without one.
    fn parse_position(text: &str) -> Result<Self, RulesError> {
        let in_lower_case = |error| serde_json::from_str(&text.to_ascii_lowercase()).map_err(|_| error);
        let seen: Observation = serde_json::from_str(text).or_else(in_lower_case).or_else(|error| {
            refuse(format!("expected JSON with players, cards, trump, hand, bids and plays: {error}"))
        })?;
        let (Count(players), Count(cards)) = (seen.players, seen.cards);
        Setup::new(players, cards).check()?;
        let mut round = Self::undealt(players, cards, seen.trump.map(|suit| suit.parse()).transpose()?);
        seen.bids.iter().try_for_each(|&Count(bid)| round.replay_bid(bid))?;
        seen.plays.iter().try_for_each(|card| round.replay_card(card.parse()?))?;
        let mover = round.mover();
        for card in &seen.hand {
            let card = card.parse()?;
            round.check_held(card)?;
            round.hands[mover.index()] = round.hand(mover) | card.into();
        }
        let (listed, held) = (seen.hand.len(), round.hand_size(mover));
        if listed != held {
            return refuse(format!("the hand lists {listed} cards, but seat {} holds {held}", round.seat_for_people()));
        }
        worlds::sample(&round, &[], &mut seeded(&[]))
            .map_or_else(|| refuse("the unseen cards cannot be dealt to seats that lack their suits".to_owned()), Ok)
    }

    /// Reads a bid as `2` or `bid 2`, and a card as `AS`, `10h` or `A♠`.
    fn parse_move(&self, text: &str) -> Result<Move, RulesError> {
        let bid = text.trim().to_ascii_lowercase().trim_start_matches("bid").trim().parse().map(Move::Bid);
        let (meant, moves) = (text.parse().map(Move::Play).ok().or(bid.ok()), self.moves());
        meant.filter(|meant| moves.contains(meant)).ok_or_else(|| illegal_move(self, text))
    }

    fn move_text(&self, chosen: Move) -> String {
        match chosen {
            Move::Bid(bid) => bid.to_string(),
            Move::Play(card) => card.to_string(),
        }
    }
}
