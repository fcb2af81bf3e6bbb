use rayon::prelude::*;

use tch::Tensor;

use super::{AdamW, BETA_1, BETA_2, LARGEST_SCALE, Muon, SCALE_GROWTH, Step, numbers};

/// A task's share of the numbers. It is fixed, so that sums do not depend on how tasks fall to threads.
const CHUNK: usize = 16_384;
/// Smaller moments are flushed to zero, before they decay into the denormal numbers that a CPU is slow at.
const TINY: f32 = 1e-30;

fn sum_of_squares(numbers: &[f32]) -> f64 {
    let (rows, rest) = numbers.as_chunks::<16>();
    let lanes = rows.iter().fold([0.0; 16], |sums, row| std::array::from_fn(|lane| sums[lane] + row[lane] * row[lane]));
    lanes.into_iter().chain(rest.iter().map(|number| number * number)).map(f64::from).sum()
}

impl AdamW {
    /// Steps along the sum of `parts`, and leaves that sum in the first.
    pub fn step(&mut self, parts: &mut [Vec<f32>], muon: &Muon, step: Step) {
        let Some((gradient, others)) = parts.split_first_mut() else { return };
        let add = |(index, sums): (usize, &mut [f32])| {
            for other in others.iter() {
                sums.iter_mut().zip(&other[index * CHUNK..]).for_each(|(sum, part)| *sum += part);
            }
            sum_of_squares(sums)
        };
        let norm = gradient.par_chunks_mut(CHUNK).enumerate().map(add).collect::<Vec<f64>>().iter().sum::<f64>().sqrt();
        let factor = (step.max_norm / norm).min(if step.scaled { f64::from(self.scale).recip() } else { 1.0 }) as f32;
        if step.scaled {
            self.scale = if norm.is_finite() {
                (f64::from(self.scale) * SCALE_GROWTH).min(LARGEST_SCALE) as f32
            } else {
                self.scale / 2.0
            };
        }
        let factor = if norm.is_finite() {
            factor
        } else {
            gradient.fill(0.0);
            0.0
        };

        self.steps += 1;
        let [keep, size, floor, first, second] =
            [step.keep, step.size, step.floor, 1.0 - BETA_1, 1.0 - BETA_2].map(|number| number as f32);
        let flushed = |number: f32| if number.abs() < TINY { 0.0 } else { number };
        let (mut rest, mut tasks) = ([&mut self.weights[..], &mut self.mean, &mut self.variance, gradient], Vec::new());
        for (length, rows) in muon.pieces(rest[0].len(), CHUNK) {
            tasks.push((rest.each_mut().map(|rest| rest.split_off_mut(..length).unwrap_or_default()), rows));
        }
        tasks.into_par_iter().with_max_len(1).for_each(|([weights, means, variances, gradient], rows)| {
            for (mean, slope) in means.iter_mut().zip(&*gradient) {
                *mean = flushed(*mean + first * (factor * slope - *mean));
            }
            if let Some(rows) = rows {
                let steps = numbers(&muon.steps(&Tensor::from_slice(means).unsqueeze(0), rows, step.muon_rate));
                return weights.iter_mut().zip(steps).for_each(|(weight, step)| *weight = keep * *weight - step);
            }
            for (((weight, mean), variance), slope) in weights.iter_mut().zip(&*means).zip(variances).zip(&*gradient) {
                *variance = flushed(*variance + second * ((factor * slope).powi(2) - *variance));
                *weight = keep * *weight - size * mean / (variance.sqrt() + floor);
            }
        });
    }
}
