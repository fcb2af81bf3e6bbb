//! Self-play, in slices that alternate with the bare network, so that a machine whose speed drifts still gives a
//! true ratio.

use std::sync::Arc;
use std::time::{Duration, Instant};

use anyhow::Result;
use crossbeam::channel::{Receiver, TryRecvError};
use evaluator::{Simulated, Usage};
use game_rules::Game;
use network::Device;
use replay::GameRecord;
use selfplay::{Counts, SelfPlay};

use super::Rig;
use super::bare::Bare;
use super::load::Loads;
use super::traced::{Sightings, Traced};
use crate::arguments::Suite;
use crate::row::Row;

const SLICE: Duration = Duration::from_millis(500);
/// The gap between looks at what the threads are doing.
const LOOK: Duration = Duration::from_millis(5);

/// Running self-play.
struct Playing<G: Game> {
    play: SelfPlay,
    games: Receiver<GameRecord<Traced<G>>>,
    in_flight: usize,
}

/// The running totals at one moment.
struct Reading {
    when: Instant,
    counts: Counts,
    usage: Usage,
    simulated_busy: Duration,
}

/// The sums over the timed slices.
#[derive(Default)]
struct Tally {
    seconds: f64,
    games: u64,
    /// The games that have had a row of their own.
    numbered: u64,
    searches: u64,
    simulations: u64,
    usage: Usage,
    simulated_busy: Duration,
    sightings: Sightings,
    bare_rates: Vec<f64>,
}

pub(super) fn measure<G: Game>(rig: &Rig<G>, emit: &mut dyn FnMut(Row)) -> Result<()> {
    let (case, threads) = (&rig.order.case, rig.config.threads);
    let seconds = Duration::from_secs_f64(case.seconds.unwrap_or(2.0));
    let simulated = case.simulated();
    let engine = rig.engine(rig.device, simulated.clone())?;
    let bare = (case.suite == Suite::Selfplay && simulated.is_none())
        .then(|| Bare::new(rig, (seconds / 40).min(SLICE)))
        .transpose()?;
    let start = |games, seed| {
        let mut job = rig.config.job::<Traced<G>>(Arc::new(Traced(rig.encoder.clone())), engine.config(), threads);
        (job.games, job.seed) = (games, seed);
        let in_flight = (threads * job.config.games_per_thread).min(games.map_or(usize::MAX, |games| games as usize));
        let (play, games) = SelfPlay::start(job, engine.clone());
        Playing { play, games, in_flight }
    };

    let read = |playing: &Playing<G>| Reading {
        when: Instant::now(),
        counts: playing.play.counts(),
        usage: engine.usage(),
        simulated_busy: simulated.as_ref().map(Simulated::busy).unwrap_or_default(),
    };
    // Only a CPU shares its speed with the bare network's slices; a queue would drain at each pause.
    let slice = match case.games {
        Some(_) => Duration::MAX,
        None if bare.is_some() && rig.device == Device::Cpu => SLICE.min(seconds),
        None => seconds,
    };

    let mut playing = start(None, 0);
    if !playing.warm_up((seconds / 2).min(10 * SLICE)) {
        return Ok(playing.play.finish()?);
    }
    for repeat in 0..rig.order.repeats {
        if case.games.is_some() {
            playing.play.finish()?;
            playing = start(case.games, repeat + 1);
        }
        let (mut tally, mut loads) =
            (Tally::default(), Loads::new(if simulated.is_some() { Device::Cpu } else { rig.device }));
        let mut over = false;
        while !over {
            let mut before = read(&playing);
            if case.games.is_some() {
                before.counts = Counts::default();
            } else {
                playing.games.try_iter().count();
            }
            loads.skip();
            over = playing.play_for(slice, &mut tally, &mut loads, rig.order.per_game.then_some(&mut *emit));
            let after = read(&playing);
            loads.read();
            if over && case.games.is_none_or(|games| after.counts.games < games) {
                return Ok(playing.play.finish()?);
            }
            tally.add(&before, &after);
            tally.bare_rates.extend(bare.as_ref().map(|bare| bare.rate(slice.min(seconds) / 2)).transpose()?);
            over |= tally.seconds >= seconds.as_secs_f64();
        }
        let mut row = rig.row();
        tally.fill(&mut row, threads, engine.config().lanes > 0);
        loads.fill(&mut row);
        row.set("games_in_flight_used", playing.in_flight)
            .set("bare_batch_size", bare.as_ref().map(|bare| bare.batch_size));
        row.set("simulated_busy_share", simulated.as_ref().map(|_| tally.simulated_busy.as_secs_f64() / tally.seconds));
        emit(row);
    }
    Ok(playing.play.finish()?)
}

impl<G: Game> Playing<G> {
    /// Plays until the games have turned over twice or for `longest`, and pauses. It is false if self-play has failed.
    fn warm_up(&self, longest: Duration) -> bool {
        let began = Instant::now();
        let cold = |counts: Counts| {
            counts.simulations == 0 || began.elapsed() < longest && counts.games < 2 * self.in_flight as u64
        };
        while cold(self.play.counts()) {
            if self.take_games(|_| {}) {
                return false;
            }
            std::thread::sleep(LOOK);
        }
        self.play.pause_and_wait();
        true
    }

    /// Plays for one slice while looking at the threads, and pauses. It says whether self-play has ended.
    fn play_for(
        &self,
        slice: Duration,
        tally: &mut Tally,
        loads: &mut Loads,
        mut emit_game: Option<&mut dyn FnMut(Row)>,
    ) -> bool {
        let (began, mut over) = (Instant::now(), false);
        self.play.resume();
        while !over && began.elapsed() < slice {
            std::thread::sleep(LOOK);
            tally.sightings.look();
            loads.poll();
            over = self.take_games(|plies| {
                if let Some(emit) = &mut emit_game {
                    tally.numbered += 1;
                    emit(game_row(tally.numbered, tally.seconds + began.elapsed().as_secs_f64(), plies));
                }
            });
        }
        self.play.pause_and_wait();
        over
    }

    /// Gives `ended` the length of each game that has ended, and says whether self-play has.
    fn take_games(&self, mut ended: impl FnMut(usize)) -> bool {
        loop {
            match self.games.try_recv() {
                Ok(record) => ended(record.plies.len()),
                Err(error) => return error == TryRecvError::Disconnected,
            }
        }
    }
}

fn game_row(number: u64, seconds: f64, plies: usize) -> Row {
    let mut row = Row::default();
    row.set("kind", "game").set("game_num", number).set("elapsed_sec", seconds).set("plies", plies);
    row.set("games_per_minute", 60.0 * number as f64 / seconds).clone()
}

impl Tally {
    fn add(&mut self, before: &Reading, after: &Reading) {
        self.seconds += (after.when - before.when).as_secs_f64();
        self.games += after.counts.games - before.counts.games;
        self.searches += after.counts.searches - before.counts.searches;
        self.simulations += after.counts.simulations - before.counts.simulations;
        self.usage = self.usage.plus(&after.usage.since(&before.usage));
        self.simulated_busy += after.simulated_busy.saturating_sub(before.simulated_busy);
    }

    /// With a queue the network runs on lanes, and what it costs a search thread is the wait.
    fn fill(&self, row: &mut Row, threads: usize, queued: bool) {
        let (seconds, usage) = (self.seconds, &self.usage);
        let rate = usage.evaluations as f64 / seconds;
        let bare =
            (!self.bare_rates.is_empty()).then(|| self.bare_rates.iter().sum::<f64>() / self.bare_rates.len() as f64);
        row.set("elapsed_sec", seconds)
            .set("game_num", self.games)
            .set("games_per_minute", 60.0 * self.games as f64 / seconds);
        row.set("seconds_per_game", seconds / self.games as f64)
            .set("samples_per_minute", 60.0 * self.searches as f64 / seconds);
        row.set("simulations_per_second", self.simulations as f64 / seconds).set("evaluations_per_second", rate);
        row.set("bare_evaluations_per_second", bare).set("share_of_bare", bare.map(|bare| rate / bare));
        row.set("mean_batch", usage.mean_batch()).set("cache_hit_share", usage.cache_hit_share());

        let share = |time: Duration| time.as_secs_f64() / seconds / threads as f64;
        let [rules, encoding] = self.sightings.shares(threads);
        let (waiting, network) = (share(usage.waiting), if queued { 0.0 } else { share(usage.evaluating) });
        row.set("rules_share", rules)
            .set("encoding_share", encoding)
            .set("waiting_share", waiting)
            .set("network_share", network);
        row.set("search_share", (1.0 - rules - encoding - waiting - network).max(0.0));
    }
}
