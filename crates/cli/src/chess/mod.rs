//! What the commands know of chess alone: PGN, other engines, and being an engine.

mod opponents;
mod uci;

use game_rules::Chess;
use game_rules::chess::pgn;

pub(crate) use self::opponents::{read_engine, stockfish_ladder};
pub(crate) use self::uci::uci;
use crate::game_files::GameFormat;

pub(crate) const PGN: GameFormat<Chess> =
    GameFormat { read: |source| Box::new(pgn::Reader::new(source)), write: pgn::write };
