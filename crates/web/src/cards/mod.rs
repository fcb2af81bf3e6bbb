//! Blob, both at a real table and against models.
//!
//! Either way the page shows a [`TableGame`], which holds only what one player has seen. So no hidden card can reach the
//! screen or the advice. A table crosses as a string, in the format in which `tabula advise` saves it.

mod dealt_game;
mod player;
mod view;

use blob_table::{Seating, TableGame};
use game_rules::blob::Setup;
use wasm_bindgen::prelude::wasm_bindgen;

use self::dealt_game::DealtGame;
pub(crate) use self::player::CardPlayer;
use self::view::TableView;
use crate::json::{Answer, answer};

/// The named sets of house rules.
#[wasm_bindgen(js_name = houseRules)]
pub fn house_rules() -> Answer {
    answer(|| Ok(Setup::named_sets()))
}

/// A real table before its first deal. `you` and `dealer` are places among the `names`.
#[wasm_bindgen(js_name = newTable)]
pub fn new_table(rules: &str, names: Vec<String>, you: usize, dealer: usize) -> Answer {
    answer(|| {
        let seating = Seating::new(names, you, dealer)?;
        Ok(TableGame::new(serde_json::from_str(rules)?, seating)?.to_json())
    })
}

/// The table in a file that `tabula advise` or the page has saved.
#[wasm_bindgen(js_name = readTable)]
pub fn read_table(contents: &[u8]) -> Answer {
    answer(|| Ok(TableGame::from_json(&game_rules::text::decode(contents))?.to_json()))
}

/// The table after a line such as `tabula advise` takes.
#[wasm_bindgen]
pub fn enter(table: &str, line: &str) -> Answer {
    answer(|| {
        let mut game = TableGame::from_json(table)?;
        game.enter(line)?;
        Ok(game.to_json())
    })
}

/// The table without its last entry.
#[wasm_bindgen]
pub fn undo(table: &str) -> Answer {
    answer(|| {
        let mut game = TableGame::from_json(table)?;
        game.undo();
        Ok(game.to_json())
    })
}

/// The table as the person has seen it, in a game that the page has dealt.
#[wasm_bindgen(js_name = seenTable)]
pub fn seen_table(dealt: &str) -> Answer {
    answer(|| Ok(DealtGame::read(dealt)?.seen.to_json()))
}

/// How a table stands, and what can be entered next.
#[wasm_bindgen(js_name = describeTable)]
pub fn describe_table(table: &str) -> Answer {
    answer(|| Ok(TableView::new(&TableGame::from_json(table)?)))
}
