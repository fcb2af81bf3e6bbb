//! Works out a run's configuration from what the run has stored and what the caller asks for.

use std::cell::RefCell;
use std::path::Path;

use game_rules::Game;
use games::Registration;
use network::Device;
use replay::RunStore;
use serde::Serialize;
use serde::de::DeserializeOwned;

use super::larger_network::larger_network;
use super::origin::{Inheritance, Origin};
use crate::config::{Change, Config, Layer, choose_device};
use crate::error::{PipelineError, Result};
use crate::event::Event;
use crate::runs::has_weights;

/// The settings that the caller asks for.
#[derive(Default)]
pub(super) struct Request {
    pub preset: Option<String>,
    pub file: Option<Layer>,
    /// Single changes. Unlike the preset and the file, they also apply to a run that exists.
    pub changes: Vec<Layer>,
    /// The settings of this machine, which the run does not store.
    pub machine: Vec<Layer>,
    /// It takes the place of the device that the settings name.
    pub device: Option<Device>,
}

impl Request {
    /// The changes, in which a budget of time takes the place of a stored one of iterations.
    fn complete_changes(&self) -> Vec<Layer> {
        let mut changes = self.changes.clone();
        if any_sets(&changes, "minutes") && !any_sets(&changes, "iterations") {
            changes.push(Layer::of("iterations", 0));
        }
        changes
    }
}

/// A configuration that has passed all its checks. Nothing has been written.
pub(super) struct ResolvedConfig<S> {
    pub config: Config<S>,
    pub device: Device,
    pub revision: u32,
    /// The configuration without this machine's settings, if the run does not have that revision yet.
    pub unstored: Option<Config<S>>,
    /// What the run is still to take over from the model or run that `from` names.
    pub inheritance: Option<Inheritance>,
    /// How it differs from what the user might expect.
    pub remarks: Vec<Event>,
}

impl<S: Clone + Default + Serialize + DeserializeOwned> ResolvedConfig<S> {
    /// `store` is the run at `address`, if it exists.
    pub fn new<G: Game<Setup = S>>(
        game: &Registration<G>,
        address: &Path,
        store: Option<&RunStore>,
        request: &Request,
    ) -> Result<Self> {
        let mut remarks = Vec::new();
        let (revision, stored) = stored_layer(store, request, &mut remarks)?;
        let is_resumed = stored.is_some();
        let preset = Layer::of_preset(game, request.preset.as_deref().unwrap_or(G::NAME))?;
        let single_changes = request.complete_changes();
        let file_and_changes = [request.file.as_slice(), &single_changes].concat();

        // `asked` is what the user asks for now, and `base` is what that is laid over.
        let (base, asked) = match stored {
            Some(stored) => (vec![stored], &single_changes),
            None => (preset.clone(), &file_and_changes),
        };
        let mut lasting_layers = [&base[..], asked].concat();
        let device = match request.device {
            Some(device) => device,
            None => choose_device_with_remarks(&[&lasting_layers[..], &request.machine].concat(), &mut remarks)?,
        };
        let mut lasting = Config::resolve(game, &lasting_layers, device)?;

        let needs_origin = !lasting.from.is_empty() && !store.map_or(Ok(false), has_weights)?;
        let origin = if needs_origin { Some(find_origin(game, &lasting.from, &mut remarks)?) } else { None };
        let leaves_network_open = !is_resumed && !any_sets(asked, "network") && !any_sets(asked, "encoder");
        if let Some(origin) = origin.as_ref().filter(|_| leaves_network_open) {
            lasting_layers.extend(origin.make_room(game, &lasting));
            lasting = Config::resolve(game, &lasting_layers, device)?;
        }

        let config = Config::resolve(game, &[&lasting_layers[..], &request.machine].concat(), device)?;
        let changes = Config::resolve(game, &base, device)?.changes(&lasting);
        let asked_changes = changes.iter().filter(|change| any_sets(asked, &change.path));
        remarks.extend(warnings::<G>(&config, device, asked_changes, is_resumed));

        let mut inheritance = None;
        if let Some(origin) = origin {
            let (inherited, remark) = origin.pass_on(game, &config, address)?;
            inheritance = Some(inherited);
            remarks.push(remark);
        }
        if !is_resumed {
            return Ok(Self { config, device, revision, unstored: Some(lasting), inheritance, remarks });
        }

        refuse_other_network(&changes)?;
        for Change { path, old, new } in &changes {
            remarks.push(Event::Notice(format!("{path} changes from {old} to {new}.")));
        }
        let as_new_run = Config::resolve(game, &[preset, file_and_changes].concat(), device)?;
        if request.preset.is_some() || request.file.is_some() {
            remarks.extend(stored_settings_notice(&as_new_run.changes(&lasting)));
        }
        remarks.extend(larger_network(game, &config, device)?.map(Event::LargerNetwork));

        if changes.is_empty() {
            return Ok(Self { config, device, revision, unstored: None, inheritance, remarks });
        }
        Ok(Self { config, device, revision: revision + 1, unstored: Some(lasting), inheritance, remarks })
    }
}

fn find_origin<G: Game>(game: &Registration<G>, from: &str, remarks: &mut Vec<Event>) -> Result<Origin> {
    let remarks = RefCell::new(remarks);
    Origin::find(game, from, &|warning| remarks.borrow_mut().push(Event::Warning(warning)))
}

/// Warns of each of the user's changes that has no effect, and of settings that do not go together.
fn warnings<'a, G: Game>(
    config: &Config<G::Setup>,
    device: Device,
    changes: impl Iterator<Item = &'a Change>,
    is_resumed: bool,
) -> Vec<Event> {
    let mut warnings = Vec::new();
    for Change { path, .. } in changes {
        let is_unused_time = path == "minutes" && is_resumed && config.iterations > 0;
        let reason =
            if is_unused_time { Some("the budget is in iterations") } else { config.why_idle::<G>(device, path) };
        if let Some(reason) = reason {
            warnings.push(Event::Warning(format!("{path} has no effect: {reason}")));
        }
    }
    if config.largest_window() < config.selfplay.shard_samples as u64 {
        let loss = "so some samples of self-play leave the window before they are learnt from";
        warnings.push(Event::Warning(format!("window.most is below selfplay.shard_samples, {loss}")));
    }
    warnings
}

fn any_sets(layers: &[Layer], path: &str) -> bool {
    layers.iter().any(|layer| layer.sets(path))
}

/// The run's revision and settings. A run that has none gives the revision that its first are to have.
///
/// Only a file of settings may stand in for a lost configuration. A preset may not, since naming one is how a run is
/// usually resumed.
fn stored_layer(store: Option<&RunStore>, request: &Request, remarks: &mut Vec<Event>) -> Result<(u32, Option<Layer>)> {
    let has_whole_file = request.file.as_ref().is_some_and(|file| file.text("game").is_some());
    match store.map_or(Ok(None), Layer::newest) {
        Ok(Some((revision, stored))) => Ok((revision, Some(stored))),
        Ok(None) => Ok((0, None)),
        Err(PipelineError::MissingConfig { file, revision }) if has_whole_file => {
            remarks.push(Event::Warning(format!("{file} was missing, so the settings of the file take its place")));
            Ok((revision, None))
        }
        Err(error) => Err(error),
    }
}

fn choose_device_with_remarks(layers: &[Layer], remarks: &mut Vec<Event>) -> Result<Device> {
    let remarks = RefCell::new(remarks);
    choose_device(layers, &|notice| remarks.borrow_mut().push(Event::Notice(notice)))
}

fn refuse_other_network(changes: &[Change]) -> Result<()> {
    for Change { path, old, new } in changes {
        let rule = match path.split('.').next() {
            Some("encoder" | "network") => {
                "a run keeps its encoder and architecture; start another with --run, and give it this one with --from"
            }
            Some("from") => "only a new run can start from another; name one with --run",
            _ => continue,
        };
        return Err(PipelineError::usage(format!("{path} cannot change from {old} to {new}: {rule}")));
    }
    Ok(())
}

/// Names the stored settings that hold against those of the preset or file which the user named.
fn stored_settings_notice(differences: &[Change]) -> Option<Event> {
    if differences.is_empty() {
        return None;
    }
    let settings: Vec<String> = differences.iter().map(|change| format!("{} = {}", change.path, change.new)).collect();
    let settings = settings.join(", ");
    Some(Event::Notice(format!("The run's stored configuration holds, unless --set changes it: {settings}.")))
}
