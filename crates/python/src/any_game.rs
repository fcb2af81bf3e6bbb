//! The work that needs to know its game's types, behind a trait that does not.

use std::sync::Arc;

use anyhow::Result;
use encoding::Spec;
use evaluator::Batch;
use game_rules::{Notation, RulesError};
use games::{Registration, parse_turn};
use pipeline::runs::read_games;
use pipeline::{Layer, LoadedModel};
use pyo3::{Py, PyAny};
use replay::{RunStore, ShardId};
use serde_json::Value;

use crate::actors::Actors;
use crate::agent::Agent;
use crate::errors::wrong_argument;
use crate::python_game::check_model;
use crate::records::game_json;
use crate::samples::Samples;
use crate::training::{Request, train};
use crate::waiting::Caller;

/// Each `encoder` is the name of one of the game's.
pub(crate) trait AnyGame: Send + Sync {
    fn presets(&self) -> Vec<&'static str>;
    /// The first encoder is the default.
    fn spec(&self, encoder: Option<&str>) -> Result<Spec>;
    /// A position as a batch of one row, and the text of its legal moves.
    fn encode(&self, encoder: &str, position: &str, symmetry: usize) -> Result<(Batch, Vec<String>)>;
    fn built_in_model(&self) -> Result<LoadedModel>;
    fn train(&self, request: Request, caller: &Caller) -> Result<Value>;
    fn model_agent(&self, model: LoadedModel, changes: &[Layer]) -> Result<Agent>;
    fn network_agent(&self, encoder: &str, network: Py<PyAny>, changes: &[Layer]) -> Result<Agent>;
    fn actors(&self, encoder: &str, network: Py<PyAny>, changes: &[Layer]) -> Result<Actors>;
    /// Refuses a run of another game.
    fn check_run(&self, store: &RunStore) -> Result<()>;
    fn games_of_shard(&self, store: &RunStore, id: ShardId, caller: &Caller) -> Result<Value>;
    fn samples_of_run(&self, encoder: &str, store: &RunStore, most: u64, caller: &Caller) -> Result<Samples>;
}

impl<G: Notation> AnyGame for Arc<Registration<G>> {
    fn presets(&self) -> Vec<&'static str> {
        self.preset_names()
    }

    fn spec(&self, encoder: Option<&str>) -> Result<Spec> {
        let encoder = encoder.map_or_else(|| Ok(self.encoders()[0].clone()), |name| self.find_encoder(name))?;
        Ok(encoder.spec())
    }

    fn encode(&self, encoder: &str, position: &str, symmetry: usize) -> Result<(Batch, Vec<String>)> {
        let encoder = self.find_encoder(encoder)?;
        let spec = encoder.spec();
        if symmetry >= spec.symmetries {
            return Err(wrong_argument(format!("symmetry is {symmetry}, but must be below {}", spec.symmetries)));
        }
        let state: G = parse_turn(position)?;
        encoder.check(&state).map_err(RulesError::Position)?;

        let moves = state.moves();
        let mut batch = Batch::new(&spec);
        batch.push_view(&*encoder, &state, &moves, symmetry, true);
        Ok((batch, moves.into_iter().map(|chosen| state.move_text(chosen)).collect()))
    }

    fn built_in_model(&self) -> Result<LoadedModel> {
        Ok(LoadedModel::built_in(self)?)
    }

    fn train(&self, request: Request, caller: &Caller) -> Result<Value> {
        train(self, request, caller)
    }

    fn model_agent(&self, model: LoadedModel, changes: &[Layer]) -> Result<Agent> {
        Agent::of_model(self, model, changes)
    }

    fn network_agent(&self, encoder: &str, network: Py<PyAny>, changes: &[Layer]) -> Result<Agent> {
        Agent::of_network(self, self.find_encoder(encoder)?, network, changes)
    }

    fn actors(&self, encoder: &str, network: Py<PyAny>, changes: &[Layer]) -> Result<Actors> {
        Actors::new(self, self.find_encoder(encoder)?, network, changes)
    }

    fn check_run(&self, store: &RunStore) -> Result<()> {
        store.check_game(G::NAME).map_err(wrong_argument)?;
        LoadedModel::newest(store, &drop)?.map_or(Ok(()), |newest| check_model(self, &newest))
    }

    fn games_of_shard(&self, store: &RunStore, id: ShardId, caller: &Caller) -> Result<Value> {
        Ok(read_games(store, id, &|warning| caller.warn(warning), |(_, record)| game_json::<G>(&record))?.into())
    }

    fn samples_of_run(&self, encoder: &str, store: &RunStore, most: u64, caller: &Caller) -> Result<Samples> {
        Samples::of_run(self, self.find_encoder(encoder)?, store, most, caller)
    }
}
