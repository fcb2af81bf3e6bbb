//! The games that are played on a board, by two sides that see everything.

mod board_game;
mod chess;
mod connect_four;
mod go;
mod othello;
mod record;
mod searcher;
mod view;

use anyhow::{Result, anyhow, ensure};
use game_rules::{Chess, ConnectFour, Game, Go, Othello, text};
use games::StoredModel;
use wasm_bindgen::prelude::wasm_bindgen;

use self::board_game::BoardGame;
use self::record::{GamesRead, Record};
pub(crate) use self::searcher::BoardSearch;
use self::searcher::Searcher;
use self::view::BoardView;
use crate::json::{Answer, answer};

/// Evaluates `$body` with `$G` as the game that has this name.
macro_rules! with_game {
    ($name:expr, $G:ident => $body:expr) => {
        with_game!($name, $G => $body; Chess ConnectFour Go Othello)
    };
    ($name:expr, $G:ident => $body:expr; $($game:ident)*) => {
        match $name {
            $($game::NAME => {
                type $G = $game;
                $body
            })*
            other => Err(anyhow!("this page does not have the game `{}`", text::excerpt(other))),
        }
    };
}

/// A record of a game under its usual rules, with no moves.
#[wasm_bindgen(js_name = openingPosition)]
pub fn opening_position(game: &str) -> Answer {
    answer(|| with_game!(game, G => Record::opening::<G>(&Default::default())))
}

/// How a game stands after `ply` of its record's moves.
#[wasm_bindgen(js_name = describeBoard)]
pub fn describe_board(game: &str, record: &str, ply: usize) -> Answer {
    answer(|| with_game!(game, G => Ok(BoardView::new(&Record::read::<G>(record)?, ply))))
}

/// The games of a file or of pasted text, which may also be a single position.
#[wasm_bindgen(js_name = readGames)]
pub fn read_games(game: &str, contents: &[u8]) -> Answer {
    answer(|| {
        ensure!(!text::decode(contents).trim().is_empty(), "it is empty");
        with_game!(game, G => GamesRead::new(G::read(contents)))
    })
}

pub(crate) fn searcher(model: &StoredModel, seed: u64) -> Result<Box<dyn BoardSearch>> {
    with_game!(model.game(), G => Ok(Box::new(Searcher::<G>::new(model, seed)?)))
}
