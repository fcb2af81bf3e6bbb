//! Training: a learner, and usually actors in the same process.

mod builder;
mod claimed_run;
mod gatekeeper;
mod larger_network;
mod local_actors;
mod memory;
mod origin;
mod pace;
mod publishing;
mod recorder;
mod reporter;
mod resolved_config;
mod session;
mod strength;

pub use self::builder::Training;
pub use self::publishing::models_in_bucket;
pub use self::session::CHECKPOINT_GAP;
