//! Calls into the user's Python in the middle of Tabula's own work.
//!
//! An exception travels back through Tabula's errors as a message. It is kept here meanwhile, so that the caller gets
//! the exception itself, with its traceback.

use std::cell::Cell;
use std::sync::{Mutex, MutexGuard, PoisonError};

use pyo3::prelude::*;

/// Several threads may fail at once, and only one of their messages arrives. The others' exceptions are dropped once
/// there are this many newer ones.
const KEPT_EXCEPTIONS: usize = 16;

static EXCEPTIONS: Mutex<Vec<(String, PyErr)>> = Mutex::new(Vec::new());

thread_local! {
    static KEEPS_THREAD_STATE: Cell<bool> = const { Cell::new(false) };
}

fn exceptions() -> MutexGuard<'static, Vec<(String, PyErr)>> {
    EXCEPTIONS.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Runs `work` with the interpreter's lock. If it raises an exception, this gives a message that names `callee`.
pub(crate) fn call_python<T>(callee: &str, work: impl FnOnce(Python) -> PyResult<T>) -> Result<T, String> {
    let outcome = Python::attach(|py| {
        keep_thread_state(py);
        work(py).map_err(|exception| (format!("{callee} raised {exception}"), exception))
    });
    outcome.map_err(|(message, exception)| {
        let mut exceptions = exceptions();
        if exceptions.len() == KEPT_EXCEPTIONS {
            drop(exceptions.remove(0));
        }
        exceptions.push((message.clone(), exception));
        message
    })
}

/// The newest exception whose message is part of this error's text.
pub(crate) fn take_exception(error_text: &str) -> Option<PyErr> {
    let mut exceptions = exceptions();
    let index = exceptions.iter().rposition(|(message, _)| error_text.contains(message))?;
    Some(exceptions.remove(index).1)
}

/// Python makes a new state for a foreign thread whenever that takes the lock, which costs more than a move of a game.
/// This keeps the first state until the interpreter ends.
#[expect(unsafe_code, reason = "PyO3 has no safe way to keep a thread's state")]
fn keep_thread_state(_attached: Python) {
    if !KEEPS_THREAD_STATE.replace(true) {
        // SAFETY: The thread holds the lock, so this only adds one to the count of the users of its state.
        unsafe { pyo3::ffi::PyGILState_Ensure() };
    }
}
