//! A worker waits for its run and a first model, plays, and follows the run's settings until it is ended.

use std::fmt::Display;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::{Duration, Instant};

use game_rules::Game;
use games::Registration;
use network::Device;
use replay::{Item, ReplayError, RunStore};
use selfplay::WorkerPool;

use super::settings::{OwnSettings, needs_restart};
use crate::actors;
use crate::cancel::CancelToken;
use crate::config::{Config, Layer, StoreConfig, choose_device};
use crate::error::{PipelineError, Result};
use crate::event::Event;
use crate::event_channel::{EventSender, run_with_events};
use crate::job_queue::{JobQueue, PeerWatch};
use crate::models::LoadedModel;
use crate::patience::with_patience;
use crate::runs::find_run;
use crate::stop_listener::StopListener;

/// How often a worker that plays looks whether it is to end.
const PLAYING_POLL_GAP: Duration = Duration::from_millis(100);
/// How often it looks for a run or a model that is not there yet.
const WAITING_POLL_GAP: Duration = Duration::from_millis(500);
/// How often it reports its progress, and looks for a changed configuration.
const REPORT_GAP: Duration = Duration::from_secs(10);

/// Plays games for the trainer of a run, which may be on another machine.
///
/// It takes its settings and models from the run, and plays until the run finishes or is stopped, its own time is up,
/// or it is cancelled.
pub struct WorkerLoop {
    address: PathBuf,
    settings: OwnSettings,
    minutes: Option<f64>,
    cancel: CancelToken,
    /// The number of the run's requests to stop that are not meant for this worker.
    stops_seen: Option<u32>,
    began: Instant,
    trainer: PeerWatch,
    /// The run, once it has been found.
    store: Option<RunStore>,
}

/// Why a stretch of play has ended.
#[derive(PartialEq)]
enum PlayEnd {
    Over,
    SettingsChanged,
}

impl WorkerLoop {
    /// A worker for the run at this folder or `s3://` address, which need not exist yet.
    pub fn new(run: impl AsRef<Path>) -> Self {
        Self {
            address: run.as_ref().to_owned(),
            settings: OwnSettings::default(),
            minutes: None,
            cancel: CancelToken::new(),
            stops_seen: None,
            began: Instant::now(),
            trainer: PeerWatch::of_trainer(None),
            store: None,
        }
    }

    /// Changes a setting that suits this machine, such as `threads` or `evaluation.batch_size`. One that would change
    /// the games is refused.
    pub fn set(self, path: &str, value: impl Display) -> Self {
        self.layers([Layer::from_text(path, &value.to_string())])
    }

    /// Changes several such settings.
    pub fn layers(mut self, layers: impl IntoIterator<Item = Layer>) -> Self {
        self.settings.layers.extend(layers);
        self
    }

    /// Plays on each of these devices, in place of the one that `device` names.
    pub fn devices(mut self, devices: &[Device]) -> Self {
        self.settings.devices = devices.to_vec();
        self
    }

    /// Ends this long after [`new`](Self::new).
    pub fn minutes(self, minutes: f64) -> Self {
        Self { minutes: Some(minutes), ..self }
    }

    /// Stores its games and ends when `token` is cancelled.
    pub fn cancel(self, token: CancelToken) -> Self {
        Self { cancel: token, ..self }
    }

    /// For a job that waited in a queue: the number of times that the run had been stopped when it was submitted. If
    /// the run has been stopped since, the worker ends at once.
    pub fn stops_seen(self, stops: u32) -> Self {
        Self { stops_seen: Some(stops), ..self }
    }

    /// Fails when the trainer is silent and `queue` has no job for one, where it would otherwise wait.
    pub fn job_queue(self, queue: Arc<dyn JobQueue>) -> Self {
        Self { trainer: PeerWatch::of_trainer(Some(queue)), ..self }
    }

    /// Waits until the run exists, and gives the name of its game, for a program that has several. There is none if
    /// the worker is cancelled first.
    pub fn wait_for_game(&mut self, mut on_event: impl FnMut(&Event)) -> Result<Option<String>> {
        let store = run_with_events(&self.cancel.clone(), &mut on_event, |events| self.wait_for_run(events))?;
        Ok(store.map(|store| store.game().to_owned()))
    }

    /// Plays until it is ended, and calls `on_event` on this thread meanwhile.
    pub fn run<G: Game>(mut self, game: &Registration<G>, mut on_event: impl FnMut(&Event)) -> Result<()> {
        run_with_events(&self.cancel.clone(), &mut on_event, |events| match self.wait_for_run(events)? {
            Some(store) => self.work_for(game, &store, events),
            None => Ok(()),
        })
    }

    fn wait_for_run(&mut self, events: &EventSender) -> Result<Option<RunStore>> {
        if self.store.is_some() {
            return Ok(self.store.clone());
        }
        // A wrong device is better found before a long wait.
        choose_device(&self.settings.layers, &|notice| events.notice(notice))?;
        self.store = find_run(&self.address, None)?;
        if let Some(store) = &self.store {
            if self.stops_seen.is_none() {
                self.stops_seen = Some(store.stops()?);
            }
            return Ok(Some(store.clone()));
        }

        // Every request to stop a run that is yet to be made is meant for this worker too.
        self.stops_seen = Some(0);
        events.notice(format!("There is no run at {} yet. Waiting for a trainer to make it.", self.address.display()));
        while self.store.is_none() {
            if self.is_over() {
                self.end_without_playing()?;
                break;
            }
            self.trainer.check(events, || Ok(false))?;
            std::thread::sleep(WAITING_POLL_GAP);
            self.store = find_run(&self.address, None)?;
        }
        Ok(self.store.clone())
    }

    fn work_for<G: Game>(&mut self, game: &Registration<G>, run: &RunStore, events: &EventSender) -> Result<()> {
        run.check_game(G::NAME).map_err(PipelineError::usage)?;
        let mut store =
            with_patience(run.clone(), StoreConfig::DEFAULT_PATIENCE_SECONDS, &self.cancel, events.warner());
        while let Some((revision, stored, model)) = self.wait_for_model(&store, events)? {
            let (config, devices) = self.settings.apply(game, stored)?;
            store = with_patience(run.clone(), config.store.patience_seconds, &self.cancel, events.warner());
            let assignments = actors::assign(game, &config, &model.encoder(game)?, &devices, &model.model, events)?;
            events.notice(format!("Playing {} for {}, from model {}.", G::NAME, store.address(), model.model.version));
            let mut pool = actors::start(&store, assignments, events)?;

            let played = self.play(game, &store, &config, revision, &mut pool, events);
            // The games that have ended are stored even after a failure.
            let finished = pool.finish();
            events.warn_of_each(pool.take_warnings());
            let play_end = played?;
            finished?;

            let devices = actors::device_reports(&pool);
            events.send(Event::WorkerEnded(devices.clone()));
            actors::check_devices(&devices)?;
            if play_end == PlayEnd::Over {
                break;
            }
            events.notice("The run's self-play settings have changed. Starting again with them.");
        }
        Ok(())
    }

    /// The run's newest configuration with its revision, and the model to play. There are none if the worker is ended
    /// before the trainer has stored them.
    fn wait_for_model(&mut self, store: &RunStore, events: &EventSender) -> Result<Option<(u32, Layer, LoadedModel)>> {
        let mut has_said_so = false;
        loop {
            if self.stop_listener(store).is_requested()? {
                events.notice("The run was stopped or finished before this worker could play.");
                return Ok(None);
            }
            if self.is_over() {
                self.end_without_playing()?;
                return Ok(None);
            }
            let stored = Layer::newest(store)?;
            let model = playing_model(store, events)?;
            if let (Some((revision, stored)), Some(model)) = (stored, model) {
                return Ok(Some((revision, stored, model)));
            }
            if !has_said_so {
                events.notice("Waiting for the trainer's first model.");
                has_said_so = true;
            }
            self.trainer.check(events, || Ok(store.live_trainer()?.is_some()))?;
            std::thread::sleep(WAITING_POLL_GAP);
        }
    }

    /// Looks after the pool while it plays under `config`, which is made from the run's `revision`.
    fn play<G: Game>(
        &mut self,
        game: &Registration<G>,
        store: &RunStore,
        config: &Config<G::Setup>,
        mut revision: u32,
        pool: &mut WorkerPool,
        events: &EventSender,
    ) -> Result<PlayEnd> {
        let patience = Duration::from_secs_f64(config.store.patience_seconds).max(2 * REPORT_GAP);
        let mut stop = self.stop_listener(store);
        let mut last_report = Instant::now();
        let mut is_paused = false;
        loop {
            let is_playing = pool.wait(PLAYING_POLL_GAP);
            if !is_playing || self.is_over() || stop.is_requested()? {
                return Ok(PlayEnd::Over);
            }
            events.warn_of_each(pool.take_warnings());
            self.trainer
                .check(events, || Ok(pool.trainer_silence() < REPORT_GAP || store.live_trainer()?.is_some()))?;

            let has_no_trainer = pool.trainer_silence() > patience;
            if has_no_trainer && !is_paused {
                pool.pause();
                events.notice("No trainer is at work. Pausing until one is.");
            } else if !has_no_trainer && is_paused {
                pool.resume();
                events.notice("A trainer is at work again.");
            }
            is_paused = has_no_trainer;

            if last_report.elapsed() < REPORT_GAP {
                continue;
            }
            last_report = Instant::now();
            if !is_paused {
                let seconds = self.began.elapsed().as_secs_f64();
                events.send(Event::WorkerProgress { seconds, devices: actors::device_reports(pool) });
            }
            while store.contains(Item::Config(revision + 1))? {
                revision += 1;
                let (newer, _) = self.settings.apply(game, Layer::stored(store, revision)?)?;
                if needs_restart(config, &newer) {
                    return Ok(PlayEnd::SettingsChanged);
                }
            }
        }
    }

    fn stop_listener(&self, store: &RunStore) -> StopListener {
        StopListener::new(store, self.stops_seen.unwrap_or(0), &self.cancel)
    }

    fn is_over(&self) -> bool {
        let is_late = self.minutes.is_some_and(|minutes| self.began.elapsed().as_secs_f64() >= 60.0 * minutes);
        is_late || self.cancel.is_cancelled()
    }

    /// To end before playing is a failure if the worker's time ran out, but not if it was cancelled.
    fn end_without_playing(&self) -> Result<()> {
        if self.cancel.is_cancelled() {
            return Ok(());
        }
        Err(PipelineError::NoModel(format!("no trainer published a model in {} in time", self.address.display())))
    }
}

/// The model that the run's status names. If the status or that model is damaged, it is the newest good one.
fn playing_model(store: &RunStore, events: &EventSender) -> Result<Option<LoadedModel>> {
    let warn = events.warner();
    let named = match store.status() {
        Ok(None) => return Ok(None),
        Ok(Some(status)) => LoadedModel::of_run(store, status.playing_model(), &warn)?,
        Err(ReplayError::Damaged(_)) => None,
        Err(error) => return Err(PipelineError::unreadable(store.address_of(Item::Status), error)),
    };
    match named {
        Some(model) => Ok(Some(model)),
        None => LoadedModel::newest(store, &warn),
    }
}
