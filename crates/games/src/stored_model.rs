//! Readies the bytes of a model file for search on this thread's CPU.

use std::sync::Arc;

use encoding::Encoder;
use evaluator::{Engine, EngineConfig, Model};
use game_rules::{Game, Notation};
use mcts::SearchConfig;
use network::{ModelFile, NativeLoader, Precision};

use crate::{Agent, GameError, Registration, TrainedRules};

/// A model file that has been read and checked. It may be of any game.
pub struct StoredModel {
    name: String,
    bytes: Arc<Vec<u8>>,
    contents: ModelFile,
}

/// All that a search with a model needs.
#[non_exhaustive]
pub struct ReadyModel<G: Game> {
    /// The encoder that it reads.
    pub encoder: Arc<dyn Encoder<G>>,
    /// The native back end, with the model loaded.
    pub engine: Arc<Engine>,
    /// The `play` section of its game's preset.
    pub search: SearchConfig,
    /// The rules that it was trained on.
    pub rules: TrainedRules,
}

impl StoredModel {
    /// Checks the contents of a file, which messages call `name`.
    pub fn parse(name: &str, bytes: Vec<u8>) -> Result<Self, GameError> {
        let name = name.to_owned();
        match ModelFile::from_bytes(&bytes) {
            Ok(contents) => Ok(Self { name, bytes: Arc::new(bytes), contents }),
            Err(error) => Err(GameError::Unreadable { model: name, cause: error.to_string() }),
        }
    }

    /// The name of the game that it plays.
    pub fn game(&self) -> &str {
        &self.contents.network.spec().game
    }

    /// Loads it for `game`, which must be its own and have its encoder.
    pub fn ready<G: Game>(&self, game: &Registration<G>) -> Result<ReadyModel<G>, GameError> {
        let encoder = game.encoder_of_model(self.contents.network.spec(), &self.name)?;
        let model = Model::new(self.contents.version, self.bytes.clone());
        let engine = Engine::new(NativeLoader::new(Precision::Auto), model, EngineConfig::default())?;
        let rules = TrainedRules::new(&self.name, self.contents.rules.clone());
        Ok(ReadyModel { encoder, engine: Arc::new(engine), search: preset_search(game)?, rules })
    }
}

impl<G: Notation> ReadyModel<G> {
    /// An agent that plays it.
    pub fn agent(&self) -> Result<Agent, GameError> {
        let agent = Agent::new(self.encoder.clone(), &self.engine, self.search.clone())?;
        Ok(agent.trained_on(self.rules.clone()))
    }
}

/// The `play` section of a game's own preset, which may be written in any case.
fn preset_search<G: Game>(game: &Registration<G>) -> Result<SearchConfig, GameError> {
    let read = |text: &str| -> Result<SearchConfig, Box<dyn std::error::Error>> {
        let preset: ron::Value = ron::from_str(&text.to_ascii_lowercase())?;
        match serde_json::to_value(preset)?.get("play") {
            Some(play) if !play.is_null() => Ok(serde_json::from_value(play.clone())?),
            _ => Ok(SearchConfig::default()),
        }
    };
    match game.presets()[0].1.trim() {
        "" => Ok(SearchConfig::default()),
        text => read(text).map_err(|error| GameError::Preset { game: G::NAME, cause: error.to_string() }),
    }
}
