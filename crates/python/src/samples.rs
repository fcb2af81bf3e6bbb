//! A replay buffer that Python draws batches from.

use std::sync::Arc;

use anyhow::Result;
use encoding::Encoder;
use game_rules::{Game, Random, seeded};
use games::Registration;
use network::Device;
use pipeline::runs::read_games;
use pipeline::{Config, Layer};
use pyo3::prelude::*;
use pyo3::types::PyDict;
use replay::{RunStore, Shard, Split, Window};
use trainer::{Examples, Sampler};

use crate::arrays::example_arrays;
use crate::errors::wrong_argument;
use crate::waiting::{Caller, run_briefly};

const MAX_BATCH_SIZE: usize = 65_536;

/// A window whose game's type is hidden.
trait AnyWindow: Send + Sync {
    fn draw(&self, rows: usize, random: &mut Random) -> Examples;
}

impl<G: Game> AnyWindow for Sampler<G> {
    fn draw(&self, rows: usize, random: &mut Random) -> Examples {
        Sampler::draw(self, Split::Training, rows, random)
    }
}

/// The samples that a window had at one moment.
#[pyclass(frozen)]
pub(crate) struct Samples {
    window: Box<dyn AnyWindow>,
    #[pyo3(get)]
    count: u64,
}

impl Samples {
    pub fn new<G: Game>(encoder: Arc<dyn Encoder<G>>, window: Window<G>) -> Self {
        Self { count: window.len(Split::Training), window: Box::new(Sampler::new(encoder, window)) }
    }

    /// The newest `most` samples that a run has stored, with value targets as the run makes them.
    pub fn of_run<G: Game>(
        game: &Registration<G>,
        encoder: Arc<dyn Encoder<G>>,
        store: &RunStore,
        most: u64,
        caller: &Caller,
    ) -> Result<Self> {
        // A run that has only imported games has no settings yet.
        let stored = Layer::newest(store)?.map(|(_, layer)| layer);
        let mut config = Config::resolve(game, stored.as_slice(), Device::Cpu)?.window;
        config.share = 1.0;
        config.most = most;
        config.held_out = 0.0;

        let mut window = Window::new(config, 0);
        for id in store.all_shards()?.into_iter().take_while(|_| !caller.cancel.is_cancelled()) {
            let warn = |warning| caller.warn(warning);
            let games = read_games::<G, _>(store, id, &warn, |(_, game)| Ok(game))?;
            for game in &games {
                encoder.check(&game.start).map_err(wrong_argument)?;
            }
            window.add(id, &Shard::new(games))?;
        }
        Ok(Self::new(encoder, window))
    }
}

#[pymethods]
impl Samples {
    /// Draws a batch, which follows from the seed and its number.
    fn draw<'py>(&self, py: Python<'py>, rows: i64, seed: u64, number: u64) -> PyResult<Bound<'py, PyDict>> {
        let examples = run_briefly(py, || {
            if !(1..=MAX_BATCH_SIZE as i64).contains(&rows) {
                return Err(wrong_argument(format!("batch_size is {rows}, but must be from 1 to {MAX_BATCH_SIZE}")));
            }
            if self.count == 0 {
                return Err(wrong_argument("there are no samples yet"));
            }
            Ok(self.window.draw(rows as usize, &mut seeded(&[seed, number])))
        })?;
        example_arrays(py, &examples)
    }
}
