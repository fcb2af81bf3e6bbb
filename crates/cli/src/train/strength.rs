//! Measures a run against a fixed opponent, within a share of its time.

use std::sync::Arc;
use std::time::{Duration, Instant};

use anyhow::Result;
use arena::{Match, Outcome, Player, Searcher};
use evaluator::Engine;
use game_rules::Game;

use super::run::Run;
use crate::Registration;

const SHORTEST_GAP: Duration = Duration::from_secs(15);

pub(super) struct Strength<G: Game> {
    contest: Match<G>,
    players: [Player<G>; 2],
    share: f64,
    due: Instant,
}

impl<G: Game> Strength<G> {
    /// It plays whatever model the engine has at the time.
    pub fn new(game: &Registration<G>, run: &Run<G::Setup>, engine: Arc<Engine>) -> Result<Self> {
        let config = &run.config;
        let (mut contest, mut search) = (Match::new(0), config.play.clone());
        // These are not the deals of `tabula match`, so a choice made by watching them cannot flatter its result.
        (contest.setup, contest.seed, contest.threads) =
            (config.rules.clone(), !config.seed, config.threads_on(run.device));
        (contest.opening_plies, search.total_simulations) =
            (config.strength.opening_plies, Some(config.strength.simulations));
        let model = Player::Model(Searcher::new(game.find_encoder(&config.encoder)?, engine, search));
        let players = [model, Player::Bot(game.find_bot(&config.strength.opponent)?)];
        Ok(Self { contest, players, share: config.strength.share, due: Instant::now() + SHORTEST_GAP })
    }

    pub fn is_due(&self) -> bool {
        self.share > 0.0 && Instant::now() >= self.due
    }

    /// Plays that many games, if any, and puts off the next check for as long as the share requires.
    pub fn check(&mut self, games: u64) -> Result<Option<Outcome>> {
        let began = Instant::now();
        self.contest.games = games;
        let outcome = (games > 0).then(|| self.contest.play(&self.players[0], &self.players[1])).transpose()?;
        self.due = began + began.elapsed().div_f64(self.share.max(1e-6)).max(SHORTEST_GAP);
        Ok(outcome)
    }
}
