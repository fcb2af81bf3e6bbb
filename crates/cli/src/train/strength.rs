//! Measures a run against fixed opponents, within a share of its time.

use std::sync::Arc;
use std::time::{Duration, Instant};

use anyhow::Result;
use arena::{Match, Outcome, Player, Searcher};
use evaluator::Engine;
use game_rules::Game;

use super::run::Run;
use crate::Registration;

const SHORTEST_GAP: Duration = Duration::from_secs(15);

/// Each opponent's name, and how the model did against it.
pub(super) type Standings = Vec<(String, Outcome)>;

pub(super) struct Strength<G: Game> {
    contest: Match<G>,
    model: Player<G>,
    opponents: Vec<(String, Player<G>)>,
    share: f64,
    began: Instant,
    spent: Duration,
    due: Instant,
}

/// A match that does not have the deals of `tabula match`, so that a choice made by watching it cannot flatter those.
pub(super) fn private_contest<G: Game>(run: &Run<G::Setup>) -> Match<G> {
    let mut contest = run.config.contest(run.device);
    contest.seed = !contest.seed;
    contest
}

/// The engine's model, under the search that checks use.
pub(super) fn checked_player<G: Game>(
    game: &Registration<G>,
    run: &Run<G::Setup>,
    engine: Arc<Engine>,
) -> Result<Player<G>> {
    let mut search = run.config.play.clone();
    search.total_simulations = Some(run.config.strength.simulations);
    Ok(Player::Model(Searcher::new(game.find_encoder(&run.config.encoder)?, engine, search)))
}

impl<G: Game> Strength<G> {
    /// It plays whatever model the engine has at the time.
    pub fn new(game: &Registration<G>, run: &Run<G::Setup>, engine: Arc<Engine>) -> Result<Self> {
        let opponent = |name: &String| Ok((name.clone(), Player::Bot(game.find_bot(name)?)));
        Ok(Self {
            contest: private_contest(run),
            model: checked_player(game, run, engine)?,
            opponents: run.config.strength.opponents.iter().map(opponent).collect::<Result<_>>()?,
            share: run.config.strength.share,
            began: Instant::now(),
            spent: Duration::ZERO,
            due: Instant::now() + SHORTEST_GAP,
        })
    }

    pub fn is_due(&self) -> bool {
        self.share > 0.0 && Instant::now() >= self.due
    }

    /// Plays that many games, if any, against each opponent. The next check waits until the share has room for it.
    pub fn check(&mut self, games: u64) -> Result<Standings> {
        let began = Instant::now();
        self.contest.games = games;
        let play = |(name, opponent): &(String, _)| Ok((name.clone(), self.contest.play(&self.model, opponent)?));
        let standings = self.opponents.iter().filter(|_| games > 0).map(play).collect();
        self.spent += began.elapsed();
        let affordable = self.began + (self.spent + began.elapsed()).div_f64(self.share.max(1e-6));
        self.due = affordable.max(Instant::now() + SHORTEST_GAP);
        standings
    }
}
