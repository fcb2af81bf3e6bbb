use std::path::Path;

use anyhow::{Context, Result};
use replay::{Item, RunStore};

use crate::output::{grouped, print};

pub(crate) fn status(run: &Path, json: bool) -> Result<()> {
    let store = RunStore::open(run)?;
    let status = store.status().with_context(|| store.address_of(Item::Status))?;
    let status = status.with_context(|| format!("{} is not a run: it has no status.json", run.display()))?;
    if json {
        return Ok(print(serde_json::to_string(&status)?)?);
    }
    let lines = [
        ("game", status.game),
        ("games", grouped(status.games as f64)),
        ("samples", grouped(status.samples as f64)),
        ("steps", grouped(status.steps as f64)),
        ("iterations", status.iterations.to_string()),
        ("model", format!("version {}, {}", status.model_version, store.address_of(Item::Model(status.model_version)))),
        ("trained for", format!("{:.1} minutes", status.seconds / 60.0)),
        ("budget", format!("{:.0}% spent", (100.0 * status.progress).floor())),
    ];
    Ok(lines.iter().try_for_each(|(name, value)| print(format!("{name:12}{value}")))?)
}
