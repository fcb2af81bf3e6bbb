//! Loads a model from a file, from a run, or from a game's registration.

use std::path::Path;
use std::sync::Arc;

use encoding::{Encoder, Spec};
use evaluator::Model;
use game_rules::{Game, ModelVersion};
use games::{Registration, TrainedRules};
use network::{ModelFile, NetworkError};
use replay::{Item, ReplayError, RunStore};

use crate::error::{PipelineError, Result};
use crate::runs::may_exist;

/// A model that has been read and checked.
///
/// The functions that read a run take `warn`, which hears of each damaged model that they pass over.
pub struct LoadedModel {
    /// The game and the encoder that it was trained for.
    pub spec: Spec,
    /// Its version and weights.
    pub model: Model,
    /// The rules that it was trained on.
    pub rules: TrainedRules,
    /// What messages call it.
    name: String,
    /// The run, if that was named rather than a file.
    run: Option<RunStore>,
}

impl LoadedModel {
    /// What messages call a game's built-in model.
    pub const BUILT_IN: &str = "the built-in model";

    /// A model file, or a run's newest model. If there is neither, the game's name stands for its built-in model.
    pub fn of_game<G: Game>(game: &Registration<G>, path: &Path, warn: &dyn Fn(String)) -> Result<Self> {
        if Self::is_built_in(path, G::NAME) { Self::built_in(game) } else { Self::find(path, warn) }
    }

    /// Whether `path` stands for the built-in model of `game`. A file or folder of the same name comes first.
    pub fn is_built_in(path: &Path, game: &str) -> bool {
        path.as_os_str().eq_ignore_ascii_case(game) && !path.exists()
    }

    /// A game's built-in model.
    pub fn built_in<G: Game>(game: &Registration<G>) -> Result<Self> {
        let bytes = game.built_in_model()?.to_vec();
        Self::from_bytes(bytes, Self::BUILT_IN).map_err(|error| PipelineError::unreadable(Self::BUILT_IN, error))
    }

    /// A model file, or a run's newest model.
    pub fn find(path: &Path, warn: &dyn Fn(String)) -> Result<Self> {
        let name = path.display().to_string();
        if !may_exist(path) {
            return Err(PipelineError::usage(format!("there is no model file or run at {name}")));
        }
        if path.exists() && !path.is_dir() {
            let bytes = games::read_model_file(path).map_err(|error| PipelineError::unreadable(&name, error))?;
            return Self::from_bytes(bytes, &name).map_err(|error| PipelineError::unreadable(&name, error));
        }
        if let Some(run) = RunStore::find(path)?
            && let Some(newest) = Self::newest(&run, warn)?
        {
            return Ok(Self { run: Some(run), ..newest });
        }
        Err(PipelineError::NoModel(format!("{name} holds no usable model; `tabula train --run` makes one")))
    }

    /// A run's newest model that is not damaged.
    pub fn newest(store: &RunStore, warn: &dyn Fn(String)) -> Result<Option<Self>> {
        for version in store.models()?.into_iter().rev() {
            if let Some(model) = Self::of_run(store, version, warn)? {
                return Ok(Some(model));
            }
        }
        Ok(None)
    }

    /// One of a run's models, unless it is damaged or a trainer has deleted it since it was listed.
    pub fn of_run(store: &RunStore, version: ModelVersion, warn: &dyn Fn(String)) -> Result<Option<Self>> {
        let name = store.address_of(Item::Model(version));
        let loaded = match store.read(Item::Model(version)) {
            Ok(Some(bytes)) => Self::from_bytes(bytes, &name),
            Ok(None) => return Ok(None),
            Err(ReplayError::Damaged(cause)) => Err(NetworkError::Damaged(cause)),
            Err(error) => return Err(error.into()),
        };
        match loaded {
            Ok(model) => Ok(Some(model)),
            Err(error @ NetworkError::Damaged(_)) => {
                warn(format!("passed over {name}: {error}"));
                Ok(None)
            }
            Err(error) => Err(PipelineError::unreadable(name, error)),
        }
    }

    /// The model in the contents of a file, which messages call `name`.
    pub fn from_bytes(bytes: Vec<u8>, name: &str) -> Result<Self, NetworkError> {
        let file = ModelFile::from_bytes(&bytes)?;
        Ok(Self {
            spec: file.network.spec().clone(),
            model: Model::new(file.version, bytes.into()),
            rules: TrainedRules::new(name, file.rules),
            name: name.to_owned(),
            run: None,
        })
    }

    /// The game's encoder that the model reads.
    pub fn encoder<G: Game>(&self, game: &Registration<G>) -> Result<Arc<dyn Encoder<G>>> {
        Ok(game.encoder_of_model(&self.spec, &self.name)?)
    }

    /// The run that it was named as, if it was.
    pub fn run(&self) -> Option<&RunStore> {
        self.run.as_ref()
    }

    /// The same, but a model that cannot play this game is refused.
    pub fn run_of<G: Game>(&self, game: &Registration<G>) -> Result<Option<&RunStore>> {
        self.encoder(game)?;
        Ok(self.run())
    }
}
