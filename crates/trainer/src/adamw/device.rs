use tch::{Device, Tensor};

use super::{AdamW, BETA_1, BETA_2, LARGEST_SCALE, SCALE_GROWTH, Step};

/// [`AdamW`] as tensors.
pub(crate) struct OnDevice {
    pub weights: Tensor,
    mean: Tensor,
    variance: Tensor,
    pub scale: Tensor,
    pub steps: u64,
}

/// The numbers of an fp32 tensor.
pub(crate) fn numbers(tensor: &Tensor) -> Vec<f32> {
    let mut numbers = vec![0.0; tensor.numel()];
    tensor.to_device(Device::Cpu).copy_data(&mut numbers, tensor.numel());
    numbers
}

impl OnDevice {
    pub fn new(host: &AdamW, device: Device) -> Self {
        let [weights, mean, variance, scale] = [&host.weights[..], &host.mean, &host.variance, &[host.scale]]
            .map(|numbers| Tensor::from_slice(numbers).to_device(device));
        Self { weights, mean, variance, scale: scale.squeeze(), steps: host.steps }
    }

    pub fn to_host(&self) -> AdamW {
        let [weights, mean, variance, scale] = [&self.weights, &self.mean, &self.variance, &self.scale].map(numbers);
        AdamW { weights, mean, variance, scale: scale[0], steps: self.steps }
    }

    /// Steps along an fp32 gradient.
    pub fn step(&mut self, mut gradient: Tensor, step: Step) {
        let unscale = if step.scaled { self.scale.reciprocal() } else { self.scale.ones_like() };
        let norm = gradient.dot(&gradient).sqrt();
        let finite = norm.isfinite();
        let factor = (norm.reciprocal() * step.max_norm).minimum(&unscale).where_self(&finite, &norm.zeros_like());
        if step.scaled {
            self.scale =
                (&self.scale * SCALE_GROWTH).clamp_max(LARGEST_SCALE).where_self(&finite, &(&self.scale / 2.0));
        }
        gradient = gradient.nan_to_num_(0.0, 0.0, 0.0);
        gradient *= factor;

        self.steps += 1;
        self.mean = self.mean.lerp_(&gradient, 1.0 - BETA_1);
        self.variance = self.variance.lerp_(&gradient.square_(), 1.0 - BETA_2);
        self.weights *= step.keep;
        self.weights -= &self.mean * step.size / (self.variance.sqrt() + step.floor);
    }
}
