//! Turns Tabula's errors into Python's exceptions.

use std::fmt::Display;

use game_rules::RulesError;
use games::{GameError, UnknownName};
use pipeline::PipelineError;
use pyo3::exceptions::{PyRuntimeError, PyValueError};
use pyo3::{PyErr, create_exception};

use crate::callbacks::take_exception;

create_exception!(tabula_rl, TabulaError, PyRuntimeError, "A file, a store or a computation has failed.");

/// An error that becomes a `ValueError`.
pub(crate) fn wrong_argument(message: impl Display) -> anyhow::Error {
    PipelineError::Usage(message.to_string()).into()
}

/// The user's own exception if that is the cause, a `ValueError` if the request was wrong, or else a `TabulaError`.
pub(crate) fn to_exception(error: impl Into<anyhow::Error>) -> PyErr {
    let error = error.into();
    let text = format!("{error:#}");
    if let Some(exception) = take_exception(&text) {
        return exception;
    }
    let is_usage = error.is::<RulesError>()
        || error.is::<UnknownName>()
        || error.downcast_ref().is_some_and(PipelineError::is_usage)
        || error.downcast_ref().is_some_and(GameError::is_usage);
    if is_usage { PyValueError::new_err(text) } else { TabulaError::new_err(text) }
}
