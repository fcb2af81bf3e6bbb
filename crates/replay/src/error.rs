/// Why something could not be stored or read.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum ReplayError {
    /// The store failed.
    #[error("cannot {action} {what}: {cause}")]
    Store {
        /// What was tried.
        action: &'static str,
        /// The file or folder.
        what: String,
        /// What the store said.
        cause: String,
    },
    /// What is at an address cannot be used: it is no run, or one of another game or a later release.
    #[error("{address} {reason}")]
    Address {
        /// The address.
        address: String,
        /// What is there instead.
        reason: String,
    },
    /// A run has one trainer at a time.
    #[error("another trainer ({holder}) is at work on {address}; `tabula stop` ends it")]
    Held {
        /// The run.
        address: String,
        /// Its trainer.
        holder: String,
    },
    /// This trainer fell silent for so long that it was taken for dead.
    #[error("another trainer has taken over the run")]
    Superseded,
    /// The bytes are cut short or altered, or the games break the rules.
    #[error("it is damaged: {0}")]
    Damaged(String),
    /// The bytes come from a later release.
    #[error("it has format {0}, which needs a newer Tabula")]
    NewerFormat(u32),
}

pub(crate) fn damaged(cause: impl ToString) -> ReplayError {
    ReplayError::Damaged(cause.to_string())
}
