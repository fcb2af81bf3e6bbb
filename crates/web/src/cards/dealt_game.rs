//! A game against models, whose cards follow from a seed.

use anyhow::{Context, Result};
use blob_table::{Seating, TableGame};
use game_rules::blob::Setup;
use game_rules::{Blob, Game, Notation, Status, seeded};
use serde::Deserialize;

/// The game as the page stores it.
#[derive(Deserialize)]
struct Record {
    rules: Setup,
    seed: u64,
    /// The person's place. Place 0 bids first in the first round.
    you: usize,
    /// The bids and cards of each round that has been dealt.
    rounds: Vec<Vec<String>>,
}

pub(super) struct DealtGame {
    /// What the person has seen.
    pub seen: TableGame,
    /// The latest round, with all its hands.
    pub round: Blob,
}

impl DealtGame {
    pub fn read(json: &str) -> Result<Self> {
        let Record { rules, seed, you, rounds } = serde_json::from_str(json)?;
        Blob::check_setup(&rules)?;
        let name_of = |place: usize| if place == you { "You".to_owned() } else { format!("Seat {}", place + 1) };
        let seating = Seating::new((0..rules.players).map(name_of).collect(), you, rules.players - 1)?;
        let legs = Blob::series(&rules, &mut seeded(&[seed]));
        let mut seen = TableGame::new(rules, seating)?;

        let mut latest = None;
        for (leg, moves) in legs.into_iter().zip(rounds) {
            let mut round = leg.start;
            for text in moves {
                round.play(round.parse_move(&text)?);
            }
            seen.enter_round(&round)?;
            latest = Some(round);
        }
        Ok(Self { seen, round: latest.context("no round has been dealt")? })
    }

    /// What the mover can see, as a position.
    pub fn observation(&self) -> Result<String> {
        anyhow::ensure!(self.round.status() != Status::Over, "the round is over");
        Ok(self.round.observation())
    }
}
