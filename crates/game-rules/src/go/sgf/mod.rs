//! Games of Go in the Smart Game Format.
//!
//! A game is read along its main line, and under Tabula's rules, whatever rules its file names.

mod main_line;
mod reader;
mod tree;
mod writer;

pub use self::reader::{Reader, Record};
pub use self::writer::write;
