//! A run that this process is the one trainer of.

use std::cell::Cell;
use std::path::Path;

use game_rules::Game;
use network::Device;
use replay::{Lease, RunStore};
use serde::Serialize;

use super::origin::Inheritance;
use super::resolved_config::ResolvedConfig;
use crate::cancel::CancelToken;
use crate::config::Config;
use crate::error::Result;
use crate::event::Event;
use crate::event_channel::EventSender;
use crate::patience::with_patience;

/// What every part of training needs: the run, its settings, and the way to and from the caller.
pub(super) struct ClaimedRun<S> {
    pub store: RunStore,
    pub config: Config<S>,
    pub device: Device,
    pub inheritance: Option<Inheritance>,
    pub cancel: CancelToken,
    pub events: EventSender,
    revision: u32,
    /// The configuration that is still to be stored as that revision.
    unstored: Cell<Option<Config<S>>>,
    /// What is still to be said about it.
    remarks: Cell<Vec<Event>>,
    /// No other trainer can take the run until this is dropped.
    _lease: Lease,
}

impl<S: Serialize> ClaimedRun<S> {
    /// Makes the run if it is new, and takes it. There is none if `cancel` comes while an earlier trainer is waited for.
    pub fn claim<G: Game>(
        address: &Path,
        resolved: ResolvedConfig<S>,
        cancel: &CancelToken,
        events: &EventSender,
    ) -> Result<Option<Self>> {
        let store = RunStore::create(address, G::NAME)?;
        let on_wait =
            || events.notice("The last trainer did not leave the run. Taking over if it stays silent for 15 s.");
        let Some(lease) = Lease::take(&store, on_wait, || cancel.is_cancelled())? else { return Ok(None) };
        Ok(Some(Self {
            store: with_patience(
                lease.store().clone(),
                resolved.config.store.patience_seconds,
                cancel,
                events.warner(),
            ),
            config: resolved.config,
            device: resolved.device,
            inheritance: resolved.inheritance,
            cancel: cancel.clone(),
            events: events.clone(),
            revision: resolved.revision,
            unstored: Cell::new(resolved.unstored),
            remarks: Cell::new(resolved.remarks),
            _lease: lease,
        }))
    }

    /// Stores the configuration if it is new, reports its changes, and gives its revision. This comes after the
    /// checkpoint has been read, so that a configuration which does not fit the run is never stored.
    pub fn store_config(&self) -> Result<u32> {
        if let Some(config) = self.unstored.take() {
            config.store(&self.store, self.revision)?;
        }
        for remark in self.remarks.take() {
            self.events.send(remark);
        }
        Ok(self.revision)
    }
}
