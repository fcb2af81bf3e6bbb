//! A worker keeps a run supplied with games, follows its models, and reports failures.

use std::collections::HashSet;
use std::sync::Arc;
use std::time::Duration;

use encoding::{BlobEncoder, ConnectFourEncoder};
use evaluator::{Engine, EngineConfig, Evaluator, EvaluatorError, Loader, Model, Simulated};
use game_rules::{Blob, ConnectFour, Game, ModelVersion};
use replay::{GameRecord, Item, RunStatus, RunStore, Shard, ShardId, WorkerId};
use selfplay::{SelfPlayError, Worker, WorkerPool};

use crate::setup::{engine, engine_with, job};

const A_SECOND: Duration = Duration::from_secs(1);

/// All the games that a worker has stored so far.
fn stored_games<G: Game>(store: &RunStore, worker: u32) -> Vec<GameRecord<G>> {
    let mut games = Vec::new();
    let mut id = ShardId { worker: WorkerId(worker), sequence: 0 };
    while let Some(bytes) = store.read(Item::Shard(id)).unwrap() {
        games.extend(Shard::<G>::from_bytes(&bytes).unwrap().games);
        id.sequence += 1;
    }
    games
}

fn run_to_end(worker: Worker) -> Result<(), SelfPlayError> {
    while worker.wait(A_SECOND) {}
    worker.finish()
}

struct PanickingLoader;

impl Loader for PanickingLoader {
    fn load(&self, _: &Model) -> Result<Box<dyn Evaluator>, EvaluatorError> {
        panic!("no device")
    }
}

fn broken_engine() -> Arc<Engine> {
    engine_with(PanickingLoader, EngineConfig::default())
}

#[test]
fn workers_share_no_games() {
    let store = RunStore::in_memory();
    let start = || Worker::start(store.clone(), job(BlobEncoder, Some(40)), engine()).unwrap();
    // Two workers run together, and a third after them.
    for worker in [start(), start()] {
        run_to_end(worker).unwrap();
    }
    run_to_end(start()).unwrap();

    let games = (0..3).flat_map(|worker| stored_games::<Blob>(&store, worker));
    let deals: HashSet<String> = games.map(|game| format!("{:?}", game.start)).collect();
    assert_eq!(deals.len(), 120);
}

#[test]
fn new_model_takes_over_in_the_middle_of_games() {
    let store = RunStore::in_memory();
    let slow_device = Simulated::new(Duration::from_micros(200), Duration::ZERO);
    let engine = engine_with(slow_device, EngineConfig::default());
    let worker = Worker::start(store.clone(), job(ConnectFourEncoder, None), engine).unwrap();

    let mut status = RunStatus::default();
    status.model_version = ModelVersion(4);
    store.write(Item::Model(status.model_version), &[]).unwrap();
    store.set_status(&status).unwrap();

    let has_both_models = |game: &GameRecord<ConnectFour>| {
        let has_model = |version| game.plies.iter().any(|ply| ply.model == Some(ModelVersion(version)));
        has_model(0) && has_model(4)
    };
    let mut waits = 0;
    while !stored_games(&store, 0).iter().any(has_both_models) {
        assert!(waits < 2000, "no game has moves from both models");
        assert!(worker.wait(A_SECOND));
        waits += 1;
    }
    worker.finish().unwrap();
}

#[test]
fn evaluator_that_panics_ends_the_worker_with_an_error() {
    let worker = Worker::start(RunStore::in_memory(), job(ConnectFourEncoder, None), broken_engine()).unwrap();
    let error = run_to_end(worker).unwrap_err();
    assert!(error.to_string().contains("no device"));
}

#[test]
fn device_that_fails_leaves_the_others_at_work() {
    let store = RunStore::in_memory();
    let mut pool = WorkerPool::default();
    for (device, engine) in [("broken", broken_engine()), ("sound", engine())] {
        let mut job = job(ConnectFourEncoder, None);
        job.device = device.to_owned();
        pool.add(&store, job, engine).unwrap();
    }

    while pool.reports().iter().all(|(_, failure)| failure.is_none()) {
        assert!(pool.wait(A_SECOND));
    }
    let games_at_failure = pool.games();
    while pool.games() < games_at_failure + 50 {
        assert!(pool.wait(A_SECOND));
    }
    pool.finish().unwrap();

    let warnings = pool.take_warnings();
    assert_eq!(warnings.len(), 1);
    assert!(warnings[0].contains("broken") && warnings[0].contains("no device"));

    let [(_, broken_failure), (sound_report, _)] = &pool.reports()[..] else { panic!("there are two workers") };
    assert!(broken_failure.is_some());
    assert_eq!(sound_report.games, pool.games());
    assert_eq!(stored_games::<ConnectFour>(&store, 1).len() as u64, pool.games());
}

#[test]
fn reanalysis_searches_stored_games_again_with_the_current_model() {
    let store = RunStore::in_memory();
    let mut first_job = job(ConnectFourEncoder, Some(20));
    first_job.config.opening_plies = 8;
    run_to_end(Worker::start(store.clone(), first_job.clone(), engine()).unwrap()).unwrap();

    let mut second_job = first_job;
    second_job.games = Some(400);
    second_job.games_per_iteration = 10;
    second_job.config.reanalysis = 0.5;
    let slow_device = Simulated::new(Duration::from_micros(20), Duration::ZERO);
    let engine = engine_with(slow_device, EngineConfig::default());
    engine.set_model(Model::new(ModelVersion(7), Arc::default()));
    run_to_end(Worker::start(store.clone(), second_job, engine).unwrap()).unwrap();

    let course = |game: &GameRecord<ConnectFour>| -> Vec<(u16, bool)> {
        game.plies.iter().map(|ply| (ply.code, ply.is_sample())).collect()
    };
    let mut seen: HashSet<_> = stored_games(&store, 0).iter().map(course).collect();
    let games = stored_games::<ConnectFour>(&store, 1);
    let repeated: Vec<_> = games.iter().filter(|game| !seen.insert(course(game))).collect();
    assert!((100..=210).contains(&repeated.len()), "{} of 400 games are reanalysed", repeated.len());
    for game in repeated {
        assert!(game.to_transcript().unwrap().result.is_some());
        assert!(game.plies.iter().all(|ply| ply.model != Some(ModelVersion(0))));
    }
}
