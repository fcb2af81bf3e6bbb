//! Training, with its events as JSON.

use std::path::PathBuf;

use anyhow::Result;
use game_rules::{Game, Scoring};
use games::Registration;
use pipeline::runs::find_run;
use pipeline::{Event, Layer, LoadedModel, Summary, Training, summary_json, training_json};
use serde_json::{Value, json};

use crate::python_game::{PythonGame, check_model};
use crate::waiting::Caller;

pub(crate) struct Request {
    pub run: PathBuf,
    pub preset: Option<&'static str>,
    pub changes: Vec<Layer>,
    pub threads: Option<usize>,
}

/// It gives the last event, which says how training ended.
pub(crate) fn train<G: Game>(game: &Registration<G>, request: Request, caller: &Caller) -> Result<Value> {
    let store = find_run(&request.run, Some(G::NAME))?;
    if G::NAME == PythonGame::NAME
        && let Some(store) = &store
        && let Some(newest) = LoadedModel::newest(store, &drop)?
    {
        check_model(game, &newest)?;
    }

    let mut training = Training::new(game, request.run).opened(store).layers(request.changes);
    if let Some(preset) = request.preset {
        training = training.preset(preset);
    }
    if let Some(threads) = request.threads {
        training = training.threads(threads);
    }
    let summary = training.cancel(caller.cancel.clone()).run(|event| {
        if let Event::Warning(warning) = event {
            caller.warn(warning.clone());
        } else if let Some(event) = event_json(event, G::SCORING) {
            caller.send(event);
        }
    })?;
    Ok(end_json(&summary, G::SCORING))
}

fn event_json(event: &Event, scoring: Scoring) -> Option<Value> {
    Some(match event {
        Event::Started(start) => {
            json!({ "event": "started", "run": start.run, "network": start.network.to_string(), "weights": start.weights })
        }
        Event::Progress(progress) => {
            let mut event = training_json("progress", &progress.status, &progress.measurements, scoring);
            event["progress"] = progress.share_spent.into();
            event["games_per_minute"] = progress.games_per_minute.into();
            event
        }
        Event::Iteration(iteration) => training_json("iteration", &iteration.status, &iteration.measurements, scoring),
        Event::Ended(summary) => end_json(summary, scoring),
        Event::Notice(text) => json!({ "event": "notice", "text": text }),
        _ => return None,
    })
}

fn end_json(summary: &Summary, scoring: Scoring) -> Value {
    let mut event = summary_json(summary, scoring);
    event["run"] = summary.run.as_str().into();
    event
}
