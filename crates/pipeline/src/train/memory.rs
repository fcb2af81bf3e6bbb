//! Estimates the GPU memory that training takes, and fits the batches to what is free.

use encoding::{Spec, Visibility};
use network::{Architecture, Body, Network, Precision};

use crate::config::Config;

/// The bytes of CUDA's context, and of the workspaces of cuDNN and cuBLAS.
const FIXED_BYTES: u64 = 1_200_000_000;
/// The learner's copies of the weights: themselves, AdamW's moments, the gradients and their temporaries.
const LEARNER_COPIES: u64 = 8;
const SMALLEST_BATCH: usize = 32;

/// Estimates, on the high side, of the bytes that each row of a batch takes.
struct RowBytes {
    evaluation: u64,
    training: u64,
}

impl<S> Config<S> {
    /// An estimate of the GPU memory that training takes, in bytes.
    pub fn gpu_memory(&self, network: &Network) -> u64 {
        let copies = LEARNER_COPIES + self.all_lanes() as u64;
        let weights = copies * (network.size() * size_of::<f32>()) as u64;
        let row = self.row_bytes(network.spec());
        let evaluation = row.evaluation * self.evaluation.batch_size as u64;
        let training = row.training * self.training.batch_size as u64;
        FIXED_BYTES + weights + evaluation + training
    }

    /// Halves batches until the estimate is within `free_bytes`, and says what it did.
    pub(super) fn fit_batches(&mut self, network: &Network, free_bytes: u64) -> Vec<String> {
        let mut changes = Vec::new();
        while self.gpu_memory(network) > free_bytes {
            let Some(change) = self.halve_a_batch(network) else { break };
            changes.push(change);
        }
        changes
    }

    /// Halves the batch that takes the most memory and says so, unless both are as small as they go.
    pub(super) fn halve_a_batch(&mut self, network: &Network) -> Option<String> {
        let row = self.row_bytes(network.spec());
        let batches = [
            ("evaluation", &mut self.evaluation.batch_size, row.evaluation),
            ("training", &mut self.training.batch_size, row.training),
        ];
        let reducible = batches.into_iter().filter(|(_, size, _)| **size > SMALLEST_BATCH);
        let (name, size, _) = reducible.max_by_key(|(_, size, row_bytes)| **size as u64 * row_bytes)?;
        *size /= 2;
        Some(format!("{name}.batch_size is halved to {size} to fit the GPU's memory."))
    }

    /// The lanes of self-play's engine, of the gate's two, and of an opponent's. The opponent's network is taken to be
    /// as large as the run's.
    fn all_lanes(&self) -> usize {
        let of_gate = if self.gate.games > 0 { 2 } else { 0 };
        let of_opponent = if self.opponent.is_empty() { 0 } else { 1 };
        (1 + of_gate + of_opponent) * self.evaluation.lanes
    }

    fn row_bytes(&self, spec: &Spec) -> RowBytes {
        let layer = activations_per_layer(self.network, spec);
        let inputs_and_outputs = spec.features_read(Visibility::Hidden) + spec.policy_size();
        // The value has a tower of its own if it sees hidden inputs.
        let towers = if spec.width() > spec.public_width() { 2 } else { 1 };
        let bytes = |precision| if precision == Precision::Fp32 { 4 } else { 2 };

        // Inference holds three layers at once, and as much again is lost between graphs of different sizes.
        let evaluation = self.all_lanes() * (6 * layer + 4 * inputs_and_outputs);
        // Training keeps every layer for the backward pass, which then needs a few more.
        let training = towers * (3 * self.network.blocks + 6) * layer + 4 * inputs_and_outputs;
        RowBytes {
            evaluation: (evaluation * bytes(self.evaluation.precision)) as u64,
            training: (training * bytes(self.training.precision)) as u64,
        }
    }
}

/// The numbers that one layer holds for one position.
fn activations_per_layer(network: Architecture, spec: &Spec) -> usize {
    let cells = || spec.inputs[0].shape[..2].iter().product::<usize>();
    let vectors = match network.body {
        Body::Resnet => cells(),
        // A block of attention keeps about four times as much for each token as another does for a cell.
        Body::Attention => 4 * spec.tokens.iter().map(|kind| kind.count).sum::<usize>(),
        // Every step has its own spikes, and the channels double from block to block.
        Body::Spiking => (cells() * network.time_steps) << network.blocks.saturating_sub(1),
        _ => 1,
    };
    vectors * network.width
}

#[cfg(test)]
mod tests {
    use network::Device;

    use super::*;
    use crate::config::Layer;

    /// The changes that fit chess with `network` into `free` gigabytes.
    fn changes(network: &str, free: f64) -> Vec<String> {
        let game = games::chess();
        let mut config = Config::resolve(&game, &[Layer::of("network", network)], Device::Cuda(0)).unwrap();
        let network = Network::new(game.find_encoder(&config.encoder).unwrap().spec(), config.network).unwrap();
        config.fit_batches(&network, (free * 1e9) as u64)
    }

    #[test]
    fn only_a_network_that_does_not_fit_gets_smaller_batches() {
        assert_eq!(changes("resnet:6x96", 7.0), [""; 0]);
        assert!(changes("resnet:20x256", 7.0)[0].starts_with("training.batch_size is halved to 1024"));
        assert_eq!(changes("resnet:6x96", 0.1).len(), 12);
    }
}
