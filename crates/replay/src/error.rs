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
