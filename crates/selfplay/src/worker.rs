//! Self-play for a run: the search threads, and a thread that talks to the store.

use std::sync::Arc;
use std::thread::JoinHandle;
use std::time::Duration;

use crossbeam::channel::{Receiver, RecvTimeoutError, bounded};
use evaluator::Engine;
use game_rules::rand::RngExt;
use game_rules::{Game, seeded};
use replay::{ReplayError, RunStore, ShardWriter};

use crate::game_channel::game_channel;
use crate::reanalysis::ReanalysisQueue;
use crate::store_sync::StoreSync;
use crate::worker_status::SharedWorkerStatus;
use crate::{Job, SelfPlay, SelfPlayError};

/// Bounds on the number of finished games that may wait to be stored.
const MIN_QUEUED_GAMES: usize = 1024;
const MAX_QUEUED_GAMES: usize = 65_536;

/// Self-play that writes its games to a run. It plays with the run's promoted model, or else with its newest.
pub struct Worker {
    play: SelfPlay,
    store_thread: JoinHandle<Result<(), ReplayError>>,
    pub(crate) shard_stored: Receiver<()>,
    pub(crate) status: Arc<SharedWorkerStatus>,
}

impl Worker {
    /// Joins the run and starts to play. Its seed mixes the job's seed with its worker number, so that no two workers
    /// play the same game.
    pub fn start<G: Game>(store: RunStore, mut job: Job<G>, engine: Arc<Engine>) -> Result<Self, SelfPlayError> {
        job.check()?;
        let writer = ShardWriter::join(store.clone())?;
        job.seed = seeded(&[job.seed, writer.worker().0.into()]).random();

        // The queue has a game for each sample of a shard. So while the store is away, play stops once several shards'
        // worth of games are waiting.
        let capacity = job.config.shard_samples.clamp(MIN_QUEUED_GAMES, MAX_QUEUED_GAMES);
        let (game_sender, game_receiver) = game_channel(capacity, job.lockstep);
        let stored_games = ReanalysisQueue::new();
        let play = SelfPlay::start_with_sender(job.clone(), engine.clone(), game_sender, stored_games.clone());

        let (shard_sender, shard_stored) = bounded(1);
        let sync = StoreSync::new(store, writer, job, engine, play.state.clone(), shard_sender, stored_games);
        let status = sync.worker_status.clone();
        let play_state = play.state.clone();
        let store_thread = std::thread::spawn(move || {
            let result = sync.run(game_receiver);
            if result.is_err() {
                play_state.signal.stop();
            }
            result
        });
        Ok(Self { play, store_thread, shard_stored, status })
    }

    /// Its search threads.
    pub fn play(&self) -> &SelfPlay {
        &self.play
    }

    /// Waits until a new shard is stored, or for `timeout`. Returns false once the worker has ended, either because its
    /// games are all played or because it failed.
    pub fn wait(&self, timeout: Duration) -> bool {
        self.shard_stored.recv_timeout(timeout) != Err(RecvTimeoutError::Disconnected)
    }

    /// Stops, and stores the games that have ended. If an error had ended the worker, it returns that error.
    pub fn finish(self) -> Result<(), SelfPlayError> {
        let play_result = self.play.finish();
        let Ok(store_result) = self.store_thread.join() else {
            return Err(SelfPlayError::Thread("the writer of shards panicked".to_owned()));
        };
        store_result?;
        play_result
    }
}
