//! Tabula's training loop as a library: actors play, the learner trains on their games, and the run is stored.
//!
//! [`Training`] trains a registered game. It reports progress as [`Event`]s, ends early when its [`CancelToken`] is
//! cancelled, and fails with a [`PipelineError`]. It never prints, exits or handles signals, so a program can train
//! any number of times.
//!
//! ```
//! # let folder = tempfile::tempdir()?;
//! # let run = folder.path().join("run");
//! let game = games::connect_four();
//! let summary = pipeline::Training::new(&game, &run)
//!     .minutes(0.02)
//!     .set("strength.final_games", 20)
//!     .run(|event| println!("{event:?}"))?;
//! assert_eq!(summary.ending, pipeline::Ending::Finished);
//!
//! let mut agent = pipeline::load_agent(&game, &run)?;
//! println!("It opens in column {}.", agent.best_move("start")?);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! A [`WorkerLoop`] adds self-play from another process or machine to a run. A [`Config`] holds every setting of a
//! run, and is built from [`Layer`]s. [`metrics`] and [`runs`] read what a run has stored.

mod actors;
mod agent;
mod cancel;
mod config;
mod error;
mod event;
mod event_channel;
mod job_queue;
mod json;
mod machine;
pub mod metrics;
mod models;
mod patience;
pub mod runs;
mod stop_listener;
mod text_file;
mod train;
mod worker;

pub use agent::{config_of_agent, load_agent};
pub use cancel::CancelToken;
pub use config::{
    Change, Config, EvaluationConfig, GateConfig, Layer, StoreConfig, StrengthConfig, TorchNeed, choose_device,
    preset_ron,
};
pub use error::PipelineError;
pub use event::{
    ActorRates, DeviceReport, Ending, Event, GateResult, Iteration, LargerNetwork, Measurements, OpponentResult,
    Progress, Start, Summary,
};
pub use job_queue::{JobQueue, Role};
pub use json::{analysis_json, outcome_json, summary_json, training_json};
pub use machine::{Gpu, Load, Monitor, cores, unusable_gpus};
pub use models::LoadedModel;
pub use patience::with_patience;
pub use text_file::{TextSource, read_text};
pub use train::{CHECKPOINT_GAP, Training, models_in_bucket};
pub use worker::WorkerLoop;

/// The examples of the manual's page on Rust run as doctests.
#[cfg(doctest)]
#[doc = include_str!("../../../docs/rust.md")]
struct ManualExamples;
