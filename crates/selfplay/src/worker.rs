use std::sync::Arc;
use std::thread::JoinHandle;
use std::time::{Duration, Instant};

use crossbeam::channel::{Receiver, RecvTimeoutError, Sender, bounded};
use evaluator::{Engine, Model};
use game_rules::rand::RngExt;
use game_rules::{Game, seeded};
use replay::{GameRecord, Item, ReplayError, RunStore, Shard, ShardId};

use crate::gate::Signal;
use crate::{Job, SelfPlay, SelfPlayError};

/// The longest that a finished game waits to be stored.
const SHARD_AGE: Duration = Duration::from_secs(10);
/// How often the store is asked for a newer model.
const MODEL_POLL: Duration = Duration::from_secs(1);
/// A shard is at least this, and then grows as a sixteenth of all that the worker has written.
const FIRST_SHARD_SAMPLES: usize = 256;

/// Self-play that writes its games to a run, and follows the run's promoted model, or else its newest.
pub struct Worker {
    play: SelfPlay,
    courier: JoinHandle<Result<(), ReplayError>>,
    written: Receiver<()>,
}

impl Worker {
    /// Joins the run and starts to play. Its seed is the job's mixed with its number, so no two share a game.
    pub fn start<G: Game>(store: RunStore, mut job: Job<G>, engine: Arc<Engine>) -> Result<Self, SelfPlayError> {
        let worker = store.join()?;
        job.seed = seeded(&[job.seed, worker.0.into()]).random();
        let (wrote, written) = bounded(1);
        let mut courier = Courier {
            store,
            engine: engine.clone(),
            next: ShardId { worker, sequence: 0 },
            largest: job.config.shard_samples,
            games_per_iteration: job.games_per_iteration,
            stored: 0,
            wrote,
        };
        let (play, games) = SelfPlay::start(job, engine);
        let shared = play.shared.clone();
        let courier = std::thread::spawn(move || courier.run(&games).inspect_err(|_| shared.gate.set(Signal::Stop)));
        Ok(Self { play, courier, written })
    }

    /// Its search threads.
    pub fn play(&self) -> &SelfPlay {
        &self.play
    }

    /// Waits until a new shard is stored, or for `timeout`. It is false once the worker has ended, because its games
    /// are played or because it failed.
    pub fn wait(&self, timeout: Duration) -> bool {
        self.written.recv_timeout(timeout) != Err(RecvTimeoutError::Disconnected)
    }

    /// Stops, stores the games that have ended, and returns the error that ended it if one did.
    pub fn finish(self) -> Result<(), SelfPlayError> {
        let played = self.play.finish();
        self.courier.join().map_err(|_| SelfPlayError::Thread("the writer of shards panicked".to_owned()))??;
        played
    }
}

/// Carries games to the store and models from it, so that search threads never wait for I/O.
struct Courier {
    store: RunStore,
    engine: Arc<Engine>,
    next: ShardId,
    largest: usize,
    games_per_iteration: u64,
    stored: usize,
    wrote: Sender<()>,
}

impl Courier {
    fn run<G: Game>(&mut self, games: &Receiver<GameRecord<G>>) -> Result<(), ReplayError> {
        let (mut shard, mut samples, mut played) = (Shard { games: Vec::new() }, 0, 0_u64);
        let (mut flushed, mut polled) = (Instant::now(), Instant::now());
        loop {
            let received = games.recv_timeout(MODEL_POLL);
            let closed = matches!(received, Err(RecvTimeoutError::Disconnected));
            if let Ok(record) = received {
                // A game without samples still takes up room.
                samples += record.samples().max(1);
                shard.games.push(record);
                played += 1;
            }
            let full = samples >= (self.stored / 16).max(FIRST_SHARD_SAMPLES).min(self.largest);
            if samples > 0
                && (full || closed || played.is_multiple_of(self.games_per_iteration) || flushed.elapsed() > SHARD_AGE)
            {
                self.store.write(Item::Shard(self.next), shard.to_bytes()?)?;
                self.wrote.try_send(()).ok();
                shard.games.clear();
                self.next.sequence += 1;
                (self.stored, samples, flushed) = (self.stored + samples, 0, Instant::now());
            }
            if closed {
                return Ok(());
            }
            if polled.elapsed() > MODEL_POLL {
                self.fetch_model()?;
                polled = Instant::now();
            }
        }
    }

    fn fetch_model(&self) -> Result<(), ReplayError> {
        let Some(version) = self.store.status()?.map(|status| status.promoted.unwrap_or(status.model_version)) else {
            return Ok(());
        };
        // A model that is gone has been replaced, and the next poll finds its successor.
        if version > self.engine.version()
            && let Some(bytes) = self.store.read(Item::Model(version))?
            && version > self.engine.version()
        {
            self.engine.set_model(Model { version, bytes: bytes.into() });
        }
        Ok(())
    }
}
