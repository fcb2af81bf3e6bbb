//! Rates the models of all runs on one scale.
//!
//! A round robin would take too long, so a model plays the same stage of a few other runs, and its own run's next stage.
//! Each match is stored, and is not played again.

use std::collections::BTreeSet;

use anyhow::{Context, Result};
use arena::{GameResult, Match, Outcome, Pairing, Player, Rating, fit_ratings};
use game_rules::{Game, ModelVersion};
use games::Registration;
use indicatif::{ProgressBar, ProgressFinish};
use pipeline::metrics::Point;
use pipeline::{Layer, LoadedModel};
use xxhash_rust::xxh3::xxh3_64;

use super::plan::{Plan, Task};
use super::runs::FinishedRun;
use crate::interruption::Interruptible;
use crate::output::{counted, log, warn};
use crate::output_file::{FileKind, OutputFile};
use crate::play_settings::{Overrides, PlaySettings};
use crate::signals::signalled;

/// A model plays those of this many runs after its own, and so of as many before it.
const REACH: usize = 1;
/// The same at the last stage, from which the verdicts are read.
const FINAL_REACH: usize = 4;
/// The anchor plays the first stage of this many runs.
const ANCHOR_MATCHES: usize = 4;
/// The anchor's number among the players. The models follow it.
const ANCHOR: usize = 0;

pub(super) struct Pool {
    /// The bot that is rated 0.
    pub anchor: String,
    /// Run by run, and each run's stage by stage.
    pub models: Vec<RatedModel>,
}

pub(super) struct RatedModel {
    pub task: Task,
    /// It counts from 0.
    pub stage: u32,
    pub version: ModelVersion,
    /// Where its run stood when it was kept.
    pub point: Point,
    pub rating: Rating,
}

/// A model that is to be rated.
struct Entrant<'a> {
    run: &'a FinishedRun,
    stage: u32,
    point: &'a Point,
    version: ModelVersion,
}

impl<'a> Entrant<'a> {
    /// The model of a run that is nearest to the end of a stage.
    fn new(run: &'a FinishedRun, stage: u32, stages: u32) -> Option<Self> {
        let distance = |point: &Point| (point.progress - f64::from(stage + 1) / f64::from(stages)).abs();
        let point = run.kept.iter().min_by(|one, other| distance(one).total_cmp(&distance(other)))?;
        Some(Self { run, stage, point, version: point.kept_model? })
    }

    fn load(&self) -> Result<LoadedModel> {
        let model = LoadedModel::of_run(&self.run.store, self.version, &warn)?;
        let run = self.run.store.address();
        model.with_context(|| format!("{run} has lost its model {}; delete that run to train it again", self.version))
    }
}

pub(super) fn rate<G: Game>(game: &Registration<G>, plan: &Plan, runs: &[FinishedRun]) -> Result<Pool> {
    let changes = vec![Layer::of("device", plan.device().to_string())];
    let overrides = Overrides { changes, simulations: Some(plan.simulations), ..Overrides::default() };
    let settings = PlaySettings::new(game, Some(&runs[0].store), overrides)?;
    let anchor = settings.config.strength.opponents.last().map_or("random", String::as_str).to_owned();

    let mut entrants = Vec::new();
    for run in runs {
        entrants.extend((0..plan.stages).filter_map(|stage| Entrant::new(run, stage, plan.stages)));
    }
    // A player comes with a name for the files of its matches.
    let player = |number: usize| -> Result<(Player<G>, String)> {
        let Some(index) = number.checked_sub(1) else {
            return Ok((Player::Bot(game.find_bot(&anchor)?), anchor.clone()));
        };
        let model = entrants[index].load()?;
        let name = format!("{:x}", xxh3_64(&model.model.bytes));
        Ok((Player::Model(settings.player(model)?), name))
    };

    let pairs = schedule(runs.len(), plan.stages as usize);
    let mut setup = settings.balanced_match(plan.games);
    let _interruptible = Interruptible::begin();
    let models = counted(entrants.len() as f64, "model");
    log(format!("Rating {models} in {} matches of {} games.", pairs.len(), setup.games));
    let bar = ProgressBar::new(pairs.len() as u64).with_finish(ProgressFinish::AndClear);
    let mut pairings = Vec::new();
    for (first, second) in pairs {
        let [(first_player, first_name), (second_player, second_name)] = [player(first)?, player(second)?];
        // The fit takes the matches to be independent, so each has deals of its own.
        setup.seed = xxh3_64(
            format!("{first} {first_name} {second} {second_name} {} {}", setup.games, plan.simulations).as_bytes(),
        );
        pairings.push(Pairing::new(first, second, play_once(plan, &setup, &first_player, &second_player)?));
        bar.inc(1);
    }

    let ratings = fit_ratings(entrants.len() + 1, &pairings, G::SCORING);
    let ratings = ratings.context("too few games for ratings; raise --games")?;
    let mut models = Vec::new();
    for (Entrant { run, stage, point, version }, &rating) in entrants.into_iter().zip(&ratings[1..]) {
        models.push(RatedModel { task: run.task.clone(), stage, version, point: point.clone(), rating });
    }
    Ok(Pool { anchor, models })
}

/// The pairs of players who meet, with the higher number first.
fn schedule(runs: usize, stages: usize) -> BTreeSet<(usize, usize)> {
    let player = |run: usize, stage: usize| 1 + run * stages + stage;
    let mut pairs = BTreeSet::new();
    for run in 0..runs {
        if run < ANCHOR_MATCHES {
            pairs.insert((player(run, 0), ANCHOR));
        }
        for stage in 0..stages {
            let own = player(run, stage);
            if stage > 0 {
                pairs.insert((own, player(run, stage - 1)));
            }
            let reach = if stage + 1 == stages { FINAL_REACH } else { REACH };
            for steps in 1..=reach.min(runs - 1) {
                let other = player((run + steps) % runs, stage);
                pairs.insert((own.max(other), own.min(other)));
            }
        }
    }
    pairs
}

/// The outcome of a match, which is played unless it is stored. Its seed tells it from all others.
fn play_once<G: Game>(plan: &Plan, setup: &Match<G>, player: &Player<G>, opponent: &Player<G>) -> Result<Outcome> {
    let folder = plan.folder.join("matches");
    let path = folder.join(format!("{:016x}.json", setup.seed));
    if path.exists() {
        let read = || -> Result<Vec<GameResult>> { Ok(serde_json::from_slice(&std::fs::read(&path)?)?) };
        let results = read().with_context(|| format!("cannot read {}; delete it to play it again", path.display()))?;
        return Ok(Outcome::new(&results, G::SCORING));
    }

    let end = setup.play_until(player, opponent, signalled, |_| {})?;
    let outcome = end.whole().context("interrupted; the same command goes on from here")?;
    std::fs::create_dir_all(&folder).with_context(|| format!("cannot make {}", folder.display()))?;
    let file = OutputFile::new(&path, FileKind::beginning_with("a match of an experiment", "[{\"group\""))?;
    file.replace(&serde_json::to_vec(outcome.results())?)?;
    Ok(outcome)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_model_is_linked_to_the_anchor() {
        for (runs, stages) in [(1, 1), (2, 4), (30, 1), (30, 3)] {
            let pairs = schedule(runs, stages);
            let mut linked = BTreeSet::from([ANCHOR]);
            for _ in 0..runs + stages {
                for &(first, second) in &pairs {
                    assert!(first > second);
                    if linked.contains(&first) || linked.contains(&second) {
                        linked.extend([first, second]);
                    }
                }
            }
            assert_eq!(linked.len(), 1 + runs * stages);
        }
    }
}
