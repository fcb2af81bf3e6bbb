//! Starts, pauses and stops the search threads.

use std::sync::Arc;
use std::thread::JoinHandle;

use crossbeam::channel::{Receiver, unbounded};
use evaluator::{Engine, EvaluatorError};
use game_rules::Game;
use replay::GameRecord;

use crate::game_channel::GameSender;
use crate::play_state::PlayState;
use crate::reanalysis::ReanalysisQueue;
use crate::search_thread::SearchThread;
use crate::{Counts, Job, SelfPlayError};

/// A handle on the search threads that play a job's games. Dropping it stops them.
pub struct SelfPlay {
    pub(crate) state: Arc<PlayState>,
    /// The thread that owns the search threads. It is `None` once it has been joined.
    supervisor: Option<JoinHandle<Result<(), SelfPlayError>>>,
}

impl SelfPlay {
    /// Starts the threads. Games arrive as they end, and the channel closes when all are played or a thread fails.
    /// A job that fails [`Job::check`] plays none, and [`finish`](Self::finish) returns that error.
    pub fn start<G: Game>(job: Job<G>, engine: Arc<Engine>) -> (Self, Receiver<GameRecord<G>>) {
        let (sender, receiver) = unbounded();
        let play = Self::start_with_sender(job, engine, GameSender::new(sender), ReanalysisQueue::new());
        (play, receiver)
    }

    pub(crate) fn start_with_sender<G: Game>(
        mut job: Job<G>,
        engine: Arc<Engine>,
        sender: GameSender<G>,
        stored_games: ReanalysisQueue<G>,
    ) -> Self {
        // Learning without search needs each position's values, although the policy alone chooses the move.
        job.search.always_value = true;

        let state = Arc::new(PlayState::default());
        let threads_state = state.clone();
        let supervisor =
            std::thread::spawn(move || run_search_threads(&job, &engine, &threads_state, &sender, &stored_games));
        Self { state, supervisor: Some(supervisor) }
    }

    /// Makes every thread wait after its current batch. No game is lost.
    pub fn pause(&self) {
        self.state.signal.pause();
    }

    /// Pauses, and returns once every thread is waiting.
    pub fn pause_and_wait(&self) {
        self.pause();
        self.state.signal.wait_until_idle();
    }

    /// Ends a pause.
    pub fn resume(&self) {
        self.state.signal.resume();
    }

    /// What it has done so far.
    pub fn counts(&self) -> Counts {
        self.state.counts()
    }

    /// Stops the threads and drops the games in flight. If an error had ended the threads, it returns that error.
    pub fn finish(mut self) -> Result<(), SelfPlayError> {
        self.stop()
    }

    fn stop(&mut self) -> Result<(), SelfPlayError> {
        self.state.signal.stop();
        let Some(supervisor) = self.supervisor.take() else { return Ok(()) };
        supervisor.join().unwrap_or_else(|_| Err(SelfPlayError::Thread("it panicked".to_owned())))
    }
}

impl Drop for SelfPlay {
    fn drop(&mut self) {
        self.stop().ok();
    }
}

/// Runs the search threads until all have ended. One that fails stops the others.
fn run_search_threads<G: Game>(
    job: &Job<G>,
    engine: &Engine,
    state: &PlayState,
    sender: &GameSender<G>,
    stored_games: &ReanalysisQueue<G>,
) -> Result<(), SelfPlayError> {
    job.check()?;
    let pool = rayon::ThreadPoolBuilder::new()
        .num_threads(job.threads.max(1))
        .thread_name(|index| format!("search-{index}"))
        .build()
        .map_err(|error| SelfPlayError::Thread(error.to_string()))?;

    let results = pool.broadcast(|_| {
        let thread = SearchThread { job, state, sender, stored_games };
        let result = state.signal.run_as_busy(|| EvaluatorError::catching(|| thread.run(engine)));
        if result.is_err() {
            state.signal.stop();
        }
        result
    });
    for result in results {
        result?;
    }
    Ok(())
}
