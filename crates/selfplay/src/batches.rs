//! The batches of a group of games, and the ports that they go through. The opponent has its own, if a job has one.

use evaluator::{Engine, EvaluatorError, LeafBatch, Port};
use game_rules::Game;

use crate::Job;

/// A search thread's connections to the engines.
pub(crate) struct Ports {
    learner: Port,
    opponent: Option<Port>,
}

impl Ports {
    pub fn open<G: Game>(job: &Job<G>, engine: &Engine) -> Result<Self, EvaluatorError> {
        let opponent = job.opponent.as_ref().map(|opponent| opponent.engine.port()).transpose()?;
        Ok(Self { learner: engine.port()?, opponent })
    }
}

pub(crate) struct Batches<G: Game> {
    pub learner: LeafBatch<G>,
    pub opponent: Option<LeafBatch<G>>,
}

impl<G: Game> Batches<G> {
    /// The learner's batch has room for `batch_size` rows.
    pub fn new(job: &Job<G>, batch_size: usize) -> Self {
        let opponent = job.opponent.as_ref();
        Self {
            learner: LeafBatch::new(job.encoder.clone(), batch_size),
            opponent: opponent
                .map(|opponent| LeafBatch::new(opponent.encoder.clone(), opponent.engine.config().batch_size)),
        }
    }

    pub fn submit(&mut self, ports: &mut Ports) -> Result<(), EvaluatorError> {
        self.learner.submit(&mut ports.learner)?;
        if let Some((batch, port)) = self.opponent.as_mut().zip(ports.opponent.as_mut()) {
            batch.submit(port)?;
        }
        Ok(())
    }

    pub fn receive(&mut self, ports: &mut Ports) -> Result<(), EvaluatorError> {
        self.learner.receive(&mut ports.learner)?;
        if let Some((batch, port)) = self.opponent.as_mut().zip(ports.opponent.as_mut()) {
            batch.receive(port)?;
        }
        Ok(())
    }
}
