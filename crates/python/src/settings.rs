//! Settings as Python gives them: a JSON object from paths to values.

use std::sync::Arc;

use anyhow::Result;
use encoding::Encoder;
use game_rules::Game;
use games::Registration;
use network::Device;
use pipeline::{Config, Layer};
use serde_json::{Map, Value};

pub(crate) fn layers(settings: &str) -> Result<Vec<Layer>> {
    let settings: Map<String, Value> = serde_json::from_str(settings)?;
    Ok(settings.iter().map(|(path, value)| Layer::of(path, value).named("settings")).collect())
}

/// The preset's settings under these changes, for a network that is written in Python and reads `encoder`.
pub(crate) fn config_for_python_network<G: Game>(
    game: &Registration<G>,
    encoder: &Arc<dyn Encoder<G>>,
    changes: &[Layer],
) -> Result<Config<G::Setup>> {
    let spec = encoder.spec();
    // A configuration needs a network that fits its encoder, although this one is never built.
    let network = if spec.is_sparse() { "sparse:0x1" } else { "mlp:0x1" };
    let mut layers = vec![Layer::of("evaluation.batch_size", 256), Layer::of("window.held_out", 0)];
    layers.extend_from_slice(changes);
    layers.extend([Layer::of("encoder", spec.name), Layer::of("network", network)]);

    let mut config = Config::resolve(game, &layers, Device::Cpu)?;
    // Nothing says when the network's weights change, so its answers cannot be remembered.
    config.evaluation.cache = 0;
    Ok(config)
}
