//! The errors of evaluation.

/// What the messages of libtorch and of CUDA's libraries contain when memory has run out, in lower case.
const OUT_OF_MEMORY_PHRASES: [&str; 7] = [
    // libtorch's allocator for a GPU, and CUDA's runtime and driver.
    "out of memory",
    "out_of_memory",
    // The status codes of cuBLAS and cuDNN.
    "alloc_failed",
    "allocation_failed",
    // libtorch's allocator for the CPU, and that of C++.
    "allocate memory",
    "not enough memory",
    "bad_alloc",
];

/// Why an evaluation did not happen.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum EvaluatorError {
    /// The model could not be loaded.
    #[error("cannot load the model: {0}")]
    Load(String),
    /// Memory ran out, on the device or on the host.
    #[error("{0}")]
    OutOfMemory(String),
    /// The evaluator failed in some other way.
    #[error("evaluation failed: {0}")]
    Failed(String),
    /// Something panicked, which is a fault in the program.
    #[error("internal error: {0}")]
    Panicked(String),
    /// A setting of the engine is out of its range, or the network does not fit the game.
    #[error("{0}")]
    Setting(String),
    /// A port was asked to receive a batch when none had been submitted.
    #[error("no batch is out")]
    NothingOut,
}

impl EvaluatorError {
    /// The error for a message of libtorch or CUDA, which tell their kinds of failure apart only in words.
    pub fn from_libtorch(message: String) -> Self {
        let lower_case = message.to_ascii_lowercase();
        let is_out_of_memory = OUT_OF_MEMORY_PHRASES.iter().any(|phrase| lower_case.contains(phrase));
        if is_out_of_memory { Self::OutOfMemory(message) } else { Self::Failed(message) }
    }
}
