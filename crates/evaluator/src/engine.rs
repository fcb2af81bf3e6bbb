use std::sync::{Arc, PoisonError, RwLock};
use std::time::{Duration, Instant};

use encoding::game_rules::ModelVersion;

use crate::queue::Queue;
use crate::usage::Counters;
use crate::{Batch, Evaluator, EvaluatorError, Loader, Model, Port, Usage};

/// How an engine batches.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct EngineConfig {
    /// Threads that take batches from the queue. With two or more, one copies while another computes. With 0 there
    /// is no queue, and each search thread evaluates its own batches.
    pub lanes: usize,
    /// The most rows in one call of an evaluator. No batch that is submitted may have more.
    pub batch_size: usize,
    /// How long a lane waits for more batches once it has one.
    pub timeout: Duration,
    /// The positions that each port remembers the answers for, or 0 for no cache.
    pub cache: usize,
}

impl Default for EngineConfig {
    fn default() -> Self {
        Self { lanes: 0, batch_size: 256, timeout: Duration::from_micros(500), cache: 0 }
    }
}

pub(crate) struct Shared {
    loader: Box<dyn Loader>,
    model: RwLock<Model>,
    pub config: EngineConfig,
    pub counters: Counters,
}

impl Shared {
    pub fn model(&self) -> Model {
        self.model.read().unwrap_or_else(PoisonError::into_inner).clone()
    }
}

/// The evaluators of one model on one device, shared by any number of search threads.
pub struct Engine {
    pub(crate) shared: Arc<Shared>,
    pub(crate) queue: Option<Queue>,
}

impl Engine {
    /// Starts the lanes, if there are any, and waits until each has loaded the model.
    pub fn new(loader: impl Loader, model: Model, config: EngineConfig) -> Result<Self, EvaluatorError> {
        let shared =
            Arc::new(Shared { loader: Box::new(loader), model: model.into(), config, counters: Counters::default() });
        let queue = (shared.config.lanes > 0).then(|| Queue::start(&shared)).transpose()?;
        Ok(Self { shared, queue })
    }

    /// A way in for the calling thread.
    pub fn port(&self) -> Result<Port<'_>, EvaluatorError> {
        Port::new(self)
    }

    /// Makes every later batch use `model`.
    pub fn set_model(&self, model: Model) {
        *self.shared.model.write().unwrap_or_else(PoisonError::into_inner) = model;
    }

    /// Takes `model` if it is newer than the latest, unless its loader finds it damaged.
    pub fn offer_model(&self, model: Model) -> Result<(), EvaluatorError> {
        self.shared.loader.check(&model)?;
        let mut latest = self.shared.model.write().unwrap_or_else(PoisonError::into_inner);
        if model.version > latest.version {
            *latest = model;
        }
        Ok(())
    }

    /// The version of the latest model.
    pub fn version(&self) -> ModelVersion {
        self.shared.model().version
    }

    /// How it batches.
    pub fn config(&self) -> &EngineConfig {
        &self.shared.config
    }

    /// What it has done so far.
    pub fn usage(&self) -> Usage {
        self.shared.counters.read()
    }
}

/// An evaluator that follows its engine's model.
pub(crate) struct Runner {
    evaluator: Box<dyn Evaluator>,
    version: ModelVersion,
}

impl Runner {
    pub fn load(shared: &Shared) -> Result<Self, EvaluatorError> {
        let model = shared.model();
        Ok(Self { evaluator: EvaluatorError::catching(|| shared.loader.load(&model))?, version: model.version })
    }

    pub fn run(&mut self, shared: &Shared, batches: &mut [Batch]) -> Result<(), EvaluatorError> {
        let (model, began) = (shared.model(), Instant::now());
        let rows = batches.iter().map(Batch::len).sum();
        EvaluatorError::catching(|| {
            if model.version != self.version {
                self.evaluator.update(&model)?;
                self.version = model.version;
            }
            self.evaluator.evaluate(batches)
        })?;
        batches.iter_mut().for_each(|batch| batch.version = model.version);
        shared.counters.add_batch(rows, began.elapsed());
        Ok(())
    }
}
