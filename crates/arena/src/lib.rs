//! Players, fixed bots, and matches between them, batched like self-play.
//!
//! A [`Match`] plays groups of games from the same deals or opening with the seats rotated. Its [`Outcome`] counts
//! the games that differ, and gives Elo or a margin of points with a 95% interval.
//!
//! ```
//! use std::sync::Arc;
//!
//! use arena::{Match, Player, RandomBot, RuleBot};
//! use game_rules::Blob;
//!
//! let (rules, random) = (Player::Bot(Arc::new(RuleBot)), Player::Bot(Arc::new(RandomBot)));
//! let outcome = Match::<Blob>::new(100).play(&rules, &random)?;
//! assert!(outcome.interval.is_some_and(|[low, _]| low > 50.0));
//! # Ok::<(), evaluator::EvaluatorError>(())
//! ```

mod analysis;
mod blob;
mod fixture;
mod interval;
mod matches;
mod outcome;
mod player;

pub use analysis::analyse;
pub use blob::RuleBot;
pub use matches::Match;
pub use outcome::{GameResult, Outcome};
pub use player::{Bot, Player, RandomBot, Searcher};
