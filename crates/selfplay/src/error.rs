use evaluator::EvaluatorError;
use replay::ReplayError;

/// Why self-play ended early.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum SelfPlayError {
    /// An evaluator failed, or a search thread panicked.
    #[error(transparent)]
    Evaluator(#[from] EvaluatorError),
    /// The store failed.
    #[error(transparent)]
    Replay(#[from] ReplayError),
    /// A thread could not be started, or was lost.
    #[error("a self-play thread failed: {0}")]
    Thread(String),
}
