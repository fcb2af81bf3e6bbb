//! A network that is written in Python, as a back end of the inference server.
//!
//! Search threads send their batches to the Python thread that waits for them, and that thread calls the network. So the
//! network has that thread's switches, such as `torch.no_grad`, and stays on one core while the search goes on beside it.

use std::sync::Arc;

use anyhow::Result;
use crossbeam::channel::{Receiver, Sender, bounded, unbounded};
use encoding::Spec;
use evaluator::{Batch, Engine, EngineConfig, Evaluator, EvaluatorError, Loader, Model};
use pyo3::prelude::*;
use pyo3::types::PyBytes;

use crate::arrays::bytes_of;
use crate::callbacks::call_python;

/// Each row's whole policy, and each row's values.
type Outputs = [Vec<f32>; 2];

pub(crate) struct Request {
    features: Vec<i8>,
    reply: Sender<Result<Outputs, String>>,
}

/// The Python thread's end of a network.
pub(crate) struct PythonNetwork {
    /// The package's wrapper of the user's network. It takes rows of features, and gives the outputs as the bytes of
    /// floats whose number it has checked.
    callable: Py<PyAny>,
    pub requests: Receiver<Request>,
}

impl PythonNetwork {
    /// The network, and an engine whose batches wait until a Python thread [answers](Self::answer) them.
    pub fn with_engine(callable: Py<PyAny>, spec: Spec, config: EngineConfig) -> Result<(Arc<Self>, Arc<Engine>)> {
        let (sender, requests) = unbounded();
        let engine = Engine::new(Client { requests: sender, spec }, Model::default(), config)?;
        Ok((Arc::new(Self { callable, requests }), Arc::new(engine)))
    }

    pub fn answer(&self, request: Request) {
        let outputs = call_python("the network", |py| {
            let answer = self.callable.bind(py).call1((bytes_of(py, &request.features),))?;
            let (policies, values): (Bound<PyBytes>, Bound<PyBytes>) = answer.extract()?;
            Ok([policies, values].map(|bytes| bytemuck::pod_collect_to_vec(bytes.as_bytes())))
        });
        request.reply.send(outputs).ok();
    }
}

/// A search thread's end of a network.
#[derive(Clone)]
struct Client {
    requests: Sender<Request>,
    spec: Spec,
}

impl Client {
    fn ask(&self, batch: &Batch) -> Result<Outputs, String> {
        let (reply, answer) = bounded(1);
        // If this fails, the request is dropped, and so no answer comes.
        self.requests.send(Request { features: batch.features().to_vec(), reply }).ok();
        answer.recv().map_err(|_| "the network has gone".to_owned())?
    }

    /// Gives each legal move the sum of the logits at its indices.
    fn fill_outputs(&self, batch: &mut Batch, [policies, values]: Outputs) -> Result<(), String> {
        let mut logits: Vec<f32> = Vec::with_capacity(batch.move_count());
        for (row, policy) in policies.chunks(self.spec.policy_size()).enumerate() {
            for indices in batch.indices_of(row).chunks(self.spec.indices_per_move) {
                logits.push(indices.iter().map(|index| policy[index.index()]).sum());
            }
        }
        if let Some(logit) = logits.iter().find(|logit| !logit.is_finite()) {
            return Err(format!("the network gives a legal move the logit {logit}"));
        }
        let (logit_outputs, value_outputs) = batch.outputs_mut();
        logit_outputs.copy_from_slice(&logits);
        value_outputs.copy_from_slice(&values);
        Ok(())
    }
}

impl Loader for Client {
    fn load(&self, _: &Model) -> Result<Box<dyn Evaluator>, EvaluatorError> {
        Ok(Box::new(self.clone()))
    }
}

impl Evaluator for Client {
    fn evaluate(&mut self, batches: &mut [Batch]) -> Result<(), EvaluatorError> {
        for batch in batches {
            let outputs = self.ask(batch).map_err(EvaluatorError::Failed)?;
            self.fill_outputs(batch, outputs).map_err(EvaluatorError::Failed)?;
        }
        Ok(())
    }

    /// The weights are the user's own business.
    fn update(&mut self, _: &Model) -> Result<(), EvaluatorError> {
        Ok(())
    }
}
