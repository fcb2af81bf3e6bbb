use std::any::Any;

/// Why an evaluation did not happen.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum EvaluatorError {
    /// The model could not be loaded.
    #[error("cannot load the model: {0}")]
    Load(String),
    /// The evaluator failed or panicked.
    #[error("evaluation failed: {0}")]
    Failed(String),
    /// A batch was asked back that was never sent.
    #[error("no batch is out")]
    NothingOut,
}

impl EvaluatorError {
    /// Runs `work`, and turns a panic in it into an error, so that no thread is left waiting for its answer.
    pub fn catching<T>(work: impl FnOnce() -> Result<T, Self>) -> Result<T, Self> {
        let describe = |panic: Box<dyn Any + Send>| match panic.downcast::<String>() {
            Ok(text) => *text,
            Err(other) => other.downcast_ref::<&str>().copied().unwrap_or("a panic").to_owned(),
        };
        std::panic::catch_unwind(std::panic::AssertUnwindSafe(work))
            .unwrap_or_else(|panic| Err(Self::Failed(describe(panic))))
    }
}
