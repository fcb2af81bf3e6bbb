//! Self-play with a network that is written in Python.

use std::sync::Arc;
use std::time::Instant;

use anyhow::{Result, bail};
use crossbeam::channel::{Receiver, RecvTimeoutError};
use encoding::Encoder;
use evaluator::Engine;
use game_rules::Game;
use games::Registration;
use network::Device;
use pipeline::{CancelToken, Layer};
use pyo3::prelude::*;
use replay::{GameRecord, Shard, ShardId, Window};
use selfplay::{Job, SelfPlay};
use serde_json::{Value, json};

use crate::python_network::PythonNetwork;
use crate::samples::Samples;
use crate::settings::config_for_python_network;
use crate::waiting::{Listener, POLL_INTERVAL};

/// One thread searches while the network evaluates the other's batch.
const USUAL_THREADS: usize = 2;

/// Self-play whose game's type is hidden.
trait AnyActors: Send + Sync {
    fn play(&mut self, games: usize, cancel: &CancelToken) -> Result<Value>;
    fn samples(&self) -> Samples;
    fn stop(&mut self);
}

/// Between two calls of `play`, the search threads wait with their games in flight, and the network is not called.
struct GameActors<G: Game> {
    job: Job<G>,
    engine: Arc<Engine>,
    /// There are no threads before the first call, or after a failure.
    threads: Option<(SelfPlay, Receiver<GameRecord<G>>)>,
    window: Window<G>,
}

impl<G: Game> GameActors<G> {
    /// Lets the threads play until `wanted` games have ended, and gives all that have by the time that they pause.
    fn collect_games(&mut self, wanted: usize, cancel: &CancelToken) -> Result<Vec<GameRecord<G>>> {
        let (play, ended) = self.threads.take().unwrap_or_else(|| self.start_threads());
        play.resume();
        let mut games = Vec::new();
        while games.len() < wanted && !cancel.is_cancelled() {
            match ended.recv_timeout(POLL_INTERVAL) {
                Ok(game) => games.push(game),
                Err(RecvTimeoutError::Timeout) => {}
                Err(RecvTimeoutError::Disconnected) => {
                    play.finish()?;
                    bail!("self-play has ended");
                }
            }
        }
        play.pause_and_wait();
        games.extend(ended.try_iter());
        self.threads = Some((play, ended));
        Ok(games)
    }

    fn start_threads(&mut self) -> (SelfPlay, Receiver<GameRecord<G>>) {
        let started = SelfPlay::start(self.job.clone(), self.engine.clone());
        // Threads that are started later must not play the same games.
        self.job.seed = self.job.seed.wrapping_add(1 << 32);
        started
    }
}

impl<G: Game> AnyActors for GameActors<G> {
    fn play(&mut self, games: usize, cancel: &CancelToken) -> Result<Value> {
        let began = Instant::now();
        let evaluations_before = self.engine.usage().evaluations;
        let shard = Shard::new(self.collect_games(games, cancel)?);
        self.window.add(ShardId::default(), &shard)?;
        Ok(json!({
            "games": shard.games.len(),
            "samples": shard.games.iter().map(GameRecord::samples).sum::<usize>(),
            "evaluations": self.engine.usage().evaluations - evaluations_before,
            "seconds": began.elapsed().as_secs_f64(),
        }))
    }

    fn samples(&self) -> Samples {
        Samples::new(self.job.encoder.clone(), self.window.clone())
    }

    fn stop(&mut self) {
        self.threads = None;
    }
}

#[pyclass]
pub(crate) struct Actors {
    actors: Box<dyn AnyActors>,
    network: Arc<PythonNetwork>,
}

impl Actors {
    pub fn new<G: Game>(
        game: &Registration<G>,
        encoder: Arc<dyn Encoder<G>>,
        network: Py<PyAny>,
        changes: &[Layer],
    ) -> Result<Self> {
        let config = config_for_python_network(game, &encoder, changes)?;
        let (network, engine) = PythonNetwork::with_engine(network, encoder.spec(), config.engine_config(Device::Cpu))?;
        let threads = if config.threads == 0 { USUAL_THREADS } else { config.threads };
        let job = config.job(encoder, engine.config(), threads);
        let actors = GameActors { job, engine, threads: None, window: Window::new(config.window, 0) };
        Ok(Self { actors: Box::new(actors), network })
    }
}

impl Drop for Actors {
    /// A thread may need the interpreter's lock before it can end.
    fn drop(&mut self) {
        Python::try_attach(|py| py.detach(|| self.actors.stop()));
    }
}

#[pymethods]
impl Actors {
    fn play(&mut self, py: Python, games: usize) -> PyResult<String> {
        let listener = Listener { py, on_event: None, networks: vec![&self.network] };
        let totals = listener.run(|caller| self.actors.play(games, &caller.cancel))?;
        Ok(totals.to_string())
    }

    fn samples(&self) -> Samples {
        self.actors.samples()
    }
}
