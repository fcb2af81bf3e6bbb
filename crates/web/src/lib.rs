//! Rules, search and networks as WebAssembly, for the page in the folder `page`.
//!
//! The functions keep no state and return at once, so the page calls them on its own thread. A [`Model`] searches, and
//! lives in a worker. Whatever is not a number or a name crosses as JSON, whose types are in `page/src/wasm/types.ts`.

mod board;
mod cards;
mod json;
mod model;

pub use board::{describe_board, opening_position, read_games};
pub use cards::{describe_table, enter, house_rules, new_table, read_table, seen_table, undo};
pub use model::Model;
