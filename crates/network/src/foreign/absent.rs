//! Stands in for `cuda.rs` in a build without CUDA's headers. No stream is ever made, so the rest is out of reach.

use evaluator::EvaluatorError;
use tch::Tensor;

pub(crate) enum Graph {}

impl Graph {
    pub fn replay(&mut self) -> Result<(), EvaluatorError> {
        match *self {}
    }
}

pub(super) enum Stream {}

impl Stream {
    pub fn enter(_gpu: usize) -> Result<Option<Self>, EvaluatorError> {
        Ok(None)
    }

    pub fn capture(&self, _work: impl Fn()) -> Result<Graph, EvaluatorError> {
        match *self {}
    }

    pub fn wait(&self) -> Result<(), EvaluatorError> {
        match *self {}
    }
}

pub(super) fn pinned(tensor: &Tensor) -> Result<Tensor, EvaluatorError> {
    Ok(tensor.copy())
}

pub(super) fn queue_copy(to: &mut Tensor, from: &Tensor) -> Result<(), EvaluatorError> {
    to.copy_(from);
    Ok(())
}
