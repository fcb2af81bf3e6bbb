//! Runs work without the interpreter's lock, so that other Python threads go on and Ctrl-C is heard.

use std::ffi::CString;
use std::time::Duration;

use anyhow::Result;
use crossbeam::channel::{Receiver, Select, Sender, TryRecvError, unbounded};
use evaluator::EvaluatorError;
use pipeline::CancelToken;
use pyo3::exceptions::PyRuntimeWarning;
use pyo3::prelude::*;
use serde_json::Value;

use crate::errors::to_exception;
use crate::python_network::PythonNetwork;

/// How often to check for Ctrl-C.
pub(crate) const POLL_INTERVAL: Duration = Duration::from_millis(50);
/// As much stack as a program's main thread has.
const STACK_BYTES: usize = 8 << 20;

enum Message {
    Event(Value),
    Warning(String),
}

/// Long work's link to the Python thread that waits for it.
pub(crate) struct Caller {
    /// It is cancelled by Ctrl-C, or when an event or a warning raises an exception.
    pub cancel: CancelToken,
    messages: Sender<Message>,
}

impl Caller {
    pub fn send(&self, event: Value) {
        self.messages.send(Message::Event(event)).ok();
    }

    pub fn warn(&self, warning: String) {
        self.messages.send(Message::Warning(warning)).ok();
    }
}

/// Runs work that ends soon, on this thread.
pub(crate) fn run_briefly<T: Send>(py: Python, work: impl FnOnce() -> Result<T> + Send) -> PyResult<T> {
    py.detach(|| without_panics(work)).map_err(to_exception)
}

/// Runs work that may last, and that needs nothing of the Python thread.
pub(crate) fn run_interruptibly<T: Send>(py: Python, work: impl FnOnce(&Caller) -> Result<T> + Send) -> PyResult<T> {
    Listener { py, on_event: None, networks: Vec::new() }.run(work)
}

/// What the Python thread does while it waits for long work.
pub(crate) struct Listener<'a, 'py> {
    pub py: Python<'py>,
    /// It is given each event as JSON.
    pub on_event: Option<&'a Bound<'py, PyAny>>,
    /// The networks whose batches it evaluates.
    pub networks: Vec<&'a PythonNetwork>,
}

impl Listener<'_, '_> {
    /// Runs work on a thread of its own. After an exception it cancels the work, waits for its end, and raises that
    /// exception.
    pub fn run<T: Send>(&self, work: impl FnOnce(&Caller) -> Result<T> + Send) -> PyResult<T> {
        let cancel = CancelToken::new();
        let (sender, messages) = unbounded();
        let caller = Caller { cancel: cancel.clone(), messages: sender };

        std::thread::scope(|scope| {
            let builder = std::thread::Builder::new().stack_size(STACK_BYTES);
            let thread = builder.spawn_scoped(scope, move || without_panics(|| work(&caller)))?;
            let listened = self.listen(&messages, &cancel);
            let outcome = self.py.detach(|| thread.join()).unwrap_or_else(|panic| std::panic::resume_unwind(panic));
            listened.and(outcome.map_err(to_exception))
        })
    }

    /// Returns once the work has ended. Work that has been cancelled may still need its networks.
    fn listen(&self, messages: &Receiver<Message>, cancel: &CancelToken) -> PyResult<()> {
        let mut sources = Select::new();
        sources.recv(messages);
        for network in &self.networks {
            sources.recv(&network.requests);
        }

        let mut listened = Ok(());
        loop {
            self.py.detach(|| sources.ready_timeout(POLL_INTERVAL)).ok();
            for network in &self.networks {
                if let Ok(request) = network.requests.try_recv() {
                    network.answer(request);
                }
            }
            match messages.try_recv() {
                Ok(message) => listened = listened.and_then(|()| deliver(self.py, message, self.on_event)),
                Err(TryRecvError::Empty) => {}
                Err(TryRecvError::Disconnected) => return listened,
            }
            listened = listened.and_then(|()| self.py.check_signals());
            if listened.is_err() {
                cancel.cancel();
            }
        }
    }
}

fn deliver(py: Python, message: Message, on_event: Option<&Bound<PyAny>>) -> PyResult<()> {
    match (message, on_event) {
        (Message::Event(event), Some(on_event)) => on_event.call1((event.to_string(),)).map(drop),
        (Message::Event(_), None) => Ok(()),
        // The level 2 is the line that called the package's own function.
        (Message::Warning(text), _) => PyErr::warn(py, &py.get_type::<PyRuntimeWarning>(), &CString::new(text)?, 2),
    }
}

/// A game that is written in Python unwinds when it raises an exception.
fn without_panics<T>(work: impl FnOnce() -> Result<T>) -> Result<T> {
    EvaluatorError::catching(|| Ok(work()))?
}
