//! Writes a worker's games and reports to the run store, and reads new models from it. This runs on a thread of its
//! own, so that search threads never wait for I/O.

use std::fmt::Display;
use std::sync::Arc;
use std::time::{Duration, Instant};

use crossbeam::channel::{RecvTimeoutError, Sender};
use evaluator::{Engine, Model};
use game_rules::{Game, ModelVersion, seeded};
use replay::{Item, Process, ReplayError, RunStatus, RunStore, ShardWriter, WorkerReport};

use crate::Job;
use crate::game_channel::GameReceiver;
use crate::play_state::PlayState;
use crate::rates::RateMeter;
use crate::reanalysis::ReanalysisQueue;
use crate::shard_buffer::ShardBuffer;
use crate::worker_status::SharedWorkerStatus;

/// The longest that the loop waits for a game before it sees to its other duties.
const RECEIVE_TIMEOUT: Duration = Duration::from_millis(250);
/// However fast games end, the store is asked for a model no more often than this.
const MIN_POLL_INTERVAL: Duration = Duration::from_millis(250);
/// Reports are frequent at first, so that a new worker's rates soon show. The interval grows with the worker's age.
const FIRST_REPORT_INTERVAL: Duration = Duration::from_millis(500);
const MAX_REPORT_INTERVAL: Duration = Duration::from_secs(5);

pub(crate) struct StoreSync<G: Game> {
    pub worker_status: Arc<SharedWorkerStatus>,
    store: RunStore,
    writer: ShardWriter,
    job: Job<G>,
    engine: Arc<Engine>,
    play: Arc<PlayState>,
    buffer: ShardBuffer<G>,
    stored_games: ReanalysisQueue<G>,
    /// It is signalled after each shard, and closes when the worker ends.
    shard_stored: Sender<()>,
    rate_meter: RateMeter,
    /// The run's status as it was last read.
    run_status: Option<RunStatus>,
    last_poll: Instant,
    games_at_last_poll: u64,
    last_warning: String,
}

impl<G: Game> StoreSync<G> {
    pub fn new(
        store: RunStore,
        writer: ShardWriter,
        job: Job<G>,
        engine: Arc<Engine>,
        play: Arc<PlayState>,
        shard_stored: Sender<()>,
        stored_games: ReanalysisQueue<G>,
    ) -> Self {
        let mut report = WorkerReport::default();
        report.worker = writer.worker();
        report.process = Process::current();
        report.device = job.device.clone();
        report.threads = job.threads;

        let rate_meter = RateMeter::new(play.clone(), engine.clone());
        Self {
            worker_status: Arc::new(SharedWorkerStatus::new(report)),
            store,
            writer,
            job,
            engine,
            play,
            buffer: ShardBuffer::new(),
            stored_games,
            shard_stored,
            rate_meter,
            run_status: None,
            last_poll: Instant::now(),
            games_at_last_poll: 0,
            last_warning: String::new(),
        }
    }

    /// Runs until the search threads have ended and their games are stored, or until the store fails.
    pub fn run(mut self, games: GameReceiver<G>) -> Result<(), ReplayError> {
        let began = Instant::now();
        let mut report_due = began;
        loop {
            if Instant::now() >= report_due {
                let report = self.update_report();
                self.store.set_report(&report)?;
                let interval = (FIRST_REPORT_INTERVAL + began.elapsed()).min(MAX_REPORT_INTERVAL);
                report_due = Instant::now() + interval;
            }

            match games.receive(RECEIVE_TIMEOUT) {
                Ok(record) => {
                    self.buffer.push(record);
                    self.store_shard_if_due()?;
                    // In lockstep this must come after the pause that a shard causes, so that no move slips in between.
                    games.acknowledge();
                }
                Err(RecvTimeoutError::Timeout) => self.store_shard_if_due()?,
                Err(RecvTimeoutError::Disconnected) => {
                    self.store_shard()?;
                    self.update_report();
                    return self.writer.leave::<G>();
                }
            }

            if self.is_poll_due() {
                self.poll_for_model()?;
                self.last_poll = Instant::now();
                self.games_at_last_poll = self.buffer.games_seen();
            }
        }
    }

    fn store_shard_if_due(&mut self) -> Result<(), ReplayError> {
        if self.buffer.is_due(&self.job) {
            self.store_shard()?;
        }
        Ok(())
    }

    /// Stores the buffered games, if there are any.
    fn store_shard(&mut self) -> Result<(), ReplayError> {
        if self.buffer.is_empty() {
            return Ok(());
        }
        let games = self.buffer.len();
        self.buffer.write_to(&mut self.writer)?;
        let mut random = seeded(&[self.job.seed, self.buffer.games_seen()]);
        self.stored_games.top_up(games, &self.store, &self.job, &mut random)?;
        self.worker_status.lock().report.games = self.buffer.games_seen();
        if self.job.lockstep {
            self.play.signal.pause();
        }
        // If the channel is full, it already holds a signal that nobody has taken.
        self.shard_stored.try_send(()).ok();
        Ok(())
    }

    /// Brings the worker's report up to date, and returns a copy.
    fn update_report(&mut self) -> WorkerReport {
        let mut status = self.worker_status.lock();
        status.report.worker = self.writer.worker();
        status.report.model_version = self.engine.version();
        self.rate_meter.measure_into(&mut status.report);
        status.report.clone()
    }

    fn is_poll_due(&self) -> bool {
        let config = &self.job.config;
        let waited = self.last_poll.elapsed();
        let new_games = self.buffer.games_seen() - self.games_at_last_poll;
        let is_due_by_games = new_games >= config.model_poll_games && waited >= MIN_POLL_INTERVAL;
        is_due_by_games || waited.as_secs_f64() >= config.model_poll_seconds
    }

    /// Switches to the run's model if that is newer. If the status or the model is damaged, play goes on with the last
    /// good model.
    fn poll_for_model(&mut self) -> Result<(), ReplayError> {
        let run_status = match self.store.status() {
            Ok(run_status) => run_status,
            Err(fault) => return self.warn_if_damaged(Item::Status, fault),
        };
        if run_status != self.run_status {
            self.run_status = run_status;
            self.worker_status.lock().trainer_last_seen = Instant::now();
        }

        if let Some(version) = self.run_status.as_ref().map(RunStatus::playing_model)
            && version > self.engine.version()
        {
            self.load_model(version)?;
        }
        Ok(())
    }

    fn load_model(&mut self, version: ModelVersion) -> Result<(), ReplayError> {
        let item = Item::Model(version);
        let bytes = match self.store.read(item) {
            Ok(Some(bytes)) => bytes,
            // A model that is gone has been replaced, and the next poll finds its successor.
            Ok(None) => return Ok(()),
            Err(fault) => return self.warn_if_damaged(item, fault),
        };
        if let Err(fault) = self.engine.offer_model(Model::new(version, bytes.into())) {
            self.warn(item, fault);
        }
        Ok(())
    }

    /// Turns damage to an item into a warning. Any other fault stays an error.
    fn warn_if_damaged(&mut self, item: Item, fault: ReplayError) -> Result<(), ReplayError> {
        if !matches!(fault, ReplayError::Damaged(_)) {
            return Err(fault);
        }
        self.warn(item, fault);
        Ok(())
    }

    /// Every poll may meet the same fault, so a warning that repeats the last one is dropped.
    fn warn(&mut self, item: Item, fault: impl Display) {
        let warning = format!("passed over {}: {fault}", self.store.address_of(item));
        if warning != self.last_warning {
            self.worker_status.lock().warnings.push(warning.clone());
            self.last_warning = warning;
        }
    }
}
