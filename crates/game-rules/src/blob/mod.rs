//! Blob, a trick-taking game of the Oh Hell family for 3 to 8 players.
//!
//! A [`Blob`] is one round, in which seat 0 bids and leads first and the last seat deals. A full game is its
//! [`series`](crate::Game::series).

mod card;
mod notation;
mod round;
mod setup;
mod stored;
mod worlds;

pub use card::{Card, Cards, Suit};
pub use round::{Blob, Move};
pub use setup::{MAX_CARDS, MIN_PLAYERS, Setup};
