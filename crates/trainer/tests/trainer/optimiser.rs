//! The optimiser on its own, with no run.

use encoding::{BlobEncoder, Encoder};
use evaluator::Batch;
use game_rules::{Blob, Game, Values, random_move, seeded};
use network::{Device, Network, Precision};
use replay::Sample;
use tch::{Kind, Tensor};
use trainer::{Examples, Losses, Optimiser, TrainerError, TrainingConfig};

const BATCH_SIZE: usize = 30;

/// The first positions of a round of Blob that is played at random.
fn positions(count: usize) -> Vec<Blob> {
    let random = &mut seeded(&[]);
    let mut round = Blob::series(&Default::default(), random).remove(0).start;
    let mut positions = Vec::new();
    for _ in 0..count {
        positions.push(round.clone());
        round.play(random_move(&round, random).unwrap());
    }
    positions
}

/// Examples whose targets are the first legal move, and a value of 1 for every seat.
fn examples(rows: usize) -> Examples {
    let mut examples = Examples::new(&BlobEncoder.spec());
    for position in positions(rows) {
        examples.push(&BlobEncoder, &Sample::new(position, &[(0, 1.0)], Values([1.0; 8])), 0);
    }
    examples
}

/// An optimiser of a small network, all of whose logits start near `policy_bias`.
fn optimiser(device: Device, precision: Precision, policy_bias: f32) -> Optimiser {
    let network = Network::new(BlobEncoder.spec(), "mlp:1x32".parse().unwrap()).unwrap();
    let mut weights = network.initial_weights(0);
    let bias = network.parameters().iter().find(|parameter| parameter.name == "policy.bias").unwrap();
    weights[bias.range.clone()].fill(policy_bias);

    let mut config = TrainingConfig::default();
    config.batch_size = BATCH_SIZE;
    config.precision = precision;
    Optimiser::new(network, weights, config, device, 1).unwrap()
}

fn losses(optimiser: &Optimiser) -> Losses {
    optimiser.losses_on(std::iter::once(examples(BATCH_SIZE))).unwrap()
}

#[test]
fn trainer_and_search_encode_alike() {
    let mut batch = Batch::new(&BlobEncoder.spec());
    for position in positions(BATCH_SIZE) {
        batch.push(&BlobEncoder, &position, &position.moves(), true);
    }
    assert_eq!(examples(BATCH_SIZE).features(), batch.features());
}

#[test]
fn loss_falls_in_every_precision_on_every_device() {
    let examples = examples(BATCH_SIZE);
    for device in std::iter::once(Device::Cpu).chain(Device::gpus().take(1)) {
        for precision in [Precision::Fp32, Precision::Fp16, Precision::Bf16] {
            let mut optimiser = optimiser(device, precision, 0.0);
            let before = losses(&optimiser);
            for _ in 0..60 {
                optimiser.step(0.003, |_, _| examples.clone()).unwrap();
            }

            let after = losses(&optimiser);
            assert!(after.policy < 0.1 * before.policy, "{device} {precision}: {after:?}");
            assert!(after.value < 0.1 * before.value, "{device} {precision}: {after:?}");
        }
    }
}

#[test]
fn very_low_legal_logits_give_the_same_loss() {
    let plain = losses(&optimiser(Device::Cpu, Precision::Fp32, 0.0));
    let low = losses(&optimiser(Device::Cpu, Precision::Fp32, -1e4));
    assert!((plain.policy - low.policy).abs() < 0.01, "{plain:?} {low:?}");
}

#[test]
fn overflow_is_an_error_and_harms_no_weight() {
    let mut optimiser = optimiser(Device::Cpu, Precision::Fp16, 1e6);
    optimiser.step(0.003, |_, rows| examples(rows.len())).unwrap();
    assert_eq!(optimiser.take_losses(), Err(TrainerError::Diverged));
    assert!(optimiser.weights().unwrap().iter().all(|weight| weight.is_finite()));
}

#[test]
fn memory_that_runs_out_on_a_training_thread_is_reported_as_such() {
    let mut optimiser = optimiser(Device::Cpu, Precision::Fp32, 0.0);
    let result = optimiser.step(0.003, |_, rows| {
        // An exbibyte is more than any address space holds, so the request fails without using any memory.
        let _exbibyte = Tensor::empty([1_i64 << 60], (Kind::Int8, tch::Device::Cpu));
        examples(rows.len())
    });
    assert!(matches!(result, Err(TrainerError::OutOfMemory(_))), "{result:?}");
}
