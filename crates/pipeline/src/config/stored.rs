//! A configuration as a run stores it: RON, under a first line that gives its format and checksum.

use replay::{Item, RunStore};
use serde::Serialize;
use serde_json::Value;
use xxhash_rust::xxh3::xxh3_64_with_seed;

use super::layer::Layer;
use super::merge::to_json;
use super::settings::Config;
use crate::error::{PipelineError, Result};
use crate::runs::has_weights;

const FORMAT: u32 = 1;
const HEADER_START: &str = "// Tabula configuration, format ";

impl<S: Serialize> Config<S> {
    /// The game's own settings as a model records them. It is null for a game that has none.
    pub(crate) fn rules_for_models(&self) -> Value {
        match to_json(&self.rules) {
            Value::Object(settings) if settings.is_empty() => Value::Null,
            rules => rules,
        }
    }

    pub(crate) fn store(&self, store: &RunStore, revision: u32) -> Result<()> {
        let ron = self.to_ron();
        let text = format!("{}\n{ron}", header(FORMAT, &ron));
        Ok(store.write(Item::Config(revision), text.as_bytes())?)
    }
}

/// Reading a run's configuration. Each change of its settings is stored as a new revision.
impl Layer {
    /// A run's newest revision and its settings, unless no trainer has started on it yet.
    pub fn newest(store: &RunStore) -> Result<Option<(u32, Self)>> {
        // A trainer stores its configuration before all else. So if the configurations are listed second, a trainer
        // that is just starting cannot seem to have lost one.
        let in_use = revision_in_use(store)?;
        let newest = store.configs()?.pop();
        if let Some(revision) = in_use
            && newest < in_use
        {
            return Err(PipelineError::MissingConfig { file: store.address_of(Item::Config(revision)), revision });
        }
        match newest {
            Some(revision) => Ok(Some((revision, Self::stored(store, revision)?))),
            None => Ok(None),
        }
    }

    /// One revision of a run's settings.
    pub fn stored(store: &RunStore, revision: u32) -> Result<Self> {
        let file = store.address_of(Item::Config(revision));
        let bytes = store.read(Item::Config(revision)).map_err(|error| PipelineError::unreadable(&file, error))?;
        let bytes = bytes.unwrap_or_default();
        let text = game_rules::text::decode(&bytes);
        let (first_line, ron) = text.split_once('\n').unwrap_or_default();
        match format_of(first_line) {
            Some(FORMAT) if first_line.trim_end() == header(FORMAT, ron) => {
                let mut layer = Self::from_ron(&file, ron)?;
                layer.is_stored = true;
                Ok(layer)
            }
            Some(format) if format > FORMAT => {
                Err(PipelineError::unreadable(file, format!("it has format {format}, which needs a newer Tabula")))
            }
            _ => Err(PipelineError::unreadable(
                file,
                "it is damaged or was edited. Move it out of the run, and give `train` or `trainer` it or another file \
                 with the run's settings; `--set` is the way to change a setting",
            )),
        }
    }
}

fn header(format: u32, ron: &str) -> String {
    let checksum = xxh3_64_with_seed(ron.replace('\r', "").as_bytes(), format.into());
    format!("{HEADER_START}{format}, checksum {checksum:016x}. Change it with `tabula train --set`.")
}

fn format_of(header: &str) -> Option<u32> {
    header.strip_prefix(HEADER_START)?.split(',').next()?.parse().ok()
}

/// The oldest revision that a run's last trainer can have used, if it has had a trainer.
fn revision_in_use(store: &RunStore) -> Result<Option<u32>> {
    if let Ok(Some(status)) = store.status() {
        return Ok(Some(status.config_revision));
    }
    Ok(has_weights(store)?.then_some(0))
}
