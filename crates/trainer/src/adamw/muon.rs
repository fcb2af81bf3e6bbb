//! Muon (Jordan et al., 2024): a matrix steps along its momentum with all singular values made about equal, so the
//! weak directions of a noisy gradient move as far as the strong ones.

use std::ops::Range;

use network::Network;
use tch::{Kind, Tensor};

use crate::TrainingConfig;

/// Each iteration maps a singular value `x` to `a x + b x³ + c x⁵`. These are the first four of the Polar Express
/// (Amsel et al., 2025), with `x` shrunk by 2% so that rounding cannot carry it out of their range.
const ITERATIONS: [[f64; 3]; 4] =
    [[8.125, -22.235, 15.669], [4.027, -2.778, 0.493], [3.871, -2.741, 0.500], [3.253, -2.345, 0.462]];
/// The root mean square of a step over the rate. It is about that of AdamW's, so that the two can share a rate.
const SIZE: f64 = 0.2;

pub(crate) struct Matrix {
    pub range: Range<usize>,
    pub rows: usize,
}

/// The matrices that take Muon's steps, in the order of the flat weights.
#[derive(Default)]
pub(crate) struct Muon {
    matrices: Vec<Matrix>,
    kind: Option<Kind>,
}

impl Muon {
    /// It works in numbers of this kind.
    pub fn new(network: &Network, config: &TrainingConfig, kind: Kind) -> Self {
        let chosen = network.parameters().iter().filter(|parameter| parameter.in_tower && config.muon > 0.0);
        let matrices = chosen.map(|parameter| Matrix { range: parameter.range.clone(), rows: parameter.shape[0] });
        Self { matrices: matrices.collect(), kind: Some(kind) }
    }

    pub fn matrices(&self) -> impl Iterator<Item = &Matrix> {
        self.matrices.iter()
    }

    /// The matrices in groups of one shape.
    pub fn by_shape(&self) -> Vec<Vec<&Matrix>> {
        let shape = |matrix: &&Matrix| (matrix.rows, matrix.range.len());
        let mut matrices: Vec<_> = self.matrices().collect();
        matrices.sort_by_key(shape);
        matrices.chunk_by(|one, other| shape(one) == shape(other)).map(<[_]>::to_vec).collect()
    }

    /// Cuts `length` flat weights into its matrices, with their rows, and pieces of at most `longest` between them.
    pub fn pieces(&self, length: usize, longest: usize) -> Vec<(usize, Option<usize>)> {
        let between = |gap: Range<usize>| gap.clone().step_by(longest).map(move |at| (longest.min(gap.end - at), None));
        let (mut pieces, mut end) = (Vec::new(), 0);
        for Matrix { range, rows } in &self.matrices {
            pieces.extend(between(end..range.start).chain([(range.len(), Some(*rows))]));
            end = range.end;
        }
        pieces.extend(between(end..length));
        pieces
    }

    /// The steps for momenta of one shape, each flattened into a row.
    pub fn steps(&self, momenta: &Tensor, rows: usize, rate: f64) -> Tensor {
        let (count, rows) = (momenta.size()[0], rows as i64);
        let unit = momenta / momenta.norm_scalaropt_dim(2, [1], true).clamp_min(1e-20);
        let matrices = unit.to_kind(self.kind.unwrap_or(Kind::Float)).view([count, rows, -1]);
        let columns = matrices.size()[2];
        let flipped = |matrices: Tensor| if rows > columns { matrices.transpose(1, 2) } else { matrices };
        let mut wide = flipped(matrices);
        for [a, b, c] in ITERATIONS {
            let gram = wide.bmm(&wide.transpose(1, 2));
            let factor = gram.bmm(&gram) * c + gram * b;
            let mut diagonal = factor.diagonal(0, 1, 2);
            diagonal += a;
            wide = factor.bmm(&wide);
        }
        flipped(wide).reshape([count, -1]).to_kind(Kind::Float) * (rate * SIZE * (rows.max(columns) as f64).sqrt())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn weak_and_strong_directions_get_steps_of_about_one_size() {
        let momentum = Tensor::from_slice(&[30.0_f32, 0.0, 0.0, -0.3, 0.0, 0.0]).unsqueeze(0);
        let step = crate::adamw::numbers(&Muon::default().steps(&momentum, 3, 1.0 / (SIZE * 3_f64.sqrt())));
        assert!((0.4..1.6).contains(&step[0]) && (-1.6..-0.4).contains(&step[3]) && step[1] == 0.0, "{step:?}");
    }
}
