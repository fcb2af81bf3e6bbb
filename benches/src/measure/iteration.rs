//! One iteration done in turn: self-play, and then training on those games.

use std::time::Instant;

use anyhow::Result;
use game_rules::Game;
use selfplay::SelfPlay;

use super::Rig;
use super::load::Loads;
use super::training::learner_of;
use crate::row::Row;

pub(super) fn measure<G: Game>(rig: &Rig<G>, emit: &mut dyn FnMut(Row)) -> Result<()> {
    let (case, engine) = (&rig.order.case, rig.config.engine(rig.model.to_model()?, rig.device)?);
    let mut job = rig.config.job(rig.encoder.clone(), engine.config(), rig.config.threads);
    let (warming, games) = SelfPlay::start(job.clone(), engine.clone());
    games.recv_timeout(std::time::Duration::from_millis(500)).ok();
    warming.finish()?;

    for seed in 0..rig.order.repeats {
        (job.games, job.seed) = (case.games, seed);
        let (mut loads, began) = (Loads::new(rig.device), Instant::now());
        let (play, games) = SelfPlay::start(job.clone(), engine.clone());
        let games: Vec<_> = games.iter().inspect(|_| loads.poll()).collect();
        let (playing, counts) = (began.elapsed().as_secs_f64(), play.counts());
        play.finish()?;

        let mut learner = learner_of(rig, &games)?;
        while learner.step()? {
            loads.poll();
        }
        let (loss, seconds) = (learner.take_losses()?, began.elapsed().as_secs_f64());
        loads.read();

        let full_games = case.full_iterations.unwrap_or_default() as f64 * case.full_games.unwrap_or_default() as f64;
        let mut row = rig.row();
        row.set("elapsed_sec", seconds)
            .set("game_num", counts.games)
            .set("games_per_minute", 60.0 * counts.games as f64 / seconds);
        row.set("selfplay_sec", playing)
            .set("training_sec", seconds - playing)
            .set("selfplay_share", playing / seconds);
        row.set("samples_per_minute", 60.0 * counts.samples as f64 / seconds)
            .set("last_loss", loss.map(|loss| loss.total()));
        row.set("projected_days", seconds / counts.games as f64 * full_games / 86_400.0);
        loads.fill(&mut row);
        emit(row);
    }
    Ok(())
}
