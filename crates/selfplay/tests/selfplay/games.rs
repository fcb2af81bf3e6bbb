//! Self-play gives the same legal games however it is threaded and batched.

use std::collections::HashSet;
use std::sync::Arc;
use std::time::Duration;

use encoding::{BlobEncoder, BlobStakesEncoder, ChessEncoder, ConnectFourEncoder, DiceRaceEncoder, GoEncoder};
use evaluator::{Engine, EngineConfig, Simulated};
use game_rules::{Game, Status};
use mcts::Method;
use proptest::prelude::*;
use replay::{End, GameRecord, RunStore, Shard, ShardId, Window, WindowConfig};
use selfplay::{Job, Opponent, SelfPlay, SelfPlayError, Worker};

use crate::setup::{engine, engine_with, job};

/// Plays a job's games, and checks them against the rules by adding them to a window.
fn play<G: Game>(job: Job<G>, engine: Arc<Engine>) -> Vec<GameRecord<G>> {
    let (self_play, games) = SelfPlay::start(job, engine);
    let shard = Shard::new(games.iter().collect());
    let samples: usize = shard.games.iter().map(GameRecord::samples).sum();
    assert_eq!(self_play.counts().samples as usize, samples);
    self_play.finish().unwrap();

    Window::new(WindowConfig::default(), 0).add(ShardId::default(), &shard).unwrap();
    shard.games
}

fn as_set<G: Game>(games: &[GameRecord<G>]) -> HashSet<String> {
    games.iter().map(|game| format!("{game:?}")).collect()
}

#[test]
fn decided_game_searches_only_a_share_of_its_moves() {
    let searched_share = |decided_at: f32| {
        let mut job = job(GoEncoder::new(9), Some(20));
        job.config.decided_at = decided_at;
        job.config.decided_share = 0.25;
        let games = play(job, engine());
        let plies: usize = games.iter().map(|game| game.plies.len()).sum();
        games.iter().map(GameRecord::samples).sum::<usize>() as f64 / plies as f64
    };
    assert!(searched_share(1.0) > 0.9);
    assert!((0.2..0.4).contains(&searched_share(0.0)), "{}", searched_share(0.0));
}

#[test]
fn every_method_plays_every_game() {
    fn check<G: Game>(mut job: Job<G>) {
        job.search.worlds = 2;
        job.config.opening_plies = 2;
        for method in [Method::Puct, Method::Gumbel, Method::OnePly, Method::OnePlyRealDeal] {
            job.search.method = method;
            let games = play(job.clone(), engine());
            assert_eq!(games.len(), 7, "{} {method:?}", G::NAME);
            assert!(games.iter().all(|game| game.samples() > 0), "{} {method:?}", G::NAME);
        }
    }
    check(job(BlobEncoder, Some(7)));
    check(job(ChessEncoder, Some(7)));
    check(job(ConnectFourEncoder, Some(7)));
    check(job(DiceRaceEncoder, Some(7)));
}

#[test]
fn against_an_opponent_only_one_seat_of_each_game_gives_samples() {
    let frozen = engine();
    let mut job = job(BlobEncoder, Some(60));
    job.opponent = Some(Opponent::new(Arc::new(BlobStakesEncoder), frozen.clone()));

    let mut learners = HashSet::new();
    let mut choices_of_opponent = 0;
    for game in play(job, engine()) {
        let mut seats_with_samples = HashSet::new();
        let mut state = game.start.clone();
        for (ply, chosen) in game.plies.iter().zip(game.to_transcript().unwrap().moves) {
            let Status::Turn(mover) = state.status() else { panic!("Blob has no chance events") };
            if ply.is_sample() {
                seats_with_samples.insert(mover.index());
            } else if state.moves().len() > 1 {
                choices_of_opponent += 1;
            }
            state.play(chosen);
        }
        assert!(seats_with_samples.len() <= 1, "{game:?}");
        learners.extend(seats_with_samples);
    }
    assert_eq!(learners.len(), 5);
    assert_eq!(frozen.usage().evaluations, choices_of_opponent);
}

#[test]
fn game_at_the_cap_is_cut() {
    let mut job = job(ConnectFourEncoder, Some(3));
    job.config.max_plies = 1;
    for game in play(job, engine()) {
        assert_eq!(game.end, End::Cut);
        assert_eq!(game.plies.len(), 1);
    }
}

#[test]
fn job_out_of_range_plays_nothing_and_names_the_setting() {
    let mut no_games_in_flight = job(ConnectFourEncoder, None);
    no_games_in_flight.config.games_per_thread = 0;
    let mut no_leaves = job(ConnectFourEncoder, None);
    no_leaves.search.leaves = 0;

    for (job, path) in [(no_games_in_flight, "config.games_per_thread"), (no_leaves, "search.leaves")] {
        let (self_play, games) = SelfPlay::start(job.clone(), engine());
        assert_eq!(games.iter().count(), 0);
        let error = self_play.finish().unwrap_err();
        assert!(matches!(&error, SelfPlayError::Setting(cause) if cause.starts_with(path)), "{error}");

        let store = RunStore::in_memory();
        assert_eq!(Worker::start(store.clone(), job, engine()).err(), Some(error));
        assert!(store.workers().unwrap().is_empty());
    }
}

proptest! {
    #![proptest_config(ProptestConfig::with_cases(48))]

    #[test]
    fn games_do_not_depend_on_threads_batches_or_the_cache(
        threads in 1..4_usize,
        lanes in 0..3_usize,
        batch_size in 1..20_usize,
        cache in prop_oneof![Just(0), Just(500_usize)],
    ) {
        let expected = as_set(&play(job(ConnectFourEncoder, Some(13)), engine()));
        prop_assert_eq!(expected.len(), 13);

        let mut config = EngineConfig::default();
        config.lanes = lanes;
        config.batch_size = batch_size;
        config.cache = cache;
        config.timeout = Duration::ZERO;
        let mut varied = job(ConnectFourEncoder, Some(13));
        varied.threads = threads;
        let games = play(varied, engine_with(Simulated::default(), config));
        prop_assert_eq!(as_set(&games), expected);
    }
}
