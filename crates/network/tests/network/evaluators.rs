//! Every evaluator agrees with libtorch in fp32 on the CPU, in any batch.

use std::io::Write;

use encoding::{
    BlobEncoder, BlobStakesEncoder, BlobTokenEncoder, ChessEncoder, ChessFeatureEncoder, ChessPieceEncoder,
    ConnectFourEncoder, Encoder, GoEncoder, Spec,
};
use evaluator::{Batch, Loader, Model};
use game_rules::{Game, Status, random_move, seeded};
use network::tch::{self, Kind, Tensor};
use network::{Device, NativeLoader, Precision, TorchLoader, Weights, feature_tensor, predict_extra_targets};

use crate::encoders::{BoardFog, SparseFog};
use crate::models::noisy_model;

/// Positions from random games. In turn, the rows want both outputs, only the policy, and only values.
fn positions<G: Game>(encoder: &dyn Encoder<G>, rows: usize) -> Batch {
    let mut batch = Batch::new(&encoder.spec());
    let random = &mut seeded(&[]);
    let mut state = G::start(&Default::default(), random);
    for row in 0..rows {
        let wants_values = row % 3 != 1;
        let wants_policy = row % 3 != 2;
        let moves = if wants_policy { state.moves() } else { Vec::new() };
        batch.push(encoder, &state, &moves, wants_values);

        state.play(random_move(&state, random).unwrap());
        if state.status() == Status::Over {
            state = G::start(&Default::default(), random);
        }
    }
    batch
}

/// The outputs that the rows of evaluated batches have asked for, in order.
fn wanted_outputs(batches: &[Batch]) -> Vec<f32> {
    let mut outputs = Vec::new();
    for batch in batches {
        for row in 0..batch.len() {
            outputs.extend_from_slice(batch.logits_of(row));
            if batch.wants_values(row) {
                outputs.extend_from_slice(batch.values_of(row));
            }
        }
    }
    outputs
}

/// The outputs that the rows want, when each is evaluated on its own in fp32 on the CPU.
fn reference_outputs(model: &Model, spec: &Spec, batches: &[Batch]) -> Vec<f32> {
    let mut reference = TorchLoader::new(Device::Cpu, Precision::Fp32, 1).load(model).unwrap();
    let mut outputs = Vec::new();
    for batch in batches {
        for row in 0..batch.len() {
            let mut single = [Batch::new(spec)];
            single[0].push_row(batch, row);
            reference.evaluate(&mut single).unwrap();
            outputs.extend(wanted_outputs(&single));
        }
    }
    outputs
}

/// `tolerance` is the error that is allowed, as a share of the largest output.
fn assert_agrees_with_fp32<G: Game>(encoder: &dyn Encoder<G>, architecture: &str, loader: impl Loader, tolerance: f32) {
    let model_of = |version| noisy_model(encoder.spec(), architecture, version).to_model().unwrap();
    let mut evaluator = loader.load(&model_of(0)).unwrap();

    for (version, sizes) in [(0, vec![1]), (0, vec![40, 0, 27]), (1, vec![70]), (1, vec![2])] {
        let model = model_of(version);
        let mut batches: Vec<Batch> = sizes.iter().map(|&rows| positions(encoder, rows)).collect();
        evaluator.update(&model).unwrap();
        evaluator.evaluate(&mut batches).unwrap();

        let found = wanted_outputs(&batches);
        let expected = reference_outputs(&model, &encoder.spec(), &batches);
        let largest = expected.iter().map(|output| output.abs()).fold(0.0, f32::max);
        let error = found.iter().zip(&expected).map(|(found, expected)| (found - expected).abs()).fold(0.0, f32::max);
        assert!(
            largest > 0.02 && error <= tolerance * largest,
            "{} {architecture}: off by {error} of {largest}",
            G::NAME
        );
    }
}

fn assert_all_agree(loader: impl Loader + Copy, tolerance: f32) {
    assert_agrees_with_fp32(&BlobEncoder, "mlp:2x32", loader, tolerance);
    assert_agrees_with_fp32(&BlobTokenEncoder, "attention:2x48", loader, tolerance);
    assert_agrees_with_fp32(&BlobStakesEncoder, "attention:1x32", loader, tolerance);
    assert_agrees_with_fp32(&ConnectFourEncoder, "mlp:1x32", loader, tolerance);
    assert_agrees_with_fp32(&ConnectFourEncoder, "resnet:2x16", loader, tolerance);
    assert_agrees_with_fp32(&ChessEncoder, "resnet:1x16", loader, tolerance);
    assert_agrees_with_fp32(&GoEncoder::new(9), "resnet:1x8", loader, tolerance);
    assert_agrees_with_fp32(&BoardFog, "resnet:1x5", loader, tolerance);
    assert_agrees_with_fp32(&ChessFeatureEncoder, "sparse:0x144", loader, tolerance);
    assert_agrees_with_fp32(&SparseFog, "sparse:1x21", loader, tolerance);
}

#[test]
fn native_back_end_agrees_with_libtorch() {
    let loader = NativeLoader::new(Precision::Fp32);
    assert_all_agree(loader, 1e-4);
    assert_agrees_with_fp32(&ChessPieceEncoder, "spiking:2x8t8", loader, 0.01);
    assert_agrees_with_fp32(&BoardFog, "spiking:2x4t3", loader, 0.01);
}

#[test]
fn integer_weights_agree_with_fp32() {
    assert_all_agree(NativeLoader::new(Precision::Auto), 0.005);
}

#[test]
fn output_is_the_same_alone_and_in_any_batch() {
    assert_all_agree(TorchLoader::new(Device::Cpu, Precision::Fp32, 70), 1e-4);
}

/// A potential that rounding carries over the threshold changes a whole spike, so half precision only comes near.
#[test]
fn spiking_output_is_the_same_alone_and_in_any_batch() {
    let loader = |precision| TorchLoader::new(Device::Cpu, precision, 70);
    for (loader, tolerance) in [(loader(Precision::Fp32).staged(), 0.01), (loader(Precision::Bf16), 0.35)] {
        assert_agrees_with_fp32(&ChessPieceEncoder, "spiking:2x8t8", loader, tolerance);
    }
}

#[test]
fn half_precision_agrees_with_fp32() {
    assert_all_agree(TorchLoader::new(Device::Cpu, Precision::Bf16, 70), 0.05);
    assert_all_agree(TorchLoader::new(Device::Cpu, Precision::Fp16, 70), 0.01);
}

#[test]
fn staged_buffers_agree_with_fp32() {
    assert_all_agree(TorchLoader::new(Device::Cpu, Precision::Fp32, 70).staged(), 1e-4);
}

#[test]
fn cuda_agrees_with_fp32_on_the_cpu() {
    let Some(gpu) = Device::gpus().next() else {
        assert!(std::env::var_os("TABULA_TEST_GPU").is_none(), "TABULA_TEST_GPU is set, and no GPU can be used");
        writeln!(std::io::stderr().lock(), "skipped: the CUDA evaluator needs a GPU").unwrap();
        return;
    };
    std::thread::scope(|scope| {
        for (precision, tolerance) in [(Precision::Fp32, 0.01), (Precision::Fp16, 0.01), (Precision::Bf16, 0.05)] {
            scope.spawn(move || assert_all_agree(TorchLoader::new(gpu, precision, 70), tolerance));
        }
        let loader = TorchLoader::new(gpu, Precision::Fp16, 70);
        assert_agrees_with_fp32(&ChessPieceEncoder, "spiking:2x8t8", loader, 0.35);
    });
}

#[test]
fn native_extra_targets_are_those_that_libtorch_trains() {
    let encoder = GoEncoder::new(9);
    let spec = encoder.spec();
    let batch = positions(&encoder, 5);
    for architecture in ["resnet:1x8", "mlp:1x16"] {
        let model = noisy_model(spec.clone(), architecture, 0);
        let weights = Weights::new(&model.network, &Tensor::from_slice(&model.weights));
        let features = feature_tensor(&spec, batch.features(), spec.width(), Kind::Float, tch::Device::Cpu);
        let (_, trained) = weights.forward_for_training(&features);

        let expected = trained.narrow(1, spec.value_outputs() as i64, spec.extra_outputs() as i64);
        let found = Tensor::from_slice(&predict_extra_targets(&model, &batch)).view([5, -1]);
        assert!(found.allclose(&expected, 1e-4, 1e-5, false), "{architecture}");
    }
}
