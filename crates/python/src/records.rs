//! What a run has stored: its metrics and its games.

use std::path::PathBuf;

use game_rules::{Game, Notation, Status};
use pipeline::metrics::History;
use pipeline::runs::read_status;
use pyo3::prelude::*;
use replay::{GameRecord, Ply, ReplayError, RunStore};
use serde_json::{Map, Value, json};

use crate::waiting::{run_briefly, run_interruptibly};

#[pyclass(frozen)]
pub(crate) struct Run {
    pub store: RunStore,
}

#[pymethods]
impl Run {
    #[new]
    fn open(py: Python, address: PathBuf) -> PyResult<Self> {
        run_briefly(py, || Ok(Self { store: RunStore::open(address)? }))
    }

    #[getter]
    fn game(&self) -> &str {
        self.store.game()
    }

    fn status(&self, py: Python) -> PyResult<String> {
        run_briefly(py, || Ok(serde_json::to_string(&read_status(&self.store)?)?))
    }

    fn points(&self, py: Python) -> PyResult<String> {
        run_interruptibly(py, |caller| {
            let mut history = History::default();
            history.update(&self.store, &|warning| caller.warn(warning))?;
            Ok(serde_json::to_string(history.points())?)
        })
    }

    /// Each shard's worker and its number there.
    fn shards(&self, py: Python) -> PyResult<Vec<(u32, u32)>> {
        run_briefly(py, || Ok(self.store.all_shards()?.iter().map(|id| (id.worker.0, id.sequence)).collect()))
    }
}

/// A game with its moves as text, and the search's targets at each.
pub(crate) fn game_json<G: Notation>(record: &GameRecord<G>) -> Result<Value, ReplayError> {
    let transcript = record.to_transcript()?;
    let mut state = record.start.clone();
    let mut plies = Vec::new();
    for (ply, &chosen) in record.plies.iter().zip(&transcript.moves) {
        if state.status() == Status::Over {
            state = state.played_on().unwrap_or(state);
        }
        let mover = if let Status::Turn(seat) = state.status() { Some(seat.index()) } else { None };
        plies.push(json!({
            "move": state.move_text(chosen),
            "mover": mover,
            "policy": policy_json(&state, ply),
            "values": in_points::<G>(&ply.values),
            "model": ply.model,
        }));
        state.play(chosen);
    }
    let result = transcript.result.and_then(|result| in_points::<G>(&result.0[..state.seats()]));
    Ok(json!({ "start": record.start, "plies": plies, "result": result }))
}

fn in_points<G: Game>(values: &[f32]) -> Option<Vec<f32>> {
    (!values.is_empty()).then(|| values.iter().map(|value| value * G::SCORING.unit()).collect())
}

fn policy_json<G: Notation>(state: &G, ply: &Ply) -> Option<Map<String, Value>> {
    if ply.policy.is_empty() {
        return None;
    }
    let total: f64 = ply.policy.iter().map(|&(_, weight)| f64::from(weight)).sum();
    let mut policy = Map::new();
    for chosen in state.moves() {
        let target = ply.policy.iter().find(|(code, _)| *code == G::move_code(chosen));
        let probability = target.map_or(0.0, |&(_, weight)| f64::from(weight) / total);
        policy.insert(state.move_text(chosen), probability.into());
    }
    Some(policy)
}
