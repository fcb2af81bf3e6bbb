//! Measures how strong players are: models, fixed bots and external programs.
//!
//! A [`Match`] plays groups of games from the same deals or opening with the seats rotated, and batches a model's
//! evaluations as self-play does. Its [`Outcome`] gives Elo or a margin of points, with a 95% interval. An [`Sprt`] can
//! end a match early, and [`fit_ratings`] puts the players of many matches on one scale. Outside matches, [`analyse`]
//! searches a list of positions, a [`Grade`] counts mistakes on solved ones, and a [`SearchSession`] searches one game
//! for as long as its caller likes. [`Spsa`] tunes a player's settings.
//!
//! ```
//! use std::sync::Arc;
//!
//! use arena::{Match, Player, RandomBot, RuleBot};
//! use game_rules::Blob;
//!
//! let rules = Player::Bot(Arc::new(RuleBot));
//! let random = Player::Bot(Arc::new(RandomBot));
//! let outcome = Match::<Blob>::new(100).play(&rules, &random)?;
//! assert!(outcome.interval.is_some_and(|[low, _]| low > 50.0));
//! # Ok::<(), evaluator::EvaluatorError>(())
//! ```

mod alpha_beta;
mod analysis;
pub mod blob;
pub mod chess;
mod clock;
pub mod connect_four;
mod elo;
mod engine;
mod game_result;
pub mod go;
mod grading;
mod helper_threads;
mod inference;
mod interval;
mod match_game;
mod match_runner;
mod matches;
mod matrix;
mod mean;
pub mod othello;
mod outcome;
mod played;
mod player;
mod ratings;
mod rollout_mcts;
mod scoreboard;
mod search_session;
mod sprt;
mod spsa;
mod threads;

pub use alpha_beta::{AlphaBeta, Heuristic};
pub use analysis::{analyse, analyse_until};
pub use blob::{CountingBot, RuleBot};
pub use clock::{Clock, MoveTime, TimeControl};
pub use engine::{EngineConfig, EngineError, ExternalEngine, GtpGame};
pub use game_result::GameResult;
pub use grading::{Grade, Solved};
pub use matches::Match;
pub use mean::Mean;
pub use outcome::{MatchEnd, Outcome};
pub use played::Played;
pub use player::{Bot, MctsPlayer, Pace, Player, Program, RandomBot};
pub use ratings::{Pairing, Rating, fit_ratings, rating_against};
pub use rollout_mcts::RolloutMcts;
pub use search_session::SearchSession;
pub use sprt::{Evidence, InvalidSprt, Sprt, Verdict};
pub use spsa::{Parameter, Spsa, Tunable};
