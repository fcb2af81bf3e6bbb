//! A loaded model, as a worker holds it.

use std::time::Duration;

use anyhow::{Result, bail};
use game_rules::{Blob, Game};
use games::StoredModel;
use wasm_bindgen::JsError;
use wasm_bindgen::prelude::wasm_bindgen;

use crate::board::{self, BoardSearch};
use crate::cards::CardPlayer;
use crate::json::{Answer, answer, exception};

enum Player {
    Board(Box<dyn BoardSearch>),
    Cards(Box<CardPlayer>),
}

/// A model of one of the built-in games. Each method is either for the board games or for Blob.
#[wasm_bindgen]
pub struct Model {
    game: String,
    player: Player,
}

#[wasm_bindgen]
impl Model {
    /// Checks and loads the contents of a model file, which messages call `name`.
    #[wasm_bindgen(constructor)]
    pub fn new(name: &str, contents: Vec<u8>, seed: u32) -> Result<Self, JsError> {
        Self::load(name, contents, seed.into()).map_err(exception)
    }

    /// The name of its game.
    pub fn game(&self) -> String {
        self.game.clone()
    }

    /// A record with no moves, under the rules that the model was trained on.
    pub fn opening(&mut self) -> Answer {
        answer(|| self.on_board()?.opening())
    }

    /// Starts to search the last position of a record. With `afresh` it uses nothing that it has found before.
    pub fn start(&mut self, record: &str, afresh: bool) -> Answer {
        answer(|| self.on_board()?.start(record, afresh))
    }

    /// Searches on for this long, or until it has made `most` simulations, and draws a move at this temperature.
    pub fn think(&mut self, milliseconds: u32, most: u32, temperature: f32) -> Answer {
        answer(|| self.on_board()?.think(Duration::from_millis(milliseconds.into()), most.into(), temperature))
    }

    /// The first seat's value of a record's last position, by a short search.
    pub fn estimate(&mut self, record: &str) -> Answer {
        answer(|| self.on_board()?.estimate(record))
    }

    /// The next move of a game of Blob that the page has dealt. `player` is `policy`, `search` or the name of a bot.
    pub fn choose(&mut self, dealt: &str, player: &str) -> Answer {
        answer(|| self.at_cards()?.choose(dealt, player))
    }

    /// The person's choices at a table, each played out in so many deals.
    pub fn advise(&mut self, table: &str, deals: u32) -> Answer {
        answer(|| self.at_cards()?.advise(table, deals))
    }

    /// How one of the person's decisions at a table compares with the advice.
    pub fn judge(&mut self, table: &str, decision: usize, deals: u32) -> Answer {
        answer(|| self.at_cards()?.judge(table, decision, deals))
    }
}

impl Model {
    fn load(name: &str, contents: Vec<u8>, seed: u64) -> Result<Self> {
        let stored = StoredModel::parse(name, contents)?;
        let player = match stored.game() {
            Blob::NAME => Player::Cards(Box::new(CardPlayer::new(&stored, seed)?)),
            _ => Player::Board(board::searcher(&stored, seed)?),
        };
        Ok(Self { game: stored.game().to_owned(), player })
    }

    fn on_board(&mut self) -> Result<&mut dyn BoardSearch> {
        let Player::Board(searcher) = &mut self.player else { bail!("the model plays {}", self.game) };
        Ok(searcher.as_mut())
    }

    fn at_cards(&mut self) -> Result<&mut CardPlayer> {
        let Player::Cards(player) = &mut self.player else { bail!("the model plays {}", self.game) };
        Ok(player)
    }
}
