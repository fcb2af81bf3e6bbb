//! Batches are fitted to a GPU's memory, by estimate.

use cli::{Layer, Registration, games};
use game_rules::Game;
use network::{Device, Network};

/// The changes that fit a game's GPU preset, with `network` if one is named, into `free` gigabytes.
fn changes<G: Game>(game: Registration<G>, network: Option<&str>, free: f64) -> Vec<String> {
    let layers: Vec<Layer> = network.iter().map(|network| Layer::of("network", network)).collect();
    let mut config = game.configure(&layers, Device::Cuda(0)).unwrap();
    let network = Network::new(game.find_encoder(&config.encoder).unwrap().spec(), config.network).unwrap();
    let changes = config.fit(&network, (free * 1e9) as u64);
    assert!(
        config.gpu_memory(&network) as f64 <= free * 1e9
            || (config.evaluation.batch_size, config.training.batch_size) == (32, 32)
    );
    changes
}

#[test]
fn every_preset_fits_an_8_gb_card_as_it_is() {
    let all = [
        changes(games::blob(), None, 7.0),
        changes(games::connect_four(), None, 7.0),
        changes(games::chess(), None, 7.0),
    ];
    assert_eq!(all.concat(), [""; 0]);
}

#[test]
fn large_network_gets_smaller_batches() {
    assert!(
        changes(games::chess(), Some("resnet:20x256"), 7.0)[0].starts_with("training.batch_size is halved to 1024")
    );
    assert_eq!(changes(games::chess(), None, 0.1).len(), 12);
}
