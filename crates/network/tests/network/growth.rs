//! A grown network gives the outputs of the one that it grew from.

use encoding::{
    BlobEncoder, BlobProspectEncoder, BlobStakesEncoder, ChessEncoder, ChessFeatureEncoder, ConnectFourEncoder,
    Encoder, GoEncoder,
};
use evaluator::{Batch, Loader};
use game_rules::{Game, random_move, seeded};
use network::{ModelFile, NativeLoader, Precision, predict_extra_targets};

use crate::models::noisy_model;

/// The logits and values of the first positions of a random game.
fn outputs<G: Game>(encoder: &dyn Encoder<G>, file: &ModelFile) -> Vec<f32> {
    let random = &mut seeded(&[]);
    let mut state = G::start(&Default::default(), random);
    let mut batches = [Batch::new(&encoder.spec())];
    for _ in 0..6 {
        batches[0].push(encoder, &state, &state.moves(), true);
        state.play(random_move(&state, random).unwrap());
    }
    let mut evaluator = NativeLoader::new(Precision::Fp32).load(&file.to_model().unwrap()).unwrap();
    evaluator.evaluate(&mut batches).unwrap();

    let [batch] = &batches;
    let mut outputs: Vec<f32> = (0..6).flat_map(|row| [batch.logits_of(row), batch.values_of(row)].concat()).collect();
    if !encoder.spec().extra_targets.is_empty() {
        outputs.extend(predict_extra_targets(file, batch));
    }
    outputs
}

#[track_caller]
fn assert_grows<G: Game>(encoder: &dyn Encoder<G>, small: &str, large: &str) {
    let old = noisy_model(encoder.spec(), small, 1);
    let grown = old.grow(large.parse().unwrap(), 7).unwrap();
    assert_eq!(grown.network.architecture(), large.parse().unwrap());
    for (before, after) in outputs(encoder, &old).into_iter().zip(outputs(encoder, &grown)) {
        assert!((before - after).abs() < 1e-4, "{small} gives {before}, and {large} gives {after}");
    }
}

#[test]
fn flat_networks_grow() {
    assert_grows(&BlobEncoder, "mlp:1x24", "mlp:3x40");
    assert_grows(&ChessFeatureEncoder, "sparse:0x64", "sparse:1x96");
    assert_grows(&BlobProspectEncoder, "sparse:1x16", "sparse:1x32");
}

#[test]
fn convolutions_grow_with_every_kind_of_head() {
    assert_grows(&ConnectFourEncoder, "resnet:1x8", "resnet:2x12");
    assert_grows(&ChessEncoder, "resnet:1x8", "resnet:2x40");
    assert_grows(&GoEncoder::new(9), "resnet:1x8", "resnet:1x16");
    assert_grows(&ConnectFourEncoder, "spiking:2x4t4", "spiking:3x6t4");
}

#[test]
fn attention_grows_if_its_heads_fit() {
    assert_grows(&BlobStakesEncoder, "attention:1x32", "attention:2x64");
    assert_grows(&BlobStakesEncoder, "attention:2x16", "attention:2x48");
    assert_grows(&BlobStakesEncoder, "attention:1x48", "attention:1x96");
}

#[test]
fn network_that_has_no_room_is_refused() {
    let old = noisy_model(BlobStakesEncoder.spec(), "attention:2x32", 1);
    for other in ["attention:1x64", "attention:2x16", "attention:2x48", "mlp:2x64"] {
        let refusal = old.grow(other.parse().unwrap(), 0).unwrap_err().to_string();
        assert!(refusal.contains(&format!("attention:2x32 cannot grow into {other}")), "{refusal}");
    }
}
