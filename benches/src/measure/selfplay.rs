//! Self-play, in slices that alternate with the bare network, so that a machine whose speed drifts still gives a
//! true ratio.

use std::sync::Arc;
use std::time::{Duration, Instant};

use anyhow::Result;
use crossbeam::channel::{Receiver, TryRecvError};
use evaluator::{Engine, Simulated, Usage};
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

/// Running self-play and its engine.
struct Playing<G: Game> {
    play: SelfPlay,
    games: Receiver<GameRecord<Traced<G>>>,
    in_flight: usize,
}

/// The sums over the timed slices.
#[derive(Default)]
struct Tally {
    seconds: f64,
    games: u64,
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
    let simulated = case.simulated_rate.zip(case.simulated_latency_us);
    let simulated = simulated.map(|(rate, latency)| {
        Simulated::new(Duration::from_micros(latency), Duration::from_secs_f64(1.0 / rate as f64))
    });
    let engine = match &simulated {
        Some(device) => {
            Arc::new(Engine::new(device.clone(), Default::default(), rig.config.engine_config(rig.device))?)
        }
        None => rig.config.engine(rig.model.to_model()?, rig.device)?,
    };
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

    let mut playing = start(None, 0);
    let (began, longest) = (Instant::now(), (seconds / 2).min(10 * SLICE));
    // Games that began together end together at first, so warming lasts until they have had time to drift apart.
    while (began.elapsed() < longest && playing.play.counts().games < 2 * playing.in_flight as u64)
        || playing.play.counts().simulations == 0
    {
        if playing.games.try_iter().count() == 0
            && playing.games.try_recv().is_err_and(|error| error == TryRecvError::Disconnected)
        {
            return Ok(playing.play.finish()?);
        }
        std::thread::sleep(LOOK);
    }
    playing.play.pause();

    for repeat in 0..rig.order.repeats {
        if case.games.is_some() {
            playing.play.finish()?;
            playing = start(case.games, repeat + 1);
        }
        let (mut tally, mut loads) =
            (Tally::default(), Loads::new(if simulated.is_some() { Device::Cpu } else { rig.device }));
        let (mut over, mut numbered) = (false, 0_u64);
        while !over {
            let reading = || {
                (
                    Instant::now(),
                    playing.play.counts(),
                    engine.usage(),
                    simulated.as_ref().map(Simulated::busy).unwrap_or_default(),
                )
            };
            let mut before = reading();
            if case.games.is_some() {
                before.1 = Counts::default();
            } else {
                playing.games.try_iter().count();
            }
            // Only a CPU shares its speed with the bare network's slices; a queue would drain at each pause.
            let slice = if case.games.is_some() {
                Duration::MAX
            } else if bare.is_some() && rig.device == Device::Cpu {
                SLICE.min(seconds)
            } else {
                seconds
            };
            loads.skip();
            playing.play.resume();
            while !over && before.0.elapsed() < slice {
                std::thread::sleep(LOOK);
                tally.sightings.look();
                loads.poll();
                loop {
                    match playing.games.try_recv() {
                        Ok(record) if rig.order.per_game => {
                            numbered += 1;
                            emit(game_row(
                                numbered,
                                tally.seconds + before.0.elapsed().as_secs_f64(),
                                record.plies.len(),
                            ));
                        }
                        Ok(_) => {}
                        Err(error) => break over = error == TryRecvError::Disconnected,
                    }
                }
            }
            playing.play.pause_and_wait();
            let after = reading();
            loads.read();
            if over && case.games.is_none_or(|games| after.1.games < games) {
                return Ok(playing.play.finish()?);
            }
            tally.seconds += (after.0 - before.0).as_secs_f64();
            tally.games += after.1.games - before.1.games;
            tally.searches += after.1.searches - before.1.searches;
            tally.simulations += after.1.simulations - before.1.simulations;
            tally.usage = tally.usage.plus(&after.2.since(&before.2));
            tally.simulated_busy += after.3.saturating_sub(before.3);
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

fn game_row(number: u64, seconds: f64, plies: usize) -> Row {
    let mut row = Row::default();
    row.set("kind", "game").set("game_num", number).set("elapsed_sec", seconds).set("plies", plies);
    row.set("games_per_minute", 60.0 * number as f64 / seconds).clone()
}

impl Tally {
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
