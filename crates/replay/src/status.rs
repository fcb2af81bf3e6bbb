use game_rules::ModelVersion;
use serde::{Deserialize, Serialize};

/// Where a run stands. The trainer replaces it with each model, and workers read it to find the newest.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct RunStatus {
    /// The game's name.
    pub game: String,
    /// The optimiser's steps.
    pub steps: u64,
    /// The games that the trainer has taken in.
    pub games: u64,
    /// Their samples, held-out ones included.
    pub samples: u64,
    /// The newest model.
    pub model_version: ModelVersion,
    /// The model that self-play is held to, if promotion is gated.
    pub promoted: Option<ModelVersion>,
    /// The finished iterations.
    pub iterations: u64,
    /// The wall time spent, over all starts.
    pub seconds: f64,
    /// The share of the latest budget that is spent.
    pub progress: f64,
    /// The model that was kept at the end of each iteration and budget.
    pub kept_models: Vec<ModelVersion>,
}
