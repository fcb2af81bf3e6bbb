//! CUDA streams, graphs and pinned memory, which tch lacks.
//!
//! On a CPU, or in a build without CUDA's headers, the same calls copy at once and capture nothing.

use std::marker::PhantomData;

use evaluator::EvaluatorError;
use tch::kind::Element;
use tch::{Device, Tensor};

use super::cuda::{self, Graph};

/// The queue that all of the calling thread's work on a device goes to.
pub(crate) struct Stream {
    device: Device,
    cuda: Option<cuda::Stream>,
}

impl Stream {
    pub fn enter(device: Device) -> Result<Self, EvaluatorError> {
        let cuda = if let Device::Cuda(gpu) = device { cuda::Stream::enter(gpu)? } else { None };
        Ok(Self { device, cuda })
    }

    /// A buffer of `len` zeros on both sides.
    pub fn staging<T: Element>(&self, len: usize) -> Result<Staging<T>, EvaluatorError> {
        let mut host = Tensor::zeros([len as i64], (T::KIND, Device::Cpu));
        if self.cuda.is_some() {
            host = cuda::pinned(&host)?;
        }
        let device = Tensor::zeros([len as i64], (T::KIND, self.device));
        Ok(Staging { host, device, len, pinned: self.cuda.is_some(), element: PhantomData })
    }

    /// Records what `work` queues, if this stream can. `work` also runs for real, to warm up.
    pub fn capture(&self, work: impl Fn()) -> Result<Option<Graph>, EvaluatorError> {
        self.cuda.as_ref().map(|stream| stream.capture(work)).transpose()
    }

    /// Sleeps until all that was queued is done.
    pub fn wait(&self) -> Result<(), EvaluatorError> {
        self.cuda.as_ref().map_or(Ok(()), cuda::Stream::wait)
    }
}

/// A buffer in host memory and its twin on the device. Wait for the stream between a copy and the next use of
/// [`Staging::host`].
pub(crate) struct Staging<T> {
    host: Tensor,
    device: Tensor,
    len: usize,
    pinned: bool,
    element: PhantomData<T>,
}

impl<T: Element> Staging<T> {
    pub fn host(&mut self) -> &mut [T] {
        // SAFETY: `host` is a contiguous CPU tensor of `len` initialised `T`s, at least one, that nothing else
        // refers to, and the slice borrows `self` mutably. The only other writer is a copy, which is waited for.
        unsafe { std::slice::from_raw_parts_mut(self.host.data_ptr().cast(), self.len) }
    }

    pub fn on_device(&self, len: usize) -> Tensor {
        self.device.narrow(0, 0, len as i64)
    }

    pub fn upload(&mut self, len: usize) -> Result<(), EvaluatorError> {
        self.copy(self.on_device(len), &self.host.narrow(0, 0, len as i64))
    }

    pub fn download(&mut self, len: usize) -> Result<(), EvaluatorError> {
        self.copy(self.host.narrow(0, 0, len as i64), &self.on_device(len))
    }

    fn copy(&self, mut to: Tensor, from: &Tensor) -> Result<(), EvaluatorError> {
        if self.pinned {
            return cuda::queue_copy(&mut to, from);
        }
        to.copy_(from);
        Ok(())
    }
}
