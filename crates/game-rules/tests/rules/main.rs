//! The tests of `game-rules`, in one binary so that they are linked once.

mod blob;
mod chess;
mod conformance;
mod connect_four;
mod go;
mod othello;
mod pgn;
mod sgf;
mod text;

#[path = "../shared/mod.rs"]
mod shared;
