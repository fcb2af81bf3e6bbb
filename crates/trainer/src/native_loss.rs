//! The loss and its gradient with the native back end.

use std::ops::Range;

use kernels::Kernels;
use network::{NativeNetwork, Network, Pass};

use crate::adamw::AdamW;
use crate::loss::{CpuLoss, GradientFunction};
use crate::policy_gradient::{advantage_scale, surrogate};
use crate::{Examples, Losses, TrainingConfig};

pub(crate) struct NativeLoss {
    pub network: Network,
    pub config: TrainingConfig,
}

impl CpuLoss for NativeLoss {
    fn is_loss_scaled(&self) -> bool {
        false
    }

    fn gradient_at<'a>(&'a self, adamw: &'a AdamW) -> GradientFunction<'a> {
        let network = NativeNetwork::new(&self.network, &adamw.weights);
        Box::new(move |examples, gradient| {
            gradient.fill(0.0);
            self.sum_losses(&network, examples, |pass, of_logits, of_values| {
                network.backward(&examples.batch, pass, of_logits, of_values, gradient);
            })
        })
    }

    fn mean_losses_at(&self, weights: &[f32], batches: &mut dyn Iterator<Item = Examples>) -> Losses {
        let network = NativeNetwork::new(&self.network, weights);
        let mut sums = Losses::default();
        let mut samples = 0;
        for examples in batches {
            sums.add(self.sum_losses(&network, &examples, |_, _, _| {}));
            samples += examples.len() as u64;
        }
        sums.mean_over(samples)
    }
}

impl NativeLoss {
    /// The summed losses of the examples. `backward` is given each forward pass, with the gradients of the batch's mean
    /// loss with respect to its logits and its values.
    fn sum_losses(
        &self,
        network: &NativeNetwork,
        examples: &Examples,
        mut backward: impl FnMut(&Pass, &[f32], &[f32]),
    ) -> Losses {
        let advantage_scale = advantage_scale(&examples.policy_gradient);
        let mut sums = Losses::default();
        for rows in network.passes(&examples.batch) {
            let pass = network.forward(&examples.batch, rows.clone());
            let (value, of_values) = self.value_loss(examples, rows.start, &pass);
            let (policy, of_logits) = self.policy_loss(examples, rows, &pass, advantage_scale);
            backward(&pass, &of_logits, &of_values);
            sums.add(Losses { policy, value });
        }
        sums
    }

    /// The summed policy loss of some rows, and the gradient with respect to their logits.
    fn policy_loss(
        &self,
        examples: &Examples,
        rows: Range<usize>,
        pass: &Pass,
        advantage_scale: f32,
    ) -> (f64, Vec<f32>) {
        let kernels = Kernels::fastest();
        let first_move = examples.batch.span(rows.start).start;
        let targets = &examples.policy[first_move..];
        let moves_of = |row: usize| {
            let in_batch = examples.batch.span(row);
            in_batch.start - first_move..in_batch.end - first_move
        };

        let mut policies = pass.logits.clone();
        let mut log_policies = pass.logits.clone();
        let mut gradient = vec![0.0; policies.len()];
        let mut loss_sum = 0.0;

        for moves in rows.clone().map(moves_of) {
            let log_total = kernels.softmax(&mut policies[moves.clone()], 1.0);
            for log_probability in &mut log_policies[moves.clone()] {
                *log_probability -= log_total;
            }
            let policy = Policy { probabilities: &policies[moves.clone()], logs: &log_policies[moves.clone()] };
            loss_sum += f64::from(policy.cross_entropy(&targets[moves.clone()], &mut gradient[moves]));
        }

        for &(row, sample) in examples.policy_gradient.iter().filter(|(row, _)| rows.contains(row)) {
            let moves = moves_of(row);
            let policy = Policy { probabilities: &policies[moves.clone()], logs: &log_policies[moves.clone()] };
            let gradient = &mut gradient[moves];

            let played = usize::from(sample.move_index);
            let log_ratio = policy.logs[played] - sample.probability.ln();
            let (loss, derivative) = surrogate(log_ratio, sample.advantage / advantage_scale);
            policy.add_gradient_of_log(played, derivative, gradient);
            loss_sum += f64::from(loss + policy.entropy_loss(self.config.entropy as f32, gradient));
        }

        let share = 1.0 / self.config.batch_size as f32;
        for of_logit in &mut gradient {
            *of_logit *= share;
        }
        (loss_sum, gradient)
    }

    /// The summed value loss of the pass that starts at `first_row`, and the gradient with respect to its values.
    fn value_loss(&self, examples: &Examples, first_row: usize, pass: &Pass) -> (f64, Vec<f32>) {
        let share = (self.config.value_weight / self.config.batch_size as f64) as f32;
        let first_value = first_row * self.network.spec().trained_outputs();
        let targets = examples.values[first_value..].iter().zip(&examples.value_weights[first_value..]);

        let mut gradient = Vec::with_capacity(pass.values.len());
        let mut loss_sum = 0.0;
        for (value, (target, weight)) in pass.values.iter().zip(targets) {
            let error = value - target;
            loss_sum += f64::from(weight * error * error);
            gradient.push(2.0 * share * weight * error);
        }
        (loss_sum, gradient)
    }
}

/// The network's policy in one position. Each method adds to the gradient with respect to the logits.
struct Policy<'a> {
    probabilities: &'a [f32],
    logs: &'a [f32],
}

impl Policy<'_> {
    /// The cross-entropy against a target, which is all zeros for a sample that has none.
    fn cross_entropy(&self, target: &[f32], gradient: &mut [f32]) -> f32 {
        let target_total: f32 = target.iter().sum();
        for ((of_logit, probability), target) in gradient.iter_mut().zip(self.probabilities).zip(target) {
            *of_logit += target_total * probability - target;
        }
        -target.iter().zip(self.logs).map(|(target, log)| target * log).sum::<f32>()
    }

    /// Adds `scale` times the gradient of one move's log probability.
    fn add_gradient_of_log(&self, chosen: usize, scale: f32, gradient: &mut [f32]) {
        for (of_logit, probability) in gradient.iter_mut().zip(self.probabilities) {
            *of_logit -= scale * probability;
        }
        gradient[chosen] += scale;
    }

    /// The entropy times `-weight`.
    fn entropy_loss(&self, weight: f32, gradient: &mut [f32]) -> f32 {
        let terms = || self.probabilities.iter().zip(self.logs);
        let entropy = -terms().map(|(probability, log)| probability * log).sum::<f32>();
        for (of_logit, (probability, log)) in gradient.iter_mut().zip(terms()) {
            *of_logit += weight * probability * (log + entropy);
        }
        -weight * entropy
    }
}

#[cfg(all(test, feature = "torch"))]
mod tests {
    use encoding::{
        BlobEncoder, BlobStakesEncoder, BlobTokenEncoder, ChessFeatureEncoder, ConnectFourEncoder, Encoder,
        OthelloEncoder,
    };
    use game_rules::rand::RngExt;
    use game_rules::{Game, Status, Values, random_move, seeded};
    use network::{Device, Precision};
    use replay::{PolicyGradientSample, Sample};

    use super::*;
    use crate::torch::Objective;

    /// Positions of random games. Every third has a move that learns by policy gradient in place of a policy target.
    fn examples<G: Game>(encoder: &dyn Encoder<G>) -> Examples {
        let mut examples = Examples::new(&encoder.spec());
        let random = &mut seeded(&[]);
        let mut state = G::start(&Default::default(), random);
        for row in 0..90 {
            let last_move = state.moves().len() as u16 - 1;
            let policy = [(0, 0.25), (last_move, 0.75)];
            let values = Values(std::array::from_fn(|_| random.random_range(-1.0..1.0)));
            let mut sample = Sample::new(state.clone(), &policy, values);
            sample.draw = Some(random.random());
            sample.end = Some(&state).filter(|_| row % 5 != 0);
            if row % 3 == 0 {
                // These ratios fall on both sides of the clipping range, inside it, and past the limit of `log r`.
                let probability = [0.05, 0.5, 1.0, 1.5][row % 4] / f32::from(last_move + 1);
                sample.policy = &[];
                sample.policy_gradient = Some(PolicyGradientSample::new(last_move, probability, values.0[0]));
            }
            examples.push(encoder, &sample, 0);

            state.play(random_move(&state, random).unwrap());
            if state.status() == Status::Over {
                state = G::start(&Default::default(), random);
            }
        }
        examples
    }

    fn assert_agrees_with_libtorch<G: Game>(encoder: &dyn Encoder<G>, architecture: &str) {
        let network = Network::new(encoder.spec(), architecture.parse().unwrap()).unwrap();
        let config = TrainingConfig { precision: Precision::Fp32, value_weight: 3.0, ..TrainingConfig::default() };
        let random = &mut seeded(&[1]);
        let noisy = network.initial_weights(0).into_iter().map(|weight| weight + random.random_range(-0.04..0.04));
        let adamw = AdamW::fresh(noisy.collect());
        let examples = examples(encoder);

        let compute = |loss: &dyn CpuLoss| {
            let mut gradient = vec![f32::NAN; network.flat_len()];
            let losses = loss.gradient_at(&adamw)(&examples, &mut gradient);
            (losses, gradient)
        };
        let (expected_losses, expected) = compute(&Objective::new(&network, &config, Device::Cpu));
        let (losses, found) = compute(&NativeLoss { network: network.clone(), config });

        assert!((losses.policy / expected_losses.policy - 1.0).abs() < 1e-4, "{losses:?} {expected_losses:?}");
        assert!((losses.value / expected_losses.value - 1.0).abs() < 1e-4, "{losses:?} {expected_losses:?}");
        for parameter in network.parameters() {
            let (found, expected) = (&found[parameter.range.clone()], &expected[parameter.range.clone()]);
            let size: f32 = expected.iter().map(|number| number.abs()).sum();
            let error: f32 = found.iter().zip(expected).map(|(found, expected)| (found - expected).abs()).sum();
            // The bias that all cards of a hand share has no gradient, apart from rounding.
            let tolerance = if parameter.name == "policy.hand.bias" { 1e-7_f32.max(1e-3 * size) } else { 1e-3 * size };
            assert!(size > 0.0 && error < tolerance, "{architecture} {}: off by {error} of {size}", parameter.name);
        }
    }

    #[test]
    fn losses_and_gradients_agree_with_libtorch() {
        assert_agrees_with_libtorch(&BlobEncoder, "mlp:2x72");
        assert_agrees_with_libtorch(&BlobTokenEncoder, "attention:1x48");
        assert_agrees_with_libtorch(&BlobStakesEncoder, "attention:2x64");
        assert_agrees_with_libtorch(&ConnectFourEncoder, "mlp:1x21");
        assert_agrees_with_libtorch(&OthelloEncoder, "mlp:1x24");
        assert_agrees_with_libtorch(&ChessFeatureEncoder, "sparse:0x72");
        assert_agrees_with_libtorch(&ChessFeatureEncoder, "sparse:1x21");
    }
}
