//! Softmax and tanh, with an exponential function that works on whole vectors.

use std::f32::consts::{LN_2, LOG2_E};

use crate::Kernels;

/// The numbers that are worked on together. A policy is short, so wider groups would mostly hold padding.
const GROUP: usize = 8;
/// The exponential of anything lower is taken as 0. Gradients made from it would be denormal numbers, which are slow.
const LOWEST_EXPONENT: f32 = -64.0;
/// Adding this to a small number rounds it to an integer, and leaves that integer in the low bits.
const ROUNDING_SHIFT: f32 = 12_582_912.0;
/// The Taylor series of `e^x`, highest power first. For `|x| <= ln(2) / 2` its error is that of fp32's rounding.
const SERIES: [f32; 7] = [1.0 / 720.0, 1.0 / 120.0, 1.0 / 24.0, 1.0 / 6.0, 0.5, 1.0, 1.0];

impl Kernels {
    /// Replaces `logits` with probabilities in proportion to `exp(scale * logit)`, and returns the logarithm of the sum
    /// of those exponentials. `scale` is positive. The result is not finite if a logit is NaN, or the largest is
    /// infinite.
    pub fn softmax(self, logits: &mut [f32], scale: f32) -> f32 {
        self.vectorise(
            #[inline(always)]
            || {
                let (largest, total) = softmax(logits, scale);
                scale * largest + total.ln()
            },
        )
    }

    /// Replaces each number with its hyperbolic tangent.
    pub fn tanh(self, numbers: &mut [f32]) {
        self.vectorise(
            #[inline(always)]
            || {
                for number in numbers {
                    let decay = exp(-2.0 * number.abs());
                    *number = ((1.0 - decay) / (1.0 + decay)).copysign(*number);
                }
            },
        );
    }
}

/// Returns the largest logit, and the sum of the exponentials once that one has been subtracted from all.
#[inline(always)]
fn softmax(logits: &mut [f32], scale: f32) -> (f32, f32) {
    let (groups, rest) = logits.as_chunks_mut::<GROUP>();
    let mut last_group: [f32; GROUP] = std::array::from_fn(|lane| *rest.get(lane).unwrap_or(&f32::NEG_INFINITY));

    let mut largest = last_group;
    for group in groups.iter() {
        for (largest, &logit) in largest.iter_mut().zip(group) {
            *largest = larger(*largest, logit);
        }
    }
    let largest = largest.into_iter().fold(f32::NEG_INFINITY, larger);

    let mut totals = [0.0; GROUP];
    for group in groups.iter_mut() {
        exponentiate(group, largest, scale, &mut totals);
    }
    exponentiate(&mut last_group, largest, scale, &mut totals);
    let total: f32 = totals.iter().sum();

    let share = total.recip();
    for group in groups {
        *group = group.map(|weight| share * weight);
    }
    for (probability, weight) in rest.iter_mut().zip(last_group) {
        *probability = share * weight;
    }
    (largest, total)
}

/// This is one instruction, where `f32::max` takes several.
#[inline(always)]
pub(crate) fn larger(one: f32, other: f32) -> f32 {
    if other > one { other } else { one }
}

#[inline(always)]
fn exponentiate(group: &mut [f32; GROUP], largest: f32, scale: f32, totals: &mut [f32; GROUP]) {
    for (number, total) in group.iter_mut().zip(totals) {
        *number = exp(scale * (*number - largest));
        *total += *number;
    }
}

/// `e^x` for `x <= 0`, as `2^n * e^r` with a whole `n` and a small `r`.
#[inline(always)]
pub(crate) fn exp(x: f32) -> f32 {
    let shifted = x * LOG2_E + ROUNDING_SHIFT;
    let n = shifted - ROUNDING_SHIFT;
    let r = x - n * LN_2;

    let mut series = SERIES[0];
    for coefficient in &SERIES[1..] {
        series = series * r + coefficient;
    }
    let exponent_bits = shifted.to_bits() << (f32::MANTISSA_DIGITS - 1);
    let power_of_two = f32::from_bits(exponent_bits.wrapping_add(1.0_f32.to_bits()));
    if x < LOWEST_EXPONENT { 0.0 } else { power_of_two * series }
}
