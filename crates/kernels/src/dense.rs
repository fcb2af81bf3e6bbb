//! Matrix products for a left matrix that has few zeros, as in a transformer.
//!
//! A block of the product, several rows high and several vectors wide, stays in registers while the kernel goes through
//! the inner dimension. So each number that is loaded takes part in several multiplications.

use pulp::{Simd, WithSimd};

use crate::Kernels;
use crate::tile::{tile_at, tile_at_mut, with_constant};

/// The most rows in a block.
const BLOCK_ROWS: usize = 6;

impl Kernels {
    /// Adds the product of `left` and `right` to `sums`. All are row after row. `right` and `sums` have `columns`
    /// columns.
    pub fn add_dense_product(self, left: &[f32], right: &[f32], columns: usize, sums: &mut [f32]) {
        let shape = Shape { rows: sums.len() / columns, terms: right.len() / columns, columns };
        assert_eq!(left.len(), shape.rows * shape.terms, "the sizes of a product must agree");
        let left = Left::Rows(Strided::new(left, shape.terms));
        self.add_strided_product(shape, left, Strided::new(right, columns), Strided::new(sums, columns));
    }

    /// The same with the transpose of `left`, which therefore has as many rows as `right`.
    pub fn add_transposed_product(self, left: &[f32], right: &[f32], columns: usize, sums: &mut [f32]) {
        let shape = Shape { rows: sums.len() / columns, terms: right.len() / columns, columns };
        assert_eq!(left.len(), shape.rows * shape.terms, "the sizes of a product must agree");
        let left = Left::Columns(Strided::new(left, shape.rows));
        self.add_strided_product(shape, left, Strided::new(right, columns), Strided::new(sums, columns));
    }

    /// Adds a product of parts of larger matrices to `sums`.
    pub(crate) fn add_strided_product(
        self,
        shape: Shape,
        left: Left,
        right: Strided<&[f32]>,
        sums: Strided<&mut [f32]>,
    ) {
        match left {
            Left::Rows(left) => self.run(Product::<false> { shape, left, right, sums }),
            Left::Columns(left) => self.run(Product::<true> { shape, left, right, sums }),
        }
    }
}

/// The sizes of a product.
#[derive(Clone, Copy)]
pub(crate) struct Shape {
    pub rows: usize,
    /// The inner dimension, which is the number of terms in each sum.
    pub terms: usize,
    pub columns: usize,
}

/// A matrix whose rows start `stride` numbers apart.
#[derive(Clone, Copy)]
pub(crate) struct Strided<Numbers> {
    numbers: Numbers,
    stride: usize,
}

impl<Numbers> Strided<Numbers> {
    pub fn new(numbers: Numbers, stride: usize) -> Self {
        Self { numbers, stride }
    }
}

/// The left matrix of a product, and which way it is stored.
pub(crate) enum Left<'a> {
    Rows(Strided<&'a [f32]>),
    Columns(Strided<&'a [f32]>),
}

struct Product<'a, const LEFT_BY_COLUMNS: bool> {
    shape: Shape,
    left: Strided<&'a [f32]>,
    right: Strided<&'a [f32]>,
    sums: Strided<&'a mut [f32]>,
}

impl<const LEFT_BY_COLUMNS: bool> WithSimd for Product<'_, LEFT_BY_COLUMNS> {
    type Output = ();

    #[inline(always)]
    fn with_simd<S: Simd>(mut self, simd: S) {
        let block_vectors = if S::REGISTER_COUNT >= 32 { 4 } else { 2 };
        let all_vectors = self.shape.columns / S::F32_LANES;

        for first_vector in (0..all_vectors).step_by(block_vectors) {
            let vectors = block_vectors.min(all_vectors - first_vector);
            let first_column = first_vector * S::F32_LANES;
            for first_row in (0..self.shape.rows).step_by(BLOCK_ROWS) {
                let rows = BLOCK_ROWS.min(self.shape.rows - first_row);
                with_constant!(ROWS = rows => {
                    with_constant!(N = vectors => self.add_block::<S, ROWS, N>(simd, first_row, first_column); 1 2 3 4)
                }; 1 2 3 4 5 6);
            }
        }
        self.add_last_columns(all_vectors * S::F32_LANES);
    }
}

impl<const LEFT_BY_COLUMNS: bool> Product<'_, LEFT_BY_COLUMNS> {
    /// Adds a block that is `ROWS` rows high and `N` vectors wide.
    #[inline(always)]
    fn add_block<S: Simd, const ROWS: usize, const N: usize>(
        &mut self,
        simd: S,
        first_row: usize,
        first_column: usize,
    ) {
        let Self { shape, left, right, .. } = *self;
        let mut left_rows: [&[f32]; ROWS] = [&[]; ROWS];
        let mut block = [[simd.splat_f32s(0.0); N]; ROWS];
        for row in 0..ROWS {
            if !LEFT_BY_COLUMNS {
                left_rows[row] = &left.numbers[(first_row + row) * left.stride..][..shape.terms];
            }
            block[row] = *tile_at(self.sums.numbers, (first_row + row) * self.sums.stride + first_column);
        }

        #[expect(clippy::needless_range_loop, reason = "`term` goes along the rows, and not from one to the next")]
        for term in 0..shape.terms {
            let right_row: [S::f32s; N] = *tile_at(right.numbers, term * right.stride + first_column);
            let left_column =
                if LEFT_BY_COLUMNS { &left.numbers[term * left.stride + first_row..][..ROWS] } else { &[] };
            for row in 0..ROWS {
                let factor = simd.splat_f32s(if LEFT_BY_COLUMNS { left_column[row] } else { left_rows[row][term] });
                for (sum, &vector) in block[row].iter_mut().zip(&right_row) {
                    *sum = simd.mul_add_e_f32s(factor, vector, *sum);
                }
            }
        }

        for (row, sums) in (first_row..).zip(block) {
            *tile_at_mut(self.sums.numbers, row * self.sums.stride + first_column) = sums;
        }
    }

    /// Adds the columns from `first_column` on, which do not fill a vector.
    #[inline(always)]
    fn add_last_columns(&mut self, first_column: usize) {
        let Self { shape, left, right, .. } = *self;
        if first_column == shape.columns {
            return;
        }
        for row in 0..shape.rows {
            let sums = &mut self.sums.numbers[row * self.sums.stride..][first_column..shape.columns];
            for term in 0..shape.terms {
                let place = if LEFT_BY_COLUMNS { term * left.stride + row } else { row * left.stride + term };
                for (sum, number) in sums.iter_mut().zip(&right.numbers[term * right.stride + first_column..]) {
                    *sum += left.numbers[place] * number;
                }
            }
        }
    }
}
