//! A worker's rates over its last few reports.

use std::collections::VecDeque;
use std::sync::Arc;
use std::time::{Duration, Instant};

use evaluator::{Engine, Usage};
use replay::WorkerReport;

use crate::Counts;
use crate::play::Shared;

const STRETCH: Duration = Duration::from_secs(30);

#[derive(Clone, Copy)]
struct Reading {
    when: Instant,
    counts: Counts,
    usage: Usage,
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
        let (counts, usage) = (self.play.counts(), self.engine.usage());
        let now = Reading { when: Instant::now(), counts, usage, paused: self.play.gate.paused() };
        while self.readings.get(1).is_some_and(|reading| reading.when.elapsed() >= STRETCH) {
            self.readings.pop_front();
        }
        self.readings.push_back(now);
        let then = self.readings[0];
        let (seconds, paused) =
            ((now.when - then.when).as_secs_f64().max(1e-6), (now.paused - then.paused).as_secs_f64());
        let searches = now.counts.searches - then.counts.searches;
        report.games_per_minute = 60.0 * (now.counts.games - then.counts.games) as f64 / seconds;
        let (usage, config) = (now.usage.since(&then.usage), self.engine.config());
        let evaluators = if config.lanes > 0 { config.lanes } else { report.threads.max(1) };
        report.evaluations_per_second = usage.evaluations as f64 / seconds;
        report.batch_fill = usage.mean_batch() / config.batch_size as f64;
        report.busy = (usage.evaluating.as_secs_f64() / seconds / evaluators as f64).min(1.0);
        report.seconds_per_sample = (searches > 0 && seconds > paused).then(|| (seconds - paused) / searches as f64);
        report.waiting = (paused / seconds).min(1.0);
    }
}
