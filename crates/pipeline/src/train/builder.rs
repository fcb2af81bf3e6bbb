//! [`Training`], which gathers a program's wishes and then runs them.

use std::fmt::Display;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use game_rules::Game;
use games::Registration;
use network::{Device, Network};
use replay::RunStore;

use super::claimed_run::ClaimedRun;
use super::resolved_config::{Request, ResolvedConfig};
use super::session::Session;
use crate::actors::{check_devices, load_opponent};
use crate::cancel::CancelToken;
use crate::config::{Config, Layer, TorchNeed};
use crate::error::{PipelineError, Result};
use crate::event::{Event, Summary};
use crate::event_channel::{EventSender, run_with_events};
use crate::job_queue::JobQueue;
use crate::machine::Gpu;
use crate::runs::find_run;
use crate::stop_listener::StopListener;

/// Trains a game in a run, which is a folder or an `s3://` address.
///
/// A new run starts from the game's preset. A run that exists goes on from its last checkpoint, under its stored
/// settings. Either way, what [`set`](Self::set) changes comes on top, and is stored with the run.
#[must_use = "nothing is trained until `run` is called"]
pub struct Training<'a, G: Game> {
    game: &'a Registration<G>,
    address: PathBuf,
    /// The run, if the caller has opened it already.
    store: Option<RunStore>,
    request: Request,
    /// Where this process plays. With `None` that is the learner's device.
    actor_devices: Option<Vec<Device>>,
    cancel: CancelToken,
    stops_seen: Option<u32>,
    job_queue: Option<Arc<dyn JobQueue>>,
}

impl<'a, G: Game> Training<'a, G> {
    /// Training of `game` in the run at this folder or address.
    pub fn new(game: &'a Registration<G>, run: impl AsRef<Path>) -> Self {
        Self {
            game,
            address: run.as_ref().to_owned(),
            store: None,
            request: Request::default(),
            actor_devices: None,
            cancel: CancelToken::new(),
            stops_seen: None,
            job_queue: None,
        }
    }

    /// Hands over the run at that address, if the caller has opened it already, so that it is not looked up again.
    pub fn opened(self, store: Option<RunStore>) -> Self {
        Self { store, ..self }
    }

    /// Starts a new run from another of the game's presets.
    pub fn preset(mut self, name: &str) -> Self {
        self.request.preset = Some(name.to_owned());
        self
    }

    /// Lays a file of settings, from [`Layer::from_file`], over the preset of a new run.
    pub fn file(mut self, settings: Layer) -> Self {
        self.request.file = Some(settings);
        self
    }

    /// Starts a new run from a model file, another run, or the game's name for its built-in model. It is the setting
    /// [`from`](Config::from).
    pub fn start_from(self, model: impl AsRef<Path>) -> Self {
        self.layers([Layer::of("from", model.as_ref().to_string_lossy())])
    }

    /// Changes one setting, such as `search.simulations`. The value is written as in RON, but text needs no quotes.
    pub fn set(self, path: &str, value: impl Display) -> Self {
        self.layers([Layer::from_text(path, &value.to_string())])
    }

    /// Changes several settings.
    pub fn layers(mut self, layers: impl IntoIterator<Item = Layer>) -> Self {
        self.request.changes.extend(layers);
        self
    }

    /// Sets the budget in wall time. The final strength check comes after it.
    pub fn minutes(self, minutes: f64) -> Self {
        self.set("minutes", minutes)
    }

    /// Sets the budget in iterations, each of `games_per_iteration` games.
    pub fn iterations(self, iterations: u64) -> Self {
        self.set("iterations", iterations)
    }

    /// Computes on `auto`, `cpu` or `cuda:N`. The run does not store this.
    pub fn device(mut self, name: &str) -> Self {
        self.request.machine.push(Layer::of("device", name));
        self
    }

    /// Searches on so many threads. The run does not store this.
    pub fn threads(mut self, threads: usize) -> Self {
        self.request.machine.push(Layer::of("threads", threads));
        self
    }

    /// Plays on each of these devices, and learns on the first. With none, this process only learns, from the games
    /// of [`WorkerLoop`](crate::WorkerLoop)s.
    pub fn play_on(mut self, devices: &[Device]) -> Self {
        self.request.device = devices.first().copied();
        self.actor_devices = Some(devices.to_vec());
        self
    }

    /// Ends with a checkpoint when `token` is cancelled. That is no error.
    pub fn cancel(self, token: CancelToken) -> Self {
        Self { cancel: token, ..self }
    }

    /// For a job that waited in a queue: the number of times that the run had been stopped when it was submitted. If
    /// the run has been stopped since, training does not start.
    pub fn stops_seen(self, stops: u32) -> Self {
        Self { stops_seen: Some(stops), ..self }
    }

    /// Fails when no worker has played for `store.patience_seconds` and `queue` has no job for one.
    pub fn job_queue(self, queue: Arc<dyn JobQueue>) -> Self {
        Self { job_queue: Some(queue), ..self }
    }

    /// Checks the settings, and writes nothing. It gives the notices and warnings that training would begin with.
    pub fn check(&self) -> Result<Vec<Event>> {
        let store = self.find_run()?;
        Ok(self.resolve(store.as_ref())?.remarks)
    }

    /// The settings and the device that it would train with. It writes nothing, and answers alike in every build.
    pub fn config(&self) -> Result<(Config<G::Setup>, Device)> {
        let store = self.find_run()?;
        let resolved = ResolvedConfig::new(self.game, &self.address, store.as_ref(), &self.request)?;
        Ok((resolved.config, resolved.device))
    }

    /// What the training needs libtorch for, if anything.
    pub fn torch_need(&self) -> Result<Option<TorchNeed>> {
        let (config, device) = self.config()?;
        Ok(config.torch_need_to_train(device))
    }

    /// Trains until the budget is spent, the token is cancelled or the run is stopped. Meanwhile it calls `on_event`
    /// on this thread.
    pub fn run(self, mut on_event: impl FnMut(&Event)) -> Result<Summary> {
        run_with_events(&self.cancel, &mut on_event, |events| self.train(events))
    }

    /// The run, if it exists yet.
    fn find_run(&self) -> Result<Option<RunStore>> {
        let Some(store) = &self.store else { return find_run(&self.address, Some(G::NAME)) };
        store.check_game(G::NAME).map_err(PipelineError::usage)?;
        Ok(Some(store.clone()))
    }

    /// The run's configuration, if this build can train under it.
    fn resolve(&self, store: Option<&RunStore>) -> Result<ResolvedConfig<G::Setup>> {
        let resolved = ResolvedConfig::new(self.game, &self.address, store, &self.request)?;
        TorchNeed::check(resolved.config.torch_need_to_train(resolved.device))?;
        // An opponent that cannot be read is refused before the run is made. Any warning is given when play starts.
        load_opponent(self.game, &resolved.config, &drop)?;
        Ok(resolved)
    }

    fn train(&self, events: &EventSender) -> Result<Summary> {
        let store = self.find_run()?;
        let earlier_stops = store.as_ref().map_or(Ok(0), RunStore::stops)?;
        if self.stops_seen.is_some_and(|seen| seen < earlier_stops) {
            events.notice("The run has been stopped or has finished since this job was submitted.");
            return Ok(Summary::default());
        }

        let resolved = self.resolve(store.as_ref())?;
        let summary = match ClaimedRun::claim::<G>(&self.address, resolved, &self.cancel, events)? {
            Some(run) => self.train_within_memory(run, earlier_stops)?,
            None => None,
        };
        let Some(summary) = summary else {
            events.notice("Stopped while the run was being read, before any training or change of its settings.");
            return Ok(Summary::default());
        };
        events.send(Event::Ended(Box::new(summary.clone())));
        check_devices(&summary.devices)?;
        Ok(summary)
    }

    /// Fits the batches to the GPU's free memory, and halves one again whenever the memory runs out all the same.
    fn train_within_memory(&self, mut run: ClaimedRun<G::Setup>, earlier_stops: u32) -> Result<Option<Summary>> {
        let encoder = self.game.find_encoder(&run.config.encoder)?;
        let network = Network::new(encoder.spec(), run.config.network)?;
        if let Some(gpu) = Gpu::read(run.device) {
            for change in run.config.fit_batches(&network, gpu.memory_free) {
                run.events.notice(change);
            }
        }
        loop {
            let outcome = self.train_once(&run, earlier_stops);
            if run.device == Device::Cpu || !matches!(outcome, Err(PipelineError::OutOfMemory(_))) {
                return outcome;
            }
            // The estimate was too low, or another program has taken the memory.
            let Some(change) = run.config.halve_a_batch(&network) else { return outcome };
            run.events.notice(format!("The GPU ran out of memory. {change} Going on from the last checkpoint."));
        }
    }

    /// There is no summary if the token is cancelled while the run is being read.
    fn train_once(&self, run: &ClaimedRun<G::Setup>, earlier_stops: u32) -> Result<Option<Summary>> {
        let devices = self.actor_devices.clone().unwrap_or_else(|| vec![run.device]);
        let stop = StopListener::new(&run.store, earlier_stops, &run.cancel);
        let Some(mut session) = Session::start(self.game, run, &devices, stop)? else { return Ok(None) };
        let trained = session.train(self.job_queue.clone());
        session.close(trained).map(Some)
    }
}
