//! Holds self-play to the last promoted model, until one that ends an iteration beats it by SPRT.

use anyhow::Result;
use arena::{Match, Outcome};
use evaluator::Model;
use game_rules::Game;
use trainer::Learner;

use super::run::Run;
use super::strength::{checked_player, private_contest};
use crate::Registration;

pub(super) struct Gate<'a, G: Game> {
    game: &'a Registration<G>,
    run: &'a Run<G::Setup>,
    contest: Match<G>,
    incumbent: Model,
}

impl<'a, G: Game> Gate<'a, G> {
    /// The run's gate, if it has one. Without a promoted model, the current weights are the first.
    pub fn open(game: &'a Registration<G>, run: &'a Run<G::Setup>, learner: &mut Learner<G>) -> Result<Option<Self>> {
        let gate = &run.config.gate;
        if gate.games == 0 {
            learner.end_promotions();
            return Ok(None);
        }
        let mut contest = private_contest(run);
        (contest.games, contest.sprt) = (gate.games, Some(gate.sprt()));
        Ok(Some(Self { game, run, contest, incumbent: learner.promoted()? }))
    }

    /// The model that self-play is to use.
    pub fn incumbent(&self) -> Model {
        self.incumbent.clone()
    }

    /// Plays a kept model against the incumbent, and promotes it if it passes. If the games run out first, it is
    /// promoted if they lean that way.
    pub fn challenge(&mut self, candidate: Model, learner: &mut Learner<G>) -> Result<Outcome> {
        let player = |model: &Model| {
            checked_player(self.game, self.run, self.run.config.engine(model.clone(), self.run.device)?)
        };
        self.contest.seed = self.contest.seed.wrapping_sub(1);
        let outcome = self.contest.play(&player(&candidate)?, &player(&self.incumbent)?)?;
        if outcome.evidence.as_ref().is_some_and(|evidence| evidence.log_ratio() > 0.0) {
            learner.promote(candidate.version)?;
            self.incumbent = candidate;
        }
        Ok(outcome)
    }
}
