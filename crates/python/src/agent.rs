//! A model or a network with a search.

use std::any::Any;
use std::sync::Arc;

use anyhow::{Context, Result};
use arena::{MctsPlayer, Player};
use encoding::Encoder;
use game_rules::{Notation, RulesError};
use games::{Analysis, Registration, TrainedRules, parse_turn};
use mcts::SearchConfig;
use network::Device;
use pipeline::{CancelToken, Config, Layer, LoadedModel, analysis_json, config_of_agent, outcome_json};
use pyo3::prelude::*;
use serde_json::Value;

use crate::errors::wrong_argument;
use crate::python_game::check_model;
use crate::python_network::PythonNetwork;
use crate::settings::config_for_python_network;
use crate::waiting::Listener;

const MAX_GAMES: u64 = 1_000_000_000;

/// An agent whose game's type is hidden.
trait AnyAgent: Any + Send + Sync {
    fn analyze(&self, positions: &[String], simulations: Option<u32>, cancel: &CancelToken) -> Result<Value>;
    fn play_match(
        &self,
        opponent: &Opponent,
        games: u64,
        simulations: Option<u32>,
        cancel: &CancelToken,
    ) -> Result<Value>;
}

struct GameAgent<G: Notation> {
    game: Arc<Registration<G>>,
    config: Config<G::Setup>,
    player: MctsPlayer<G>,
    /// A network that is written in Python has none.
    trained_rules: Option<TrainedRules>,
}

#[derive(FromPyObject)]
enum Opponent {
    Bot(String),
    Agent(Py<Agent>),
}

impl<G: Notation> GameAgent<G> {
    /// Its search with this many simulations over all worlds, or else with its own number.
    fn search_with(&self, simulations: Option<u32>) -> Result<SearchConfig> {
        let mut search = self.config.play.clone();
        search.total_simulations = simulations;
        search.check().map_err(wrong_argument)?;
        Ok(search)
    }

    fn match_player(&self, simulations: Option<u32>) -> Result<Player<G>> {
        Ok(Player::Model(self.player.clone().with_search(self.search_with(simulations)?)))
    }

    fn is_of_same_game(&self, other: &Self) -> bool {
        self.game.encoders()[0].spec() == other.game.encoders()[0].spec()
    }
}

impl<G: Notation> AnyAgent for GameAgent<G> {
    fn analyze(&self, positions: &[String], simulations: Option<u32>, cancel: &CancelToken) -> Result<Value> {
        let mut states: Vec<G> = Vec::new();
        for position in positions {
            let state = parse_turn(position)?;
            self.player.check(&state).map_err(|cause| RulesError::Position(cause.to_string()))?;
            states.push(state);
        }
        let mut search = self.search_with(simulations)?;
        search.early_stop = false;
        let player = self.player.clone().with_search(search);
        let threads = self.config.threads_on(Device::Cpu);
        let decisions = arena::analyse_until(&player, &states, threads, self.config.seed, || cancel.is_cancelled())?;

        let mut answers = Vec::new();
        for (state, decision) in states.iter().zip(&decisions) {
            let mut analysis = Analysis::new(state, decision);
            analysis.warning = self.trained_rules.as_ref().and_then(|rules| rules.warning(state));
            answers.push(analysis_json(&analysis));
        }
        Ok(answers.into())
    }

    fn play_match(
        &self,
        opponent: &Opponent,
        games: u64,
        simulations: Option<u32>,
        cancel: &CancelToken,
    ) -> Result<Value> {
        if !(1..=MAX_GAMES).contains(&games) {
            return Err(wrong_argument(format!("games is {games}, but must be from 1 to {MAX_GAMES}")));
        }
        let opponent = match opponent {
            Opponent::Bot(name) => Player::Bot(self.game.find_bot(name)?),
            Opponent::Agent(agent) => {
                let agent: &dyn Any = &*agent.get().agent;
                let agent = agent.downcast_ref::<Self>().filter(|agent| agent.is_of_same_game(self));
                agent.ok_or_else(|| wrong_argument("the opponent plays another game"))?.match_player(simulations)?
            }
        };
        let setup = self.config.balanced_match(games, Device::Cpu);
        let end = setup.play_until(&self.match_player(simulations)?, &opponent, || cancel.is_cancelled(), |_| {})?;
        Ok(outcome_json(&end.whole().context("the match was interrupted")?, G::SCORING))
    }
}

#[pyclass(frozen)]
pub(crate) struct Agent {
    agent: Box<dyn AnyAgent>,
    /// A model has none.
    network: Option<Arc<PythonNetwork>>,
}

impl Agent {
    /// It plays as its run's settings say, or else as those of the preset do, with `changes` on top.
    pub fn of_model<G: Notation>(game: &Arc<Registration<G>>, model: LoadedModel, changes: &[Layer]) -> Result<Self> {
        check_model(game, &model)?;
        let config = config_of_agent(game, &model)?.with_layers(game, changes, Device::Cpu)?;
        let encoder = model.encoder(game)?;
        let player = MctsPlayer::new(encoder, config.play_engine(model.model, Device::Cpu)?, config.play.clone());
        let agent = GameAgent { game: game.clone(), config, player, trained_rules: Some(model.rules) };
        Ok(Self { agent: Box::new(agent), network: None })
    }

    pub fn of_network<G: Notation>(
        game: &Arc<Registration<G>>,
        encoder: Arc<dyn Encoder<G>>,
        network: Py<PyAny>,
        changes: &[Layer],
    ) -> Result<Self> {
        let config = config_for_python_network(game, &encoder, changes)?;
        let (network, engine) = PythonNetwork::with_engine(network, encoder.spec(), config.engine_config(Device::Cpu))?;
        let player = MctsPlayer::new(encoder, engine, config.play.clone());
        let agent = GameAgent { game: game.clone(), config, player, trained_rules: None };
        Ok(Self { agent: Box::new(agent), network: Some(network) })
    }
}

#[pymethods]
impl Agent {
    fn analyze(&self, py: Python, positions: Vec<String>, simulations: Option<u32>) -> PyResult<String> {
        let listener = Listener { py, on_event: None, networks: Vec::from_iter(self.network.as_deref()) };
        let answers = listener.run(|caller| self.agent.analyze(&positions, simulations, &caller.cancel))?;
        Ok(answers.to_string())
    }

    fn play_match(&self, py: Python, opponent: Opponent, games: u64, simulations: Option<u32>) -> PyResult<String> {
        let mut networks = Vec::from_iter(self.network.as_deref());
        if let Opponent::Agent(opponent) = &opponent {
            networks.extend(opponent.get().network.as_deref());
        }
        let listener = Listener { py, on_event: None, networks };
        let outcome = listener.run(|caller| self.agent.play_match(&opponent, games, simulations, &caller.cancel))?;
        Ok(outcome.to_string())
    }
}
