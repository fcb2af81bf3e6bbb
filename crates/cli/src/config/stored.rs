//! A configuration as a run stores it: RON, under a first line that gives its format and checksum.

use anyhow::{Context, Result, bail};
use replay::{Item, RunStore};
use serde::Serialize;
use xxhash_rust::xxh3::xxh3_64_with_seed;

use crate::{Config, Layer};

const FORMAT: u32 = 1;
const OPENING: &str = "// Tabula configuration, format ";

fn first_line(format: u32, ron: &str) -> String {
    let checksum = xxh3_64_with_seed(ron.replace('\r', "").as_bytes(), format.into());
    format!("{OPENING}{format}, checksum {checksum:016x}. Change it with `tabula train --set`.")
}

impl<S: Serialize> Config<S> {
    pub(crate) fn store(&self, store: &RunStore, revision: u32) -> Result<()> {
        let ron = self.to_ron();
        Ok(store.write(Item::Config(revision), format!("{}\n{ron}", first_line(FORMAT, &ron)).as_bytes())?)
    }
}

impl Layer {
    /// A run's newest configuration and its revision, if it has one.
    pub(crate) fn newest(store: &RunStore) -> Result<Option<(u32, Self)>> {
        store.configs()?.pop().map(|revision| Ok((revision, Self::stored(store, revision)?))).transpose()
    }

    pub(crate) fn stored(store: &RunStore, revision: u32) -> Result<Self> {
        let name = store.address_of(Item::Config(revision));
        let bytes = store.read(Item::Config(revision)).context(name.clone())?.unwrap_or_default();
        let text = String::from_utf8_lossy(&bytes);
        let (first, ron) = text.trim_start_matches('\u{feff}').split_once('\n').unwrap_or_default();
        match first.strip_prefix(OPENING).and_then(|rest| rest.split(',').next()?.parse().ok()) {
            Some(FORMAT) if first.trim_end() == first_line(FORMAT, ron) => Self::from_ron(&name, ron),
            Some(format) if format > FORMAT => bail!("{name}: it has format {format}, which needs a newer Tabula"),
            _ => bail!(
                "{name}: it is damaged or was edited. Move it out of the run, and name it or a preset to `train` or \
                 `trainer`; `--set` is the way to change a setting"
            ),
        }
    }
}
