//! The loss and its gradient with libtorch.

use network::{Network, Weights, feature_tensor, sum_per_move};
use tch::{Device, Kind, Tensor};

use super::targets::Targets;
use super::tensors::to_vec;
use crate::adamw::AdamW;
use crate::loss::{CpuLoss, GradientFunction};
use crate::{Examples, Losses, TrainingConfig};

/// Reads the two sums that [`Objective::loss_sums`] gives.
pub(super) fn read_losses(sums: &Tensor) -> Losses {
    let sums = to_vec(&sums.detach());
    Losses { policy: sums[0].into(), value: sums[1].into() }
}

/// What training minimises, on any device.
pub(crate) struct Objective {
    pub network: Network,
    pub config: TrainingConfig,
    /// The precision that the network computes in.
    pub kind: Kind,
}

impl Objective {
    pub fn new(network: &Network, config: &TrainingConfig, device: network::Device) -> Self {
        Self { network: network.clone(), config: config.clone(), kind: config.precision.kind(device) }
    }

    /// The fp32 weights as a tensor that the network computes with, and that has a gradient.
    pub fn trainable(&self, weights: &Tensor) -> Tensor {
        weights.to_kind(self.kind).detach().set_requires_grad(true)
    }

    /// The features of `examples` as the numbers that the network reads.
    pub fn features(&self, examples: &Examples, device: Device) -> Tensor {
        let spec = self.network.spec();
        feature_tensor(spec, examples.features(), spec.width(), self.kind, device)
    }

    /// The policy loss and the value loss, each summed over a batch, as two fp32 numbers.
    pub(super) fn loss_sums(&self, weights: &Weights, features: &Tensor, targets: &Targets) -> Tensor {
        let (logits, values) = weights.forward_for_training(features);

        let legal_logits =
            sum_per_move(self.network.spec(), &logits.gather(1, &targets.indices, false)) + &targets.mask;
        let log_policy = legal_logits.log_softmax(1, Kind::Float);
        let mut policy_loss = -(&log_policy * &targets.policy).sum(Kind::Float);
        if let Some(policy_gradient) = &targets.policy_gradient {
            policy_loss += policy_gradient.loss_sum(&log_policy, self.config.entropy);
        }

        let error = values - &targets.values;
        let value_loss = (&error * &error * &targets.value_weights).sum(Kind::Float);
        Tensor::stack(&[policy_loss, value_loss], 0)
    }

    /// The fp32 gradient of `loss_sums` with respect to `flat`. It is divided by the size of the whole batch, so the
    /// gradients of a batch's parts add up to that of its mean loss. If the loss is scaled, so is the gradient.
    pub fn gradient(&self, loss_sums: &Tensor, flat: &Tensor, loss_scale: &Tensor) -> Tensor {
        let policy_loss = loss_sums.get(0);
        let value_loss = loss_sums.get(1);
        let mut loss = (policy_loss + value_loss * self.config.value_weight) / self.config.batch_size as f64;
        if self.is_loss_scaled() {
            loss *= loss_scale;
        }

        let mut gradients = Tensor::run_backward(&[loss], &[flat], false, false);
        gradients.remove(0).to_kind(Kind::Float)
    }

    /// The mean losses under the fp32 `weights`.
    pub fn mean_losses(&self, weights: &Tensor, batches: impl Iterator<Item = Examples>) -> Losses {
        let _inference = tch::no_grad_guard();
        let device = weights.device();
        let weights = Weights::new(&self.network, &weights.to_kind(self.kind));

        let mut sums = Tensor::zeros([2], (Kind::Float, device));
        let mut samples = 0;
        for examples in batches {
            let features = self.features(&examples, device);
            let targets = Targets::of(self.network.spec(), &examples, device);
            sums += self.loss_sums(&weights, &features, &targets);
            samples += examples.len() as u64;
        }
        read_losses(&sums).mean_over(samples)
    }
}

impl CpuLoss for Objective {
    fn is_loss_scaled(&self) -> bool {
        self.kind == Kind::Half
    }

    fn gradient_at<'a>(&'a self, adamw: &'a AdamW) -> GradientFunction<'a> {
        Box::new(move |examples, buffer| {
            let flat = self.trainable(&Tensor::from_slice(&adamw.weights));
            let weights = Weights::new(&self.network, &flat);
            let targets = Targets::of(self.network.spec(), examples, Device::Cpu);
            let loss_sums = self.loss_sums(&weights, &self.features(examples, Device::Cpu), &targets);

            let gradient = self.gradient(&loss_sums, &flat, &Tensor::from(adamw.loss_scale));
            gradient.copy_data(buffer, gradient.numel());
            read_losses(&loss_sums)
        })
    }

    fn mean_losses_at(&self, weights: &[f32], batches: &mut dyn Iterator<Item = Examples>) -> Losses {
        self.mean_losses(&Tensor::from_slice(weights), batches)
    }
}
