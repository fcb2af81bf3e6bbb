//! Builds a checked configuration for a game from layers.

use game_rules::Game;
use games::Registration;
use network::{Device, Network};
use replay::RunStore;
use serde::Serialize;
use serde::de::DeserializeOwned;

use super::layer::Layer;
use super::settings::Config;
use super::torch_need::TorchNeed;
use crate::error::{PipelineError, Result};

impl<S: Clone + Default + Serialize + DeserializeOwned> Config<S> {
    /// The game's own preset with `layers` on top, as they apply to `device`.
    ///
    /// If a run's stored configuration is among the layers, it takes the place of the preset. So a setting that is newer
    /// than the run has its default, whatever the preset has since made of it.
    pub fn resolve<G: Game<Setup = S>>(game: &Registration<G>, layers: &[Layer], device: Device) -> Result<Self> {
        let is_of_run = layers.iter().any(|layer| layer.is_stored);
        let mut all_layers = if is_of_run { Vec::new() } else { Layer::of_preset(game, G::NAME)? };
        all_layers.extend_from_slice(layers);
        Self::defaults(game).with_layers(game, &all_layers, device)
    }

    /// This configuration with `layers` on top, as they apply to `device`.
    pub fn with_layers<G: Game<Setup = S>>(
        self,
        game: &Registration<G>,
        layers: &[Layer],
        device: Device,
    ) -> Result<Self> {
        let mut config = self.merge(layers, device)?;
        let is_given = |path: &str| layers.iter().any(|layer| layer.sets(path));
        (game.setup_rules().adjust)(&mut config.rules, &is_given);
        if !is_encoder_chosen(layers) {
            config.fit_encoder(game);
        }
        config.check(game).map_err(|error| with_place(error, layers))?;
        Ok(config)
    }

    /// Replaces an encoder that does not fit the network and the rules with the game's first one that does. If there is
    /// none, the game's very first is the best one to explain why.
    fn fit_encoder<G: Game<Setup = S>>(&mut self, game: &Registration<G>) {
        let fit_rules = game.encoders().iter().filter(|encoder| self.check_rules_with(&***encoder).is_ok());
        let specs = fit_rules.map(|encoder| encoder.spec());
        let readable = specs.filter(|spec| Network::new(spec.clone(), self.network).is_ok());
        let names: Vec<String> = readable.map(|spec| spec.name).collect();
        if !names.contains(&self.encoder) {
            self.encoder = names.into_iter().next().unwrap_or_else(|| game.encoders()[0].spec().name);
        }
    }

    /// The settings under which a run's models play matches: its stored ones, except those that suit a machine. The
    /// seed stays the preset's too, so that all runs are measured on the same deals.
    pub fn for_play<G: Game<Setup = S>>(game: &Registration<G>, run: &RunStore, device: Device) -> Result<Self> {
        let preset = Self::resolve(game, &[], device)?;
        let Some((_, stored)) = Layer::newest(run)? else {
            return Err(PipelineError::unreadable(run.address(), "the run has no configuration"));
        };
        let mut config = Self::resolve(game, &[stored], device)?;
        config.device = preset.device;
        config.threads = preset.threads;
        config.seed = preset.seed;
        if TorchNeed::check(config.torch_need_to_play(device)).is_err() {
            // Every model plays in every build, whatever precision its run has asked for.
            config.evaluation.precision = preset.evaluation.precision;
        }
        if device == Device::Cpu {
            // Each thread has a batch of its own here, and those of a run that was made on a GPU would not fit.
            config.evaluation.batch_size = config.evaluation.batch_size.min(preset.evaluation.batch_size);
        }
        Ok(config)
    }
}

/// Whether the encoder must stay as the layers have set it. One that a preset or a file names beside a network is only
/// meant for that network, so it need not stay if a later layer changes the network.
fn is_encoder_chosen(layers: &[Layer]) -> bool {
    let Some(last) = layers.iter().rposition(|layer| layer.mentions("encoder")) else { return false };
    let comes_with_network = layers[last].mentions("network") && !layers[last].is_stored;
    let network_changes_later = layers[last + 1..].iter().any(|layer| layer.mentions("network"));
    !(comes_with_network && network_changes_later)
}

/// Adds the file and the line to the refusal of a setting. A refusal begins with the setting's path, and the last
/// layer to set that path is the one at fault.
fn with_place(refusal: PipelineError, layers: &[Layer]) -> PipelineError {
    let cause = refusal.to_string();
    let path = cause.split([' ', ':']).next().unwrap_or_default();
    let at_fault = layers.iter().rev().find(|layer| layer.sets(path));
    match at_fault.and_then(|layer| layer.place_of(path)) {
        Some(place) => PipelineError::usage(format!("{place}: {cause}")),
        None => refusal,
    }
}
