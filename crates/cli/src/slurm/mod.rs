//! Talks to Slurm.

pub(crate) mod batch_script;
pub(crate) mod client;
mod queue;

pub(crate) use self::queue::{Queue, canonical_address};
