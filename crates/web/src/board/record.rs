//! A game as the page stores it.

use std::collections::BTreeMap;

use anyhow::{Context, Result, anyhow};
use game_rules::{Notation, Transcript, seeded};
use serde::{Deserialize, Serialize};

use super::board_game::CommentedGame;

#[derive(Serialize, Deserialize)]
pub(crate) struct Record {
    /// The first state as JSON. It is kept as text, since JavaScript's numbers cannot hold a bitboard.
    start: String,
    moves: Vec<String>,
}

impl Record {
    pub fn new<G: Notation>(game: &Transcript<G>) -> Result<Self> {
        let mut state = game.start.clone();
        let mut moves = Vec::new();
        for &chosen in &game.moves {
            moves.push(state.move_text(chosen));
            state.play(chosen);
        }
        Ok(Self { start: serde_json::to_string(&game.start)?, moves })
    }

    /// The start of a match under these rules.
    pub fn opening<G: Notation>(setup: &G::Setup) -> Result<Self> {
        G::check_setup(setup)?;
        let first_leg = G::series(setup, &mut seeded(&[])).remove(0);
        Self::new(&Transcript::new(first_leg.start))
    }

    /// The game of a record's JSON. Every move is checked.
    pub fn read<G: Notation>(json: &str) -> Result<Transcript<G>> {
        let record: Self = serde_json::from_str(json)?;
        let mut state: G = serde_json::from_str(&record.start).context("the first position is damaged")?;
        let mut game = Transcript::new(state.clone());
        for (number, text) in (1..).zip(&record.moves) {
            let chosen = state.parse_move(text).with_context(|| format!("move {number}"))?;
            game.moves.push(chosen);
            state.play(chosen);
        }
        Ok(game)
    }
}

#[derive(Serialize)]
struct OpenedGame {
    record: Record,
    tags: Vec<(String, String)>,
    comments: BTreeMap<usize, String>,
}

#[derive(Serialize)]
pub(super) struct GamesRead {
    /// There is at least one.
    games: Vec<OpenedGame>,
    /// What is wrong with each game that was left out.
    faults: Vec<String>,
}

impl GamesRead {
    pub fn new<G: Notation>(read: Vec<Result<CommentedGame<G>>>) -> Result<Self> {
        let mut games = Vec::new();
        let mut faults = Vec::new();
        for outcome in read {
            match outcome {
                Ok(CommentedGame { game, comments }) => {
                    games.push(OpenedGame { record: Record::new(&game)?, tags: game.tags, comments });
                }
                Err(error) => faults.push(format!("{error:#}")),
            }
        }
        if games.is_empty() {
            return Err(anyhow!(faults.into_iter().next().unwrap_or("it holds no game".to_owned())));
        }
        Ok(Self { games, faults })
    }
}
