//! A network that is written in Python, as a back end of the inference server.

use std::sync::Arc;

use anyhow::Result;
use encoding::Spec;
use evaluator::{Batch, Engine, EngineConfig, Evaluator, EvaluatorError, Loader, Model};
use pyo3::prelude::*;
use pyo3::types::PyBytes;

use crate::arrays::bytes_of;
use crate::callbacks::call_python;

/// The package's wrapper of the user's network. It takes rows of features. It gives each row's whole policy and its
/// values, as the bytes of floats whose number it has checked.
#[derive(Clone)]
struct PythonNetwork {
    callable: Arc<Py<PyAny>>,
    spec: Spec,
}

/// An engine in which each search thread calls the network itself.
pub(crate) fn engine(callable: Py<PyAny>, spec: Spec, config: EngineConfig) -> Result<Arc<Engine>> {
    let network = PythonNetwork { callable: Arc::new(callable), spec };
    Ok(Arc::new(Engine::new(network, Model::default(), config)?))
}

impl PythonNetwork {
    fn policies_and_values(&self, py: Python, batch: &Batch) -> PyResult<[Vec<f32>; 2]> {
        let answer = self.callable.bind(py).call1((bytes_of(py, batch.features()),))?;
        let (policies, values): (Bound<PyBytes>, Bound<PyBytes>) = answer.extract()?;
        Ok([policies, values].map(|bytes| bytemuck::pod_collect_to_vec(bytes.as_bytes())))
    }

    /// Gives each legal move the sum of the logits at its indices.
    fn fill_outputs(&self, batch: &mut Batch, policies: &[f32], values: &[f32]) -> Result<(), EvaluatorError> {
        let mut logits: Vec<f32> = Vec::with_capacity(batch.move_count());
        for (row, policy) in policies.chunks(self.spec.policy_size()).enumerate() {
            for indices in batch.indices_of(row).chunks(self.spec.indices_per_move) {
                logits.push(indices.iter().map(|index| policy[index.index()]).sum());
            }
        }
        if let Some(logit) = logits.iter().find(|logit| !logit.is_finite()) {
            return Err(EvaluatorError::Failed(format!("the network gives a legal move the logit {logit}")));
        }
        let outputs = batch.outputs_mut();
        outputs.0.copy_from_slice(&logits);
        outputs.1.copy_from_slice(values);
        Ok(())
    }
}

impl Loader for PythonNetwork {
    fn load(&self, _: &Model) -> Result<Box<dyn Evaluator>, EvaluatorError> {
        Ok(Box::new(self.clone()))
    }
}

impl Evaluator for PythonNetwork {
    fn evaluate(&mut self, batches: &mut [Batch]) -> Result<(), EvaluatorError> {
        for batch in batches {
            let answer = call_python("the network", |py| self.policies_and_values(py, batch));
            let [policies, values] = answer.map_err(EvaluatorError::Failed)?;
            self.fill_outputs(batch, &policies, &values)?;
        }
        Ok(())
    }

    /// The weights are the user's own business.
    fn update(&mut self, _: &Model) -> Result<(), EvaluatorError> {
        Ok(())
    }
}
