//! Presets, files of settings and single changes.

use std::fs;

use encoding::ConnectFourEncoder;
use game_rules::Game;
use games::Registration;
use mcts::SearchConfig;
use network::Device;
use pipeline::{Config, Layer, preset_ron};
use proptest::prelude::*;
use replay::RunStore;
use system_tests::fixture_run;

const DEVICES: [Device; 2] = [Device::Cpu, Device::Cuda(0)];

#[test]
fn printed_preset_explains_every_setting() {
    let text = preset_ron(&games::connect_four(), "connect-four").unwrap();
    let lines: Vec<&str> = text.lines().take_while(|line| !line.contains("budgets: [")).collect();
    let is_unexplained = |pair: &&[&str]| pair[1].contains(": ") && !pair.iter().any(|line| line.contains("//"));
    // Only the settings of `play` go without, since they are those of `search`.
    let search_settings = serde_json::to_value(SearchConfig::default()).unwrap().as_object().unwrap().len();
    assert_eq!(lines.windows(2).filter(is_unexplained).count(), search_settings);
    assert!(!text.contains("[`"), "a comment has a link of rustdoc's: {text}");
}

#[test]
fn printed_preset_reads_back_however_it_is_saved() {
    let game = games::connect_four();
    let text = preset_ron(&game, "connect-four").unwrap();
    let utf16 = format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    let latin1 = [b"// caf\xe9\n", text.as_bytes()].concat();
    let variants = [
        text.clone().into(),
        format!("\u{feff}{}", text.replace('\n', "\r\n")).into(),
        text.replace('\n', "\r").into(),
        utf16,
        latin1,
        text.to_uppercase().into(),
        text.replace(": ", " :  ").replace('\n', " \n\n").into(),
    ];

    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("mine.ron");
    for bytes in variants {
        fs::write(&path, bytes).unwrap();
        let file = Layer::from_file(&path).unwrap();
        for device in DEVICES {
            for minutes in [1, 10, 5000] {
                let budget = Layer::of("minutes", minutes);
                let from_file = Config::resolve(&game, &[file.clone(), budget.clone()], device).unwrap();
                assert_eq!(from_file, Config::resolve(&game, &[budget], device).unwrap());
            }
        }
    }
}

#[test]
fn longer_budget_gets_another_network_and_a_larger_window_unless_they_are_set() {
    fn check<G: Game>(game: &Registration<G>, device: Device) {
        let network_and_window = |layers: &[Layer]| {
            let config = Config::resolve(game, layers, device).unwrap();
            (config.network, config.window.most)
        };
        let (short_network, short_window) = network_and_window(&[Layer::of("minutes", 3)]);
        let (long_network, long_window) = network_and_window(&[Layer::of("minutes", 2000)]);
        assert!(short_network != long_network && short_window < long_window, "{} on {device}", G::NAME);
        assert!(long_network.width > short_network.width && long_network.blocks >= short_network.blocks);
        assert_eq!(network_and_window(&[Layer::of("window.most", 77), Layer::of("minutes", 2000)]), (long_network, 77));
    }
    for device in DEVICES {
        check(&games::blob(), device);
        check(&games::connect_four(), device);
        check(&games::chess(), device);
    }
}

#[test]
fn network_gets_an_encoder_that_it_can_read_unless_one_is_set() {
    let encoder = |layers: &[Layer]| Config::resolve(&games::chess(), layers, Device::Cpu).map(|config| config.encoder);
    let resnet = Layer::of("network", "resnet:2x32");
    assert_eq!(encoder(&[]).unwrap(), "features");
    assert_eq!(encoder(std::slice::from_ref(&resnet)).unwrap(), "attacks");
    assert_eq!(encoder(&[Layer::of("encoder", "pieces"), resnet.clone()]).unwrap(), "pieces");

    let refusal = encoder(&[Layer::of("encoder", "features"), resnet]).unwrap_err().to_string();
    assert!(refusal.contains("has sparse inputs, which resnet:2x32 cannot read"), "{refusal}");
}

#[test]
fn each_body_gets_the_encoder_of_blob_that_was_made_for_it() {
    for (network, encoder) in [("attention:1x16", "stakes"), ("mlp:1x16", "standings"), ("sparse:0x16", "prospects")] {
        let config = Config::resolve(&games::blob(), &[Layer::of("network", network)], Device::Cpu).unwrap();
        assert_eq!(config.encoder, encoder);
    }
}

#[test]
fn old_run_takes_nothing_from_a_changed_preset() {
    let run = RunStore::open(fixture_run("connect-four")).unwrap();
    let (_, stored) = Layer::newest(&run).unwrap().unwrap();
    assert!(!stored.sets("store.publish_seconds"), "the run must be older than the setting");

    let game = Registration::new(ConnectFourEncoder, "(store: (publish_seconds: 77))");
    assert_eq!(Config::resolve(&game, &[], Device::Cpu).unwrap().store.publish_seconds, 77.0);
    let resumed = Config::resolve(&game, &[stored.clone(), Layer::of("minutes", 5)], Device::Cpu).unwrap();
    assert_eq!(resumed.store.publish_seconds, 0.0);
    assert_eq!(Config::for_play(&game, &run, Device::Cpu).unwrap().store.publish_seconds, 0.0);

    let under_built_in_preset =
        Config::resolve(&games::connect_four(), &[stored, Layer::of("minutes", 5)], Device::Cpu);
    assert_eq!(under_built_in_preset.unwrap(), resumed);
}

proptest! {
    #[test]
    fn any_setting_is_refused_as_usage_or_is_stored_faithfully(
        path in "(seed|minutes|device|network|rules|rules.cards|search.worlds|search.q_scale|window.most|gpu.seed|[a-z.]{0,6})",
        value in "(-?[0-9]{1,20}|[0-9]\\.[0-9]{1,9}(e-?[0-9]{1,2})?|[ -~]{0,10}|\\PC{0,4})",
    ) {
        let game = games::blob();
        let layer = Layer::from_assignment(&format!("{path}={value}"));
        match layer.and_then(|layer| Config::resolve(&game, &[layer], Device::Cpu)) {
            Err(error) => prop_assert!(error.is_usage(), "{error}"),
            Ok(config) => {
                let stored = Layer::from_ron("stored", &config.to_ron()).unwrap();
                prop_assert_eq!(Config::resolve(&game, &[stored], Device::Cuda(0)).unwrap(), config);
            }
        }
    }
}
