//! Refuses impossible values before any work. A refusal begins with the setting's path, and says what is allowed.

use std::fmt::Display;

use encoding::Encoder;
use game_rules::{Game, seeded};
use games::Registration;
use mcts::{InvalidSetting, Method};
use network::{Device, Network};
use serde::Serialize;

use super::settings::Config;
use crate::error::{PipelineError, Result};

/// The most tree nodes that a thread's games may hold, at about a kilobyte each in chess.
const MAX_NODES: u64 = 200_000_000;

/// Turns the failure of a section's own check into a refusal that begins with `prefix`.
fn in_section<T, E: Display>(prefix: &str, checked: Result<T, E>) -> Result<T> {
    checked.map_err(|error| PipelineError::usage(format!("{prefix}{error}")))
}

impl<S: Clone + Default + Serialize> Config<S> {
    pub(super) fn check<G: Game<Setup = S>>(&self, game: &Registration<G>) -> Result<()> {
        if self.game != G::NAME {
            let refusal = format!("game cannot be set to `{}` in a configuration of {}", self.game, G::NAME);
            return Err(PipelineError::usage(refusal));
        }
        let encoder = game.find_encoder(&self.encoder)?;
        for opponent in &self.strength.opponents {
            in_section("strength.opponents: ", game.find_bot(opponent))?;
        }
        in_section("gate: ", self.gate.sprt().check())?;
        self.check_rules_with(&*encoder)?;
        in_section("network: ", Network::new(encoder.spec(), self.network))?;
        in_section("search.", self.search.check())?;
        in_section("play.", self.play.check())?;

        // Here 0 games stands for a number that is worked out later.
        let mut selfplay = self.selfplay.clone();
        selfplay.games_per_thread = selfplay.games_per_thread.max(1);
        in_section("selfplay.", selfplay.check())?;

        self.check_ranges().map_err(PipelineError::usage)?;
        self.course(encoder, Device::Cpu).check().map_err(PipelineError::usage)?;
        if self.play.method == Method::OnePlyRealDeal {
            return Err(PipelineError::usage(
                "play.method must be puct, graph, gumbel, one-ply or rollout: one-ply-real-deal reads hidden cards",
            ));
        }
        if self.play.method == Method::Graph && G::HIDDEN {
            return Err(PipelineError::usage("play.method cannot be graph, which is for games that hide nothing"));
        }
        if self.search.method == Method::Graph {
            return Err(PipelineError::usage("search.method cannot be graph, which is for play and not for self-play"));
        }
        self.check_tree_sizes()
    }

    /// Refuses rules that cannot be played, or whose games the encoder cannot show.
    pub(crate) fn check_rules_with<G: Game<Setup = S>>(&self, encoder: &dyn Encoder<G>) -> Result<()> {
        in_section("rules.", G::check_setup(&self.rules))?;
        in_section("rules: ", encoder.check(&G::start(&self.rules, &mut seeded(&[]))))
    }

    fn check_tree_sizes(&self) -> Result<()> {
        let games = match self.selfplay.games_per_thread {
            0 => self.evaluation.batch_size,
            games => games,
        };
        if games as u64 * u64::from(self.search.simulations) > MAX_NODES {
            let advice = "lower search.simulations or selfplay.games_per_thread";
            return Err(PipelineError::usage(format!("a thread's games would hold over {MAX_NODES} nodes; {advice}")));
        }
        Ok(())
    }

    fn check_ranges(&self) -> Result<(), InvalidSetting> {
        let Self { evaluation, window, training, strength, .. } = self;
        InvalidSetting::check("threads", self.threads, 0..=1024)?;
        InvalidSetting::check("minutes", self.minutes, 0.001..=1e7)?;
        InvalidSetting::check("iterations", self.iterations, 0..=1_000_000_000)?;
        InvalidSetting::check("games_per_iteration", self.games_per_iteration, 1..=1_000_000_000)?;
        InvalidSetting::check("evaluation.batch_size", evaluation.batch_size, 1..=65_536)?;
        InvalidSetting::check("evaluation.lanes", evaluation.lanes, 1..=8)?;
        InvalidSetting::check("evaluation.timeout_microseconds", evaluation.timeout_microseconds, 0..=1_000_000)?;
        InvalidSetting::check("evaluation.cache", evaluation.cache, 0..=16_777_216)?;
        InvalidSetting::check("evaluation.play_cache", evaluation.play_cache, 0..=16_777_216)?;
        InvalidSetting::check("window.most", window.most, 1..=1_000_000_000)?;
        InvalidSetting::check("window.least", window.least, 1..=1_000_000_000)?;
        InvalidSetting::check("training.learning_rate", training.learning_rate, 0.0..=1.0)?;
        InvalidSetting::check("strength.simulations", strength.simulations, 0..=mcts::MAX_SIMULATIONS)?;
        InvalidSetting::check("strength.games", strength.games, 0..=1_000_000)?;
        InvalidSetting::check("strength.final_games", strength.final_games, 0..=1_000_000)?;
        InvalidSetting::check("store.models_per_budget", self.store.models_per_budget, 1..=1000)?;
        InvalidSetting::check("store.patience_seconds", self.store.patience_seconds, 0.0..=1e7)?;
        InvalidSetting::check("store.publish_seconds", self.store.publish_seconds, 0.0..=1e7)?;
        InvalidSetting::check("gate.games", self.gate.games, 0..=1_000_000)?;
        InvalidSetting::check("strength.share", strength.share, 0.0..=0.5)
    }
}
