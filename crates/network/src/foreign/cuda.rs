//! Safe calls of `cuda.cpp`. Each function there returns null, or the message of the exception that it caught.

use std::ffi::{CStr, c_char, c_int, c_void};
use std::ptr::null_mut;
use std::sync::{PoisonError, RwLock};

use evaluator::EvaluatorError;
use tch::Tensor;
use torch_sys::C_tensor;

unsafe extern "C" {
    fn tabula_stream_enter(gpu: c_int, stream: *mut *mut c_void) -> *const c_char;
    fn tabula_stream_wait(stream: *mut c_void) -> *const c_char;
    fn tabula_stream_free(stream: *mut c_void) -> *const c_char;
    fn tabula_capture_begin(stream: *mut c_void, graph: *mut *mut c_void) -> *const c_char;
    fn tabula_capture_end(graph: *mut c_void) -> *const c_char;
    fn tabula_graph_replay(graph: *mut c_void) -> *const c_char;
    fn tabula_graph_free(graph: *mut c_void) -> *const c_char;
    fn tabula_pinned(tensor: *const C_tensor, pinned: *mut *mut C_tensor) -> *const c_char;
    fn tabula_queue_copy(to: *mut C_tensor, from: *const C_tensor) -> *const c_char;
}

/// Two threads that capture at once can fault the device, and libtorch's graphs share the state of its random
/// generator. So a capture has them all to itself, and replays share them.
static GRAPHS: RwLock<()> = RwLock::new(());

fn check(message: *const c_char) -> Result<(), EvaluatorError> {
    if message.is_null() {
        return Ok(());
    }
    // SAFETY: it points to a thread-local string, which lives until this thread's next call.
    Err(EvaluatorError::Failed(unsafe { CStr::from_ptr(message) }.to_string_lossy().into_owned()))
}

pub(crate) struct Graph(*mut c_void);

impl Graph {
    pub fn replay(&mut self) -> Result<(), EvaluatorError> {
        let _shared = GRAPHS.read().unwrap_or_else(PoisonError::into_inner);
        // SAFETY: the graph is alive, and its owner keeps the tensors that it was captured on.
        check(unsafe { tabula_graph_replay(self.0) })
    }
}

impl Drop for Graph {
    fn drop(&mut self) {
        let _alone = GRAPHS.write().unwrap_or_else(PoisonError::into_inner);
        // SAFETY: it came from `tabula_capture_begin`, and is freed once.
        unsafe { tabula_graph_free(self.0) };
    }
}

pub(super) struct Stream(*mut c_void);

impl Stream {
    /// Makes a stream of its own the calling thread's current one, until it is dropped.
    pub fn enter(gpu: usize) -> Result<Option<Self>, EvaluatorError> {
        let mut stream = null_mut();
        // SAFETY: it only writes the pointer.
        check(unsafe { tabula_stream_enter(gpu as c_int, &mut stream) })?;
        Ok(Some(Self(stream)))
    }

    pub fn capture(&self, work: impl Fn()) -> Result<Graph, EvaluatorError> {
        let alone = GRAPHS.write().unwrap_or_else(PoisonError::into_inner);
        // cuDNN and cuBLAS choose kernels and allocate on first use, which a capture must not see.
        work();
        self.wait()?;
        let mut graph = null_mut();
        // SAFETY: the stream is alive, and is this thread's current one because it cannot leave the thread.
        check(unsafe { tabula_capture_begin(self.0, &mut graph) })?;
        let recorded = EvaluatorError::catching(|| {
            work();
            Ok(())
        });
        // SAFETY: this thread began the capture.
        let ended = check(unsafe { tabula_capture_end(graph) });
        drop(alone);
        let graph = Graph(graph);
        recorded.and(ended).map(|()| graph)
    }

    pub fn wait(&self) -> Result<(), EvaluatorError> {
        // SAFETY: the stream is alive.
        check(unsafe { tabula_stream_wait(self.0) })
    }
}

impl Drop for Stream {
    fn drop(&mut self) {
        // SAFETY: it came from `tabula_stream_enter`, and is freed once.
        unsafe { tabula_stream_free(self.0) };
    }
}

/// A copy of a CPU tensor in pinned memory. tch's own way prints a warning each time.
pub(super) fn pinned(tensor: &Tensor) -> Result<Tensor, EvaluatorError> {
    let mut pinned = null_mut();
    // SAFETY: a `C_tensor` is an `at::Tensor`, and tch takes over the new one.
    unsafe { check(tabula_pinned(tensor.as_ptr(), &mut pinned)).map(|()| Tensor::from_ptr(pinned)) }
}

/// Copies without waiting.
pub(super) fn queue_copy(to: &mut Tensor, from: &Tensor) -> Result<(), EvaluatorError> {
    // SAFETY: both tensors are alive, and libtorch keeps pinned memory until its copies are done.
    check(unsafe { tabula_queue_copy(to.as_mut_ptr(), from.as_ptr()) })
}
