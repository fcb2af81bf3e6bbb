//! What only chess has: its rated engines, a model as an engine, and reviews in PGN.

mod ladders;
mod review;
mod uci;

pub(crate) use self::ladders::{ladders, openings, start_engine};
pub(crate) use self::uci::uci;
