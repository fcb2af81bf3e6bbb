//! Settles a run's configuration, and takes hold of its folder.

use std::fs::{File, TryLockError};
use std::path::PathBuf;

use anyhow::{Context, Result, bail};
use game_rules::Game;
use network::Device;
use replay::{Item, RunStore};

use super::Origin;
use crate::arguments::Train;
use crate::output::log;
use crate::{Config, Layer, Registration, UsageError};

/// The first line of a stored configuration.
const FORMAT: &str = "// Tabula configuration, format 1. Change it with `tabula train --set`.\n";

pub(super) struct Run<S> {
    pub store: RunStore,
    pub folder: PathBuf,
    pub config: Config<S>,
    pub device: Device,
    /// The system lets go of it when the process ends, however it does.
    _lock: File,
}

impl<S: Clone + Default + PartialEq + serde::Serialize> Run<S> {
    /// Writes nothing until the whole configuration has passed its checks.
    pub fn open<G: Game<Setup = S>>(game: &Registration<G>, origin: Origin, arguments: &Train) -> Result<Self> {
        let Origin { folder, preset, file, named, stored, .. } = origin;
        let source: Vec<Layer> = game.preset_layers(&preset)?.into_iter().chain(file).collect();
        let base = stored.as_ref().map_or(source.clone(), |(_, stored)| vec![stored.clone()]);
        let lasting = [base.clone(), arguments.changes()?].concat();
        let all = [lasting.clone(), arguments.settings.machine()].concat();
        let device = Layer::device(&all)?;
        let (to_store, config) = (game.configure(&lasting, device)?, game.configure(&all, device)?);

        let mut revision = Some(0);
        if let Some((latest, _)) = stored {
            let before = game.configure(&base, device)?;
            let changes = before.changes(&to_store);
            if let Some((path, old, new)) =
                changes.iter().find(|(path, ..)| path == "encoder" || path.starts_with("network."))
            {
                let what = "a run keeps its encoder and architecture; start another with --run";
                return Err(UsageError::of(format!("{path} cannot change from {old} to {new}: {what}")));
            }
            changes.iter().for_each(|(path, old, new)| log(format!("{path} changes from {old} to {new}.")));
            let passed_over = game.configure(&[source, arguments.changes()?].concat(), device)?.changes(&to_store);
            if named && !passed_over.is_empty() {
                let list: Vec<String> =
                    passed_over.iter().map(|(path, _, stored)| format!("{path} = {stored}")).collect();
                log(format!("The run's stored configuration holds, unless --set changes it: {}.", list.join(", ")));
            }
            revision = (!changes.is_empty()).then_some(latest + 1);
        }

        let store = RunStore::create(&folder)?;
        let lock =
            File::create(folder.join("train.lock")).with_context(|| format!("cannot write in {}", folder.display()))?;
        // A file system without locks still refuses a second writer of any one file.
        if let Err(TryLockError::WouldBlock) = lock.try_lock() {
            bail!("another `train` is at work on {}", folder.display());
        }
        if let Some(revision) = revision {
            store.write(Item::Config(revision), format!("{FORMAT}{}", to_store.to_ron()).into())?;
        }
        Ok(Self { store, folder, config, device, _lock: lock })
    }
}
