//! AdamW (Loshchilov and Hutter, 2019) over one flat tensor, with clipping and loss scaling that never wait for a GPU.

use tch::{Device, Kind, Tensor};

use crate::TrainingConfig;

const BETA_1: f64 = 0.9;
const BETA_2: f64 = 0.99;
const EPSILON: f64 = 1e-8;
/// In fp16 the loss is scaled up, so that small gradients do not vanish. The scale halves when a gradient
/// overflows, and doubles over this many good steps.
const DOUBLING_STEPS: f64 = 500.0;
const FIRST_SCALE: f32 = 1024.0;
const LARGEST_SCALE: f64 = 65536.0;

/// All that the optimiser knows, as a checkpoint stores it.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Snapshot {
    pub weights: Vec<f32>,
    pub mean: Vec<f32>,
    pub variance: Vec<f32>,
    pub scale: f32,
    pub steps: u64,
}

impl Snapshot {
    pub fn fresh(weights: Vec<f32>) -> Self {
        Self {
            mean: vec![0.0; weights.len()],
            variance: vec![0.0; weights.len()],
            weights,
            scale: FIRST_SCALE,
            steps: 0,
        }
    }
}

pub(crate) struct AdamW {
    pub weights: Tensor,
    mean: Tensor,
    variance: Tensor,
    pub scale: Tensor,
    pub steps: u64,
}

pub(crate) fn numbers(tensor: &Tensor) -> Vec<f32> {
    let mut numbers = vec![0.0; tensor.numel()];
    tensor.to_device(Device::Cpu).copy_data(&mut numbers, tensor.numel());
    numbers
}

impl AdamW {
    pub fn new(snapshot: &Snapshot, device: Device) -> Self {
        let tensor = |numbers: &[f32]| Tensor::from_slice(numbers).to_device(device);
        Self {
            weights: tensor(&snapshot.weights),
            mean: tensor(&snapshot.mean),
            variance: tensor(&snapshot.variance),
            scale: tensor(&[snapshot.scale]).squeeze(),
            steps: snapshot.steps,
        }
    }

    pub fn snapshot(&self) -> Snapshot {
        let [weights, mean, variance, scale] = [&self.weights, &self.mean, &self.variance, &self.scale].map(numbers);
        Snapshot { weights, mean, variance, scale: scale[0], steps: self.steps }
    }

    /// Steps along an fp32 `gradient`, which is times the scale if `scaled`. One that is not finite counts as zero.
    pub fn step(&mut self, mut gradient: Tensor, scaled: bool, rate: f64, config: &TrainingConfig) {
        let unscale = if scaled { self.scale.reciprocal() } else { self.scale.ones_like() };
        let norm = gradient.dot(&gradient).sqrt();
        let finite = norm.isfinite();
        let factor =
            (norm.reciprocal() * config.max_gradient_norm).minimum(&unscale).where_self(&finite, &norm.zeros_like());
        if scaled {
            let grown = (&self.scale * 2.0_f64.powf(DOUBLING_STEPS.recip())).clamp_max(LARGEST_SCALE);
            self.scale = grown.where_self(&finite, &(&self.scale / 2.0)).to_kind(Kind::Float);
        }
        gradient = gradient.nan_to_num_(0.0, 0.0, 0.0);
        gradient *= factor;

        self.steps += 1;
        let [first, second] = [BETA_1, BETA_2].map(|beta| 1.0 - beta.powf(self.steps as f64));
        self.mean = self.mean.lerp_(&gradient, 1.0 - BETA_1);
        self.variance = self.variance.lerp_(&gradient.square_(), 1.0 - BETA_2);
        let mut change = self.variance.sqrt();
        change += EPSILON * second.sqrt();
        change = self.mean.div_out(&change, &change);
        change *= rate * second.sqrt() / first;
        self.weights *= 1.0 - rate * config.weight_decay;
        self.weights -= change;
    }
}
