//! A built-in game or one that is written in Python, through which the package reaches everything else.

use std::path::PathBuf;
use std::sync::Arc;

use anyhow::Result;
use game_rules::{Game as _, Notation};
use games::{GameVisitor, Registration, UnknownName};
use pipeline::LoadedModel;
use pyo3::prelude::*;
use pyo3::types::PyDict;
use replay::{ShardId, WorkerId};

use crate::actors::Actors;
use crate::agent::Agent;
use crate::any_game::AnyGame;
use crate::arrays::batch_arrays;
use crate::errors::{to_exception, wrong_argument};
use crate::python_game::{PythonGame, check_rules};
use crate::python_rules::Rules;
use crate::records::Run;
use crate::samples::Samples;
use crate::settings::layers;
use crate::training::Request;
use crate::waiting::{Listener, run_briefly, run_interruptibly};

#[pyclass(frozen)]
pub(crate) struct Game {
    game: Box<dyn AnyGame>,
    /// The name of the game or of one of its presets, as that is spelt.
    #[pyo3(get)]
    name: String,
    /// A game that is written in Python has no choice of presets.
    preset: Option<&'static str>,
}

#[derive(Default)]
struct BuiltInGames(Vec<Box<dyn AnyGame>>);

impl GameVisitor for BuiltInGames {
    fn visit<G: Notation>(&mut self, game: Registration<G>) {
        self.0.push(Box::new(Arc::new(game)));
    }
}

impl Game {
    fn of_preset(name: &str) -> Result<Self> {
        if name == PythonGame::NAME {
            return Err(wrong_argument("its game is written in Python, so pass that as `game`"));
        }
        let mut built_in = BuiltInGames::default();
        games::visit_built_in(&mut built_in);
        let names: Vec<&str> = built_in.0.iter().flat_map(|game| game.presets()).collect();
        for game in built_in.0 {
            if let Some(preset) = game.presets().into_iter().find(|preset| preset.eq_ignore_ascii_case(name)) {
                return Ok(Self { game, name: preset.to_owned(), preset: Some(preset) });
            }
        }
        Err(UnknownName::new("game or preset", name, names).into())
    }
}

/// Settings come as JSON, and each `network` is the package's wrapper of the user's.
#[pymethods]
impl Game {
    #[staticmethod]
    fn built_in(name: &str) -> PyResult<Self> {
        Self::of_preset(name).map_err(to_exception)
    }

    /// It first checks the game over this many random games.
    #[staticmethod]
    fn in_python(game: &Bound<PyAny>, checked_games: u64) -> PyResult<Self> {
        let rules = Rules::register(game)?;
        run_interruptibly(game.py(), |caller| check_rules(&rules, checked_games, || caller.cancel.is_cancelled()))?;
        let name = rules.name.clone();
        Ok(Self { game: Box::new(Arc::new(PythonGame::registration(rules))), name, preset: None })
    }

    /// The agent of a model file, a run or a built-in model. Without a `game` it is of a built-in one.
    #[staticmethod]
    fn load_agent(py: Python, model: PathBuf, game: Option<Py<Self>>, settings: &str) -> PyResult<Agent> {
        run_interruptibly(py, |caller| {
            let named = Self::of_preset(&model.to_string_lossy()).ok();
            let loaded = match named.filter(|named| LoadedModel::is_built_in(&model, named.game.presets()[0])) {
                Some(named) => named.game.built_in_model()?,
                None => LoadedModel::find(&model, &|warning| caller.warn(warning))?,
            };
            match &game {
                Some(game) => game.get().game.model_agent(loaded, &layers(settings)?),
                None => Self::of_preset(&loaded.spec.game)?.game.model_agent(loaded, &layers(settings)?),
            }
        })
    }

    /// What a position needs before it for Tabula to know its game.
    #[getter]
    fn position_prefix(&self) -> String {
        if self.preset.is_some() { String::new() } else { format!("{}\n", self.name) }
    }

    fn spec(&self, py: Python, encoder: Option<&str>) -> PyResult<String> {
        run_briefly(py, || Ok(serde_json::to_string(&self.game.spec(encoder)?)?))
    }

    fn encode<'py>(
        &self,
        py: Python<'py>,
        encoder: &str,
        position: &str,
        symmetry: usize,
    ) -> PyResult<(Bound<'py, PyDict>, Vec<String>)> {
        let (batch, moves) = run_briefly(py, || self.game.encode(encoder, position, symmetry))?;
        Ok((batch_arrays(py, &batch)?, moves))
    }

    fn train(&self, run: PathBuf, settings: &str, threads: Option<usize>, on_event: &Bound<PyAny>) -> PyResult<String> {
        let listener = Listener { py: on_event.py(), on_event: Some(on_event), networks: Vec::new() };
        let summary = listener.run(|caller| {
            self.game.train(Request { run, preset: self.preset, changes: layers(settings)?, threads }, caller)
        })?;
        Ok(summary.to_string())
    }

    fn network_agent(&self, py: Python, encoder: &str, network: Py<PyAny>, settings: &str) -> PyResult<Agent> {
        run_briefly(py, || self.game.network_agent(encoder, network, &layers(settings)?))
    }

    fn actors(&self, py: Python, encoder: &str, network: Py<PyAny>, settings: &str) -> PyResult<Actors> {
        run_briefly(py, || self.game.actors(encoder, network, &layers(settings)?))
    }

    fn check_run(&self, py: Python, run: &Run) -> PyResult<()> {
        run_briefly(py, || self.game.check_run(&run.store))
    }

    fn games_of_shard(&self, py: Python, run: &Run, worker: u32, sequence: u32) -> PyResult<String> {
        let id = ShardId { worker: WorkerId(worker), sequence };
        run_interruptibly(py, |caller| Ok(self.game.games_of_shard(&run.store, id, caller)?.to_string()))
    }

    fn samples_of_run(&self, py: Python, encoder: &str, run: &Run, most: u64) -> PyResult<Samples> {
        run_interruptibly(py, |caller| self.game.samples_of_run(encoder, &run.store, most, caller))
    }
}
