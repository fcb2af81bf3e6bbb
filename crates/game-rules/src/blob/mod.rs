//! Blob, a trick-taking game of the Oh Hell family for 3 to 8 players.
//!
//! Each seat bids the number of tricks that it will take, and scores best if it takes exactly that many. A [`Setup`] has
//! the house rules.
//!
//! A [`Blob`] is one round, in which seat 0 bids and leads first and the last seat deals. A full game is its
//! [`series`](crate::Game::series).

mod card;
mod house_rules;
mod notation;
mod round;
mod rules;
mod schedule;
mod seen;
mod setup;
mod stored;
mod table;
mod worlds;

pub use card::{Card, Cards, DECK_SIZE, RANKS, Suit};
pub use house_rules::{Points, RoundRules, Trumps};
pub use round::{Blob, Move, Trump};
pub use schedule::Schedule;
pub use seen::SeenRound;
pub use setup::Setup;
pub use table::{MAX_CARDS, MIN_PLAYERS, most_cards};
