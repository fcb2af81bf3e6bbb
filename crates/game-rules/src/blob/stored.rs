use serde::{Deserialize, Serialize};

use super::{Blob, Card, Cards, Suit};
use crate::{Game, RulesError, Seat};

/// A round as its deal and the codes of its moves.
#[derive(Serialize, Deserialize)]
pub(super) struct Stored {
    trump: Option<u8>,
    hands: Vec<Vec<u8>>,
    moves: Vec<u16>,
}

impl From<Blob> for Stored {
    fn from(round: Blob) -> Self {
        let dealt = round.as_dealt();
        Self {
            trump: round.trump().map(|suit| suit as u8),
            hands: Seat::all(round.seats()).map(|seat| dealt.hand(seat).iter().map(Card::code).collect()).collect(),
            moves: round.history().map(Blob::move_code).collect(),
        }
    }
}

impl TryFrom<Stored> for Blob {
    type Error = RulesError;

    fn try_from(stored: Stored) -> Result<Self, RulesError> {
        let invalid = || RulesError::Position("the stored round has a suit, card or move that cannot be".to_owned());
        let suit = |code: u8| Suit::ALL.get(usize::from(code)).copied().ok_or_else(invalid);
        let card =
            |&code: &u8| if code % 16 < 13 { Ok(Card::new(suit(code / 16)?, code % 16)) } else { Err(invalid()) };
        let hands: Vec<Cards> =
            stored.hands.iter().map(|hand| hand.iter().map(card).collect()).collect::<Result<_, _>>()?;
        let mut round = Self::new(&hands, stored.trump.map(suit).transpose()?)?;
        for code in stored.moves {
            round.play(round.moves().into_iter().find(|&legal| Self::move_code(legal) == code).ok_or_else(invalid)?);
        }
        Ok(round)
    }
}
