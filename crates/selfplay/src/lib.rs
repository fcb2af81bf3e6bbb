//! Self-play: plays many games at once against an evaluator, and writes them to a run.
//!
//! Each search thread owns a few groups of games. It writes one group's leaves straight into a batch, and works on
//! another group while that batch is being evaluated. [`SelfPlay`] runs those threads for a [`Job`]. A [`Worker`],
//! which is AlphaZero's actor, connects them to a run store: it writes their games as shards, and switches to new
//! models without dropping a game. A [`WorkerPool`] has a worker for each of several devices.
//!
//! ```
//! use std::sync::Arc;
//!
//! use encoding::ConnectFourEncoder;
//! use evaluator::{Engine, EngineConfig, Model, Simulated};
//! use selfplay::{Job, SelfPlay};
//!
//! let engine = Engine::new(Simulated::default(), Model::default(), EngineConfig::default())?;
//! let mut job = Job::new(Arc::new(ConnectFourEncoder));
//! job.search.simulations = 16;
//! job.games = Some(10);
//!
//! let (play, games) = SelfPlay::start(job, Arc::new(engine));
//! assert_eq!(games.iter().count(), 10);
//! play.finish()?;
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod active_game;
mod batches;
mod error;
mod game_channel;
mod job;
mod pause_signal;
mod play_state;
mod pool;
mod rates;
mod reanalysis;
mod search_thread;
mod self_play;
mod shard_buffer;
mod store_sync;
mod worker;
mod worker_status;

pub use error::SelfPlayError;
pub use job::{Job, Opponent, SelfPlayConfig};
pub use play_state::Counts;
pub use pool::WorkerPool;
pub use self_play::SelfPlay;
pub use worker::Worker;
