//! The rules that a model was trained on.

use game_rules::{Game, seeded};
use serde::Deserialize;
use serde_json::Value;

/// The game's own settings in the self-play that a model learnt from.
#[derive(Clone, Debug)]
pub struct TrainedRules {
    model_name: String,
    settings: Value,
}

impl TrainedRules {
    /// `settings` are those that the model's file records. Warnings call the model `model_name`.
    pub fn new(model_name: &str, settings: Value) -> Self {
        Self { model_name: model_name.to_owned(), settings }
    }

    /// The settings as those of a game.
    pub fn setup<G: Game>(&self) -> Result<G::Setup, serde_json::Error> {
        if self.settings.is_null() { Ok(G::Setup::default()) } else { G::Setup::deserialize(&self.settings) }
    }

    /// The [`warning`](Self::warning) for the games of a match. A game of self-play would not do for this, since it may
    /// have other rules than its set-up.
    pub fn warning_for_setup<G: Game>(&self, setup: &G::Setup) -> Option<String> {
        self.warning(&G::series(setup, &mut seeded(&[])).first()?.start)
    }

    /// A sentence for people, if `state` is played under other rules.
    pub fn warning<G: Game>(&self, state: &G) -> Option<String> {
        let differences = match self.setup::<G>() {
            Ok(setup) => state.rules_unlike(&setup),
            Err(error) => vec![format!("its own rules cannot be read ({error})")],
        };
        let model = &self.model_name;
        let list = differences.join(", ");
        (!differences.is_empty()).then(|| format!("{model} was not trained on these rules, and may play worse: {list}"))
    }
}
