//! Layer normalisation, with no learnt scale or shift.

use pulp::{Simd, WithSimd};

use crate::Kernels;
use crate::dispatch::WIDEST_VECTOR;

/// Rows that each have a mean of 0 and a variance of 1.
pub struct Normalised {
    /// The numbers, row after row.
    pub rows: Vec<f32>,
    /// What each row was multiplied by.
    scales: Vec<f32>,
    width: usize,
}

impl Kernels {
    /// Normalises each row of `width` numbers. `width` is a multiple of 16.
    pub fn layer_norm(self, rows: &[f32], width: usize, epsilon: f32) -> Normalised {
        assert!(width.is_multiple_of(WIDEST_VECTOR));
        let mut normalised = Normalised { rows: rows.to_vec(), scales: vec![0.0; rows.len() / width], width };
        self.run(Forward { normalised: &mut normalised, epsilon });
        normalised
    }

    /// Given the gradient of the `normalised` rows, adds that of the rows that they were made from to `of_inputs`.
    pub fn layer_norm_backward(self, normalised: &Normalised, of_normalised: &[f32], of_inputs: &mut [f32]) {
        self.run(Backward { normalised, of_normalised, of_inputs });
    }
}

struct Forward<'a> {
    normalised: &'a mut Normalised,
    epsilon: f32,
}

impl WithSimd for Forward<'_> {
    type Output = ();

    #[inline(always)]
    fn with_simd<S: Simd>(self, simd: S) {
        let Normalised { rows, scales, width } = self.normalised;
        let share = 1.0 / *width as f32;

        // Each step waits long for the one before. So each goes through all rows, whose work can then overlap.
        for (row, variance) in rows.chunks_exact_mut(*width).zip(scales.iter_mut()) {
            let (vectors, _) = S::as_mut_simd_f32s(row);
            let mean = simd.splat_f32s(share * sum(simd, vectors));
            for vector in vectors.iter_mut() {
                *vector = simd.sub_f32s(*vector, mean);
            }
            *variance = share * dot(simd, vectors, vectors);
        }
        for scale in scales.iter_mut() {
            *scale = (*scale + self.epsilon).sqrt().recip();
        }
        for (row, &scale) in rows.chunks_exact_mut(*width).zip(scales.iter()) {
            for vector in S::as_mut_simd_f32s(row).0 {
                *vector = simd.mul_f32s(*vector, simd.splat_f32s(scale));
            }
        }
    }
}

struct Backward<'a> {
    normalised: &'a Normalised,
    of_normalised: &'a [f32],
    of_inputs: &'a mut [f32],
}

impl WithSimd for Backward<'_> {
    type Output = ();

    /// A row's gradient loses its mean and its part along the row itself, since neither changes the normalised row.
    #[inline(always)]
    fn with_simd<S: Simd>(self, simd: S) {
        let Normalised { rows, scales, width } = self.normalised;
        let share = 1.0 / *width as f32;
        let gradients = self.of_normalised.chunks_exact(*width).zip(self.of_inputs.chunks_exact_mut(*width));

        for ((row, &scale), (of_row, of_input)) in rows.chunks_exact(*width).zip(scales).zip(gradients) {
            let (row, _) = S::as_simd_f32s(row);
            let (of_row, _) = S::as_simd_f32s(of_row);
            let mean = simd.splat_f32s(share * sum(simd, of_row));
            let along_row = simd.splat_f32s(share * dot(simd, of_row, row));

            for ((of_input, &of_vector), &vector) in S::as_mut_simd_f32s(of_input).0.iter_mut().zip(of_row).zip(row) {
                let kept = simd.sub_f32s(of_vector, simd.mul_add_e_f32s(along_row, vector, mean));
                *of_input = simd.mul_add_e_f32s(simd.splat_f32s(scale), kept, *of_input);
            }
        }
    }
}

#[inline(always)]
fn sum<S: Simd>(simd: S, vectors: &[S::f32s]) -> f32 {
    let mut sum = simd.splat_f32s(0.0);
    for &vector in vectors {
        sum = simd.add_f32s(sum, vector);
    }
    simd.reduce_sum_f32s(sum)
}

#[inline(always)]
fn dot<S: Simd>(simd: S, one: &[S::f32s], other: &[S::f32s]) -> f32 {
    let mut sum = simd.splat_f32s(0.0);
    for (&one, &other) in one.iter().zip(other) {
        sum = simd.mul_add_e_f32s(one, other, sum);
    }
    simd.reduce_sum_f32s(sum)
}
