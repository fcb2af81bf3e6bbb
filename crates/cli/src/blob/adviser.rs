//! The model that `advise` and `review` consult, and its settings.

use std::path::Path;

use anyhow::Result;
use blob_table::Adviser;
use game_rules::Blob;
use game_rules::blob::Setup;
use games::{Registration, TrainedRules};
use pipeline::Layer;

use crate::error::UsageError;
use crate::model::load_model;
use crate::output::warn;
use crate::play_settings::{Overrides, PlaySettings};

const DEFAULT_WORLDS: u32 = 128;

pub(super) struct LoadedAdviser<'a> {
    pub adviser: Adviser,
    pub settings: PlaySettings<'a, Blob>,
    trained_rules: TrainedRules,
}

impl<'a> LoadedAdviser<'a> {
    /// `worlds` is the flag `--worlds`, and `reads` is as for [`PlaySettings::check_overrides`].
    pub fn new(
        game: &'a Registration<Blob>,
        model: Option<&Path>,
        worlds: Option<u32>,
        mut overrides: Overrides,
        reads: &[&str],
    ) -> Result<Self> {
        if let Some(name) = Adviser::OWN_SETTINGS.iter().find(|name| overrides.sets(&format!("play.{name}"))) {
            let reason = "every choice is played out to the end; --worlds says in how many deals";
            return Err(UsageError::of(format!("play.{name} would have no effect here: {reason}")));
        }
        overrides.defaults.extend([Layer::of("play.method", "rollout"), Layer::of("play.worlds", DEFAULT_WORLDS)]);
        overrides.changes.extend(worlds.map(|worlds| Layer::of("play.worlds", worlds)));

        let model = load_model(game, model)?;
        let settings = PlaySettings::of_model(game, &model, overrides)?;
        settings.check_overrides(reads, &[&settings.search()])?;
        settings.refuse_threads()?;

        let encoder = model.encoder(game)?;
        let engine = settings.config.play_engine(model.model, settings.device)?;
        let adviser = Adviser::new(encoder, &engine, settings.search(), settings.config.seed)?;
        Ok(Self { adviser, settings, trained_rules: model.rules })
    }

    /// Warns if the model was trained on other rules than these.
    pub fn warn_unless_trained_on(&self, setup: &Setup) {
        if let Some(warning) = self.trained_rules.warning_for_setup::<Blob>(setup) {
            warn(warning);
        }
    }
}
