//! Convolutions into leaky integrate-and-fire neurons, on inputs that are rate-coded into spikes.

use std::f64::consts::PI;

use encoding::game_rules::seeded;
use rand::Rng;
use tch::Tensor;

use crate::layout::{Layer, Tower};
use crate::{Body, Network, Weights};

/// The share of a membrane's potential that is left after a step: `1 - 1 / tau` for a time constant of 2.
const DECAY: f64 = 0.5;
const THRESHOLD: f64 = 1.0;
/// The chance that an input of 1 fires in a step.
const FULL_RATE: f32 = 0.9;
const NOISE_SEED: u64 = 0;
/// Spikes are sparse, most of all a board's, so the currents of the first block and of the others are multiplied by
/// these. Weights then have their usual size, and about a tenth of the neurons fire at the start.
const GAINS: [f64; 2] = [5.0, 2.5];

/// The spikes of neurons that start at rest and take `currents`, whose first dimension is time.
///
/// In each step `U = U / 2 + I - S`, where `S` is the last step's spike, and a neuron fires if `U > 1`. A spike's
/// gradient is that of `atan(pi (U - 1)) / pi` (Fang et al., 2021), and none flows through the reset.
#[doc(hidden)]
pub fn leaky_integrate_and_fire(currents: &Tensor) -> Tensor {
    let (mut spikes, mut left): (Vec<Tensor>, Option<Tensor>) = (Vec::new(), None);
    for current in currents.unbind(0) {
        let potential = left.map_or_else(|| current.shallow_clone(), |left| left + &current);
        let fired = potential.gt(THRESHOLD).to_kind(potential.kind());
        left = Some(&potential * DECAY - &fired);
        spikes.push(match potential.requires_grad() {
            false => fired,
            true => {
                let smooth = ((potential - THRESHOLD) * PI).atan() / PI;
                &smooth - smooth.detach() + fired
            }
        });
    }
    Tensor::stack(&spikes, 0)
}

/// For each step, cell and plane, the input above which it fires. It is the same for every position, so that an answer
/// does not depend on its batch, and can be cached.
pub(crate) fn noise(network: &Network, like: &Tensor) -> Option<Tensor> {
    let [rows, columns] = network.board.filter(|_| network.architecture().body == Body::Spiking)?;
    let (steps, random) = (network.architecture().time_steps, &mut seeded(&[NOISE_SEED]));
    let uniform = |_| (random.next_u64() >> 40) as f32 / (1 << 24) as f32 / FULL_RATE;
    let noise = Tensor::from_slice(&(0..steps * network.spec().width()).map(uniform).collect::<Vec<_>>());
    Some(noise.view([steps as i64, 1, rows as i64, columns as i64, -1]).to_kind(like.kind()).to_device(like.device()))
}

impl Weights {
    /// The share of steps in which each neuron of each block fires, cell by cell, with the channels last.
    pub(crate) fn mean_activity(&self, tower: &Tower, planes: &Tensor, noise: &Tensor) -> Tensor {
        let rates = planes.permute([0, 2, 3, 1]).unsqueeze(0);
        let mut spikes = rates.gt_tensor(&noise.narrow(4, 0, planes.size()[1])).to_kind(planes.kind());
        let (steps, one, mut activity) = (noise.size()[0], [1, 1], Vec::new());
        for (block, &Layer(index)) in tower.stems.iter().enumerate() {
            let [weight, bias] = [index, index + 1].map(|index| &self.tensors[index] * GAINS[block.min(1)]);
            // No block feeds back, so one convolution serves all steps.
            let currents = spikes.flatten(0, 1).permute([0, 3, 1, 2]).conv2d(&weight, Some(&bias), one, one, one, 1);
            spikes = leaky_integrate_and_fire(&currents.permute([0, 2, 3, 1]).unflatten(0, [steps, -1]));
            activity.push(spikes.sum_dim_intlist(0, false, None) / steps as f64);
        }
        Tensor::cat(&activity, 3)
    }
}
