//! A worker's rates over its last few reports.

use std::collections::VecDeque;
use std::sync::Arc;
use std::time::{Duration, Instant};

use evaluator::Engine;
use replay::WorkerReport;

use crate::Counts;
use crate::play::Shared;

const STRETCH: Duration = Duration::from_secs(30);

#[derive(Clone, Copy)]
struct Reading {
    when: Instant,
    counts: Counts,
    evaluations: u64,
    paused: Duration,
}

pub(crate) struct Rates {
    play: Arc<Shared>,
    engine: Arc<Engine>,
    readings: VecDeque<Reading>,
}

impl Rates {
    pub fn new(play: Arc<Shared>, engine: Arc<Engine>) -> Self {
        Self { play, engine, readings: VecDeque::new() }
    }

    pub fn read_into(&mut self, report: &mut WorkerReport) {
        let (counts, evaluations) = (self.play.counts(), self.engine.usage().evaluations);
        let now = Reading { when: Instant::now(), counts, evaluations, paused: self.play.gate.paused() };
        while self.readings.get(1).is_some_and(|reading| reading.when.elapsed() >= STRETCH) {
            self.readings.pop_front();
        }
        self.readings.push_back(now);
        let then = self.readings[0];
        let (seconds, paused) =
            ((now.when - then.when).as_secs_f64().max(1e-6), (now.paused - then.paused).as_secs_f64());
        let searches = now.counts.searches - then.counts.searches;
        report.games_per_minute = 60.0 * (now.counts.games - then.counts.games) as f64 / seconds;
        report.evaluations_per_second = (now.evaluations - then.evaluations) as f64 / seconds;
        report.seconds_per_sample = (searches > 0 && seconds > paused).then(|| (seconds - paused) / searches as f64);
        report.waiting = (paused / seconds).min(1.0);
    }
}
