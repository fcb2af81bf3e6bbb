use rand::RngExt;
use serde::{Deserialize, Serialize};

use super::{Blob, Suit};
use crate::{Leg, MAX_SEATS, Random, RulesError, Seat};

/// The fewest players at a table.
pub const MIN_PLAYERS: usize = 3;
/// The most cards in a hand.
pub const MAX_CARDS: usize = 13;

/// The table that Blob is played at.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct Setup {
    /// From 3 to 8.
    pub players: usize,
    /// The cards each in the first round of a full game: from 1 to 13, and at most 52 in all.
    pub cards: usize,
    /// The share of single rounds dealt at any table and of any size, so that one model learns them all.
    pub other_tables: f32,
    /// Whether a single round always has `cards` cards, rather than being any round of a full game.
    pub fixed_cards: bool,
}

impl Default for Setup {
    fn default() -> Self {
        Self::new(5, 7)
    }
}

impl Setup {
    /// Full games for `players` from `cards` cards.
    pub fn new(players: usize, cards: usize) -> Self {
        Self { players, cards, other_tables: 0.0, fixed_cards: false }
    }

    /// The cards each and the trump in every round of a full game.
    pub fn rounds(&self) -> impl Iterator<Item = (usize, Option<Suit>)> + use<> {
        let sizes = (2..=self.cards).rev().chain(std::iter::repeat_n(1, self.players)).chain(2..=self.cards);
        sizes.enumerate().map(|(round, cards)| (cards, trump(round)))
    }

    pub(super) fn check(&self) -> Result<(), RulesError> {
        let Self { players, cards, other_tables, .. } = *self;
        let refuse = |field, reason| Err(RulesError::Setup { field, reason });
        if !(MIN_PLAYERS..=MAX_SEATS).contains(&players) {
            return refuse("players", format!("Blob has {MIN_PLAYERS} to {MAX_SEATS} players, not {players}"));
        }
        let most = most_cards(players);
        if !(1..=most).contains(&cards) {
            return refuse("cards", format!("{players} players hold 1 to {most} cards each of the 52, not {cards}"));
        }
        if !(0.0..=1.0).contains(&other_tables) {
            return refuse("other_tables", format!("a share is from 0 to 1, not {other_tables}"));
        }
        Ok(())
    }

    /// A round on its own, which is the unit of self-play.
    pub(super) fn single_round(&self, random: &mut Random) -> Blob {
        let (players, cards) = if random.random::<f32>() < self.other_tables {
            let players = random.random_range(MIN_PLAYERS..=MAX_SEATS);
            (players, random.random_range(1..=most_cards(players)))
        } else if self.fixed_cards {
            (self.players, self.cards)
        } else {
            let round = self.rounds().nth(random.random_range(0..self.rounds().count()));
            (self.players, round.map_or(self.cards, |(cards, _)| cards))
        };
        Blob::shuffled(players, cards, trump(random.random_range(0..5)), random)
    }

    pub(super) fn full_game(&self, random: &mut Random) -> Vec<Leg<Blob>> {
        let leg = |(round, (cards, trump))| Leg {
            start: Blob::shuffled(self.players, cards, trump, random),
            first: Seat::new(round % self.players),
        };
        self.rounds().enumerate().map(leg).collect()
    }
}

fn most_cards(players: usize) -> usize {
    MAX_CARDS.min(52 / players)
}

fn trump(round: usize) -> Option<Suit> {
    Suit::ALL.get(round % 5).copied()
}
