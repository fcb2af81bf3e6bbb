//! How values and errors cross to JavaScript.

use anyhow::Result;
use serde::Serialize;
use wasm_bindgen::JsError;

/// JSON, or an exception with a message for people.
pub(crate) type Answer = Result<String, JsError>;

pub(crate) fn answer<T: Serialize>(work: impl FnOnce() -> Result<T>) -> Answer {
    Ok(serde_json::to_string(&work().map_err(exception)?)?)
}

pub(crate) fn exception(error: anyhow::Error) -> JsError {
    JsError::new(&format!("{error:#}"))
}
