//! Settles a run's configuration, and takes hold of the run.

use std::path::PathBuf;

use anyhow::Result;
use game_rules::Game;
use network::Device;
use replay::{Lease, RunStore};
use serde::Serialize;

use super::Origin;
use crate::arguments::Train;
use crate::output::log;
use crate::{Config, Layer, Registration, UsageError, halt};

/// A configuration that has passed all its checks. Nothing has been written.
pub(crate) struct Settled<S> {
    address: PathBuf,
    config: Config<S>,
    device: Device,
    /// The configuration without this machine's flags and its revision, if the run does not have it yet.
    to_store: Option<(u32, Config<S>)>,
    /// How it differs from what the user might expect.
    remarks: Vec<String>,
}

impl<S: Clone + Default + PartialEq + Serialize> Settled<S> {
    /// `device` takes the place of the one that the settings name.
    pub fn new<G: Game<Setup = S>>(
        game: &Registration<G>,
        origin: Origin,
        arguments: &Train,
        device: Option<Device>,
    ) -> Result<Self> {
        let Origin { address, store, preset, file, named, .. } = origin;
        let stored = store.as_ref().map(Layer::newest).transpose()?.flatten();
        let source: Vec<Layer> = game.preset_layers(&preset)?.into_iter().chain(file).collect();
        let base = stored.as_ref().map_or(source.clone(), |(_, stored)| vec![stored.clone()]);
        let lasting = [base.clone(), arguments.changes()?].concat();
        let all = [lasting.clone(), arguments.settings.machine()].concat();
        let device = device.map_or_else(|| Layer::device(&all), Ok)?;
        let (lasting, config) = (game.configure(&lasting, device)?, game.configure(&all, device)?);
        let Some((latest, _)) = stored else {
            return Ok(Self { address, config, device, to_store: Some((0, lasting)), remarks: Vec::new() });
        };

        let changes = game.configure(&base, device)?.changes(&lasting);
        if let Some((path, old, new)) =
            changes.iter().find(|(path, ..)| path == "encoder" || path.starts_with("network."))
        {
            let what = "a run keeps its encoder and architecture; start another with --run";
            return Err(UsageError::of(format!("{path} cannot change from {old} to {new}: {what}")));
        }
        let mut remarks: Vec<String> =
            changes.iter().map(|(path, old, new)| format!("{path} changes from {old} to {new}.")).collect();
        let passed_over = game.configure(&[source, arguments.changes()?].concat(), device)?.changes(&lasting);
        if named && !passed_over.is_empty() {
            let list: Vec<String> = passed_over.iter().map(|(path, _, stored)| format!("{path} = {stored}")).collect();
            remarks
                .push(format!("The run's stored configuration holds, unless --set changes it: {}.", list.join(", ")));
        }
        Ok(Self { address, config, device, to_store: (!changes.is_empty()).then_some((latest + 1, lasting)), remarks })
    }
}

/// A run that this process is the trainer of.
pub(super) struct Run<S> {
    pub store: RunStore,
    pub config: Config<S>,
    pub device: Device,
    _lease: Lease,
}

impl<S: Serialize> Run<S> {
    pub fn open<G: Game>(Settled { address, config, device, to_store, remarks }: Settled<S>) -> Result<Self> {
        let waiting = || log("The last trainer did not leave the run. Taking over if it stays silent for 15 s.");
        let lease = Lease::take(&RunStore::create(&address, G::NAME)?, waiting)?;
        remarks.into_iter().for_each(log);
        to_store.map_or(Ok(()), |(revision, config)| config.store(lease.store(), revision))?;
        Ok(Self {
            store: halt::patient(lease.store().clone(), config.store.patience_seconds),
            config,
            device,
            _lease: lease,
        })
    }
}
