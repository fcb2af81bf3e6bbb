//! The learner, which trains a network on the games of a run and stores its models and checkpoints.
//!
//! A [`Learner`] reads a run's shards into a replay window, and makes as many steps as its cap on the reuse of samples
//! allows. A [`Course`] holds its settings. It has no clock or loop of its own, so the caller decides how it shares the
//! cores with self-play. The steps themselves are made by an [`Optimiser`], which needs only [`Examples`] and can be
//! used without a run.
//!
//! ```
//! use std::sync::Arc;
//!
//! use encoding::ConnectFourEncoder;
//! use replay::RunStore;
//! use trainer::{Course, Learner};
//!
//! let store = RunStore::in_memory();
//! let course = Course::new(Arc::new(ConnectFourEncoder), "mlp:1x32".parse()?);
//! let mut learner = Learner::open(store.clone(), course)?;
//!
//! learner.publish()?;
//! learner.ingest(u64::MAX)?;
//! assert_eq!(learner.steps_owed(), 0, "it waits for games");
//! assert!(store.status()?.is_some());
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod adamw;
mod budget;
mod checkpoint;
mod checkpoint_store;
mod config;
mod course;
mod error;
mod examples;
mod learner;
mod loss;
mod native_loss;
mod optimiser;
mod policy_gradient;
mod resume;
mod sampler;
mod state;
#[cfg(feature = "torch")]
mod torch;
mod uploader;

pub use budget::{Budget, Limit};
pub use checkpoint::Checkpoint;
pub use checkpoint_store::most_kept_models;
pub use config::{Retention, TrainingConfig};
pub use course::Course;
pub use error::TrainerError;
pub use examples::Examples;
pub use learner::Learner;
pub use loss::Losses;
pub use optimiser::{Optimiser, Timing};
pub use sampler::Sampler;
