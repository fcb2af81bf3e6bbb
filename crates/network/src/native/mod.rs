//! The back end that computes with Tabula's own kernels, on a CPU.
//!
//! Activations are vectors of fp32 numbers, row after row. A board is cell after cell, with its channels last.

mod attention;
mod attention_backward;
mod backward;
mod extra_targets;
mod flat_backward;
mod forward;
mod layers;
mod loader;
mod spiking;
mod training;

pub use self::extra_targets::predict_extra_targets;
pub use self::loader::NativeLoader;
pub use self::training::{NativeNetwork, Pass};
