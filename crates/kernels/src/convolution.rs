//! Convolutions of 3 x 3 by Winograd's minimal filtering (Lavin and Gray, 2016).
//!
//! A board is cut into square patches. Each patch, with the cells around it, is transformed so that the convolution
//! becomes one matrix product for each of its places. A patch of 4 x 4 then takes 36 products in place of 144.

use pulp::{Simd, WithSimd};

use crate::Kernels;
use crate::aligned::Aligned;
use crate::dense::{Left, Shape, Strided};
use crate::tile::{tile_at, tile_at_mut};

/// The matrices that give `SIDE` outputs along one axis from `SPAN` inputs, where `SPAN` is `SIDE + 2`.
struct Transforms<const SIDE: usize, const SPAN: usize> {
    weights: [[f32; 3]; SPAN],
    inputs: [[f32; SPAN]; SPAN],
    outputs: [[f32; SPAN]; SIDE],
}

/// These interpolate at 0, 1, -1, 2 and infinity.
const SIDE_OF_THREE: Transforms<3, 5> = Transforms {
    weights: [
        [0.5, 0.0, 0.0],
        [-0.5, -0.5, -0.5],
        [-1.0 / 6.0, 1.0 / 6.0, -1.0 / 6.0],
        [1.0 / 6.0, 1.0 / 3.0, 2.0 / 3.0],
        [0.0, 0.0, 1.0],
    ],
    inputs: [
        [2.0, -1.0, -2.0, 1.0, 0.0],
        [0.0, -2.0, -1.0, 1.0, 0.0],
        [0.0, 2.0, -3.0, 1.0, 0.0],
        [0.0, -1.0, 0.0, 1.0, 0.0],
        [0.0, 2.0, -1.0, -2.0, 1.0],
    ],
    outputs: [[1.0, 1.0, 1.0, 1.0, 0.0], [0.0, 1.0, -1.0, 2.0, 0.0], [0.0, 1.0, 1.0, 4.0, 1.0]],
};

/// These interpolate at -2 as well.
const SIDE_OF_FOUR: Transforms<4, 6> = Transforms {
    weights: [
        [0.25, 0.0, 0.0],
        [-1.0 / 6.0, -1.0 / 6.0, -1.0 / 6.0],
        [-1.0 / 6.0, 1.0 / 6.0, -1.0 / 6.0],
        [1.0 / 24.0, 1.0 / 12.0, 1.0 / 6.0],
        [1.0 / 24.0, -1.0 / 12.0, 1.0 / 6.0],
        [0.0, 0.0, 1.0],
    ],
    inputs: [
        [4.0, 0.0, -5.0, 0.0, 1.0, 0.0],
        [0.0, -4.0, -4.0, 1.0, 1.0, 0.0],
        [0.0, 4.0, -4.0, -1.0, 1.0, 0.0],
        [0.0, -2.0, -1.0, 2.0, 1.0, 0.0],
        [0.0, 2.0, -1.0, -2.0, 1.0, 0.0],
        [0.0, 4.0, 0.0, -5.0, 0.0, 1.0],
    ],
    outputs: [
        [1.0, 1.0, 1.0, 1.0, 1.0, 0.0],
        [0.0, 1.0, -1.0, 2.0, -2.0, 0.0],
        [0.0, 1.0, 1.0, 4.0, 4.0, 0.0],
        [0.0, 1.0, -1.0, 8.0, -8.0, 1.0],
    ],
};

/// A convolution that keeps the size of a board, with its weights transformed.
pub struct Convolution {
    kernels: Kernels,
    board: [usize; 2],
    /// The rows of a patch, and its columns.
    side: usize,
    inputs: Channels,
    outputs: Channels,
    /// For each place of a transformed patch, a matrix with a row for each input.
    weights: Aligned<f32>,
}

#[derive(Clone, Copy)]
struct Channels {
    count: usize,
    /// The same, rounded up to whole vectors.
    padded: usize,
}

impl Kernels {
    /// The convolution whose `weights` are `[outputs, 3, 3, inputs]`, for boards of these rows and columns.
    pub fn pack_convolution(self, weights: &[f32], outputs: usize, board: [usize; 2]) -> Convolution {
        let channels = |count: usize| Channels { count, padded: count.next_multiple_of(self.lanes()) };
        let (inputs, outputs) = (channels(weights.len() / outputs / 9), channels(outputs));
        let products = |side: usize| board[0].div_ceil(side) * board[1].div_ceil(side) * (side + 2).pow(2);
        let (side, transform) =
            if products(3) <= products(4) { (3, &SIDE_OF_THREE.weights[..]) } else { (4, &SIDE_OF_FOUR.weights[..]) };

        let matrix_len = inputs.count * outputs.padded;
        let mut transformed = Aligned::zeroed(transform.len().pow(2) * matrix_len);
        for (place, matrix) in transformed.chunks_exact_mut(matrix_len).enumerate() {
            let (of_rows, of_columns) = (transform[place / transform.len()], transform[place % transform.len()]);
            let factors: [f32; 9] = std::array::from_fn(|tap| of_rows[tap / 3] * of_columns[tap % 3]);
            for (output, taps) in weights.chunks_exact(9 * inputs.count).enumerate() {
                for input in 0..inputs.count {
                    let terms = (0..9).map(|tap| factors[tap] * taps[tap * inputs.count + input]);
                    matrix[input * outputs.padded + output] = terms.sum();
                }
            }
        }
        Convolution { kernels: self, board, side, inputs, outputs, weights: transformed }
    }
}

impl Convolution {
    /// Adds the convolution of `boards` to `sums`. Both are `[boards, rows, columns, channels]`.
    pub fn add_to(&self, boards: &[f32], sums: &mut [f32]) {
        let Self { kernels, inputs, outputs, .. } = *self;
        assert_eq!(boards.len() * outputs.count, sums.len() * inputs.count, "the sizes of a convolution must agree");
        let [rows, columns] = self.board;
        let [patch_rows, patch_columns] = self.patches();
        let patches = boards.len() / (rows * columns * inputs.count) * patch_rows * patch_columns;
        if patches == 0 {
            return;
        }

        // Both of these are `[patches, places, padded channels]`.
        let places = (self.side + 2).pow(2);
        let mut transformed = Aligned::zeroed(patches * places * inputs.padded);
        let mut products = Aligned::zeroed(patches * places * outputs.padded);

        kernels.run(TransformInputs { convolution: self, boards, transformed: &mut transformed });
        let shape = Shape { rows: patches, terms: inputs.count, columns: outputs.padded };
        for (place, matrix) in self.weights.chunks_exact(inputs.count * outputs.padded).enumerate() {
            let left = Left::Rows(Strided::new(&transformed[place * inputs.padded..], places * inputs.padded));
            let product = Strided::new(&mut products[place * outputs.padded..], places * outputs.padded);
            kernels.add_strided_product(shape, left, Strided::new(matrix, outputs.padded), product);
        }
        kernels.run(TransformOutputs { convolution: self, products: &products, sums });
    }

    /// The rows and columns of patches that cover a board.
    fn patches(&self) -> [usize; 2] {
        self.board.map(|cells| cells.div_ceil(self.side))
    }
}

struct TransformInputs<'a> {
    convolution: &'a Convolution,
    boards: &'a [f32],
    transformed: &'a mut [f32],
}

impl WithSimd for TransformInputs<'_> {
    type Output = ();

    #[inline(always)]
    fn with_simd<S: Simd>(self, simd: S) {
        if self.convolution.side == 3 { self.run(simd, &SIDE_OF_THREE) } else { self.run(simd, &SIDE_OF_FOUR) }
    }
}

impl TransformInputs<'_> {
    #[inline(always)]
    fn run<S: Simd, const SIDE: usize, const SPAN: usize>(self, simd: S, transforms: &Transforms<SIDE, SPAN>) {
        let Convolution { board: [rows, columns], inputs: Channels { count, padded }, .. } = *self.convolution;
        let [patch_rows, patch_columns] = self.convolution.patches();
        // A board is copied into a frame of zeros, so that every patch has all its cells and whole vectors.
        let frame_columns = SIDE * patch_columns + 2;
        let mut frame = Aligned::zeroed((SIDE * patch_rows + 2) * frame_columns * padded);
        let mut patches = self.transformed.chunks_exact_mut(SPAN * SPAN * padded);

        for board in self.boards.chunks_exact(rows * columns * count) {
            for (row, cells) in board.chunks_exact(columns * count).enumerate() {
                let framed = &mut frame[((row + 1) * frame_columns + 1) * padded..][..columns * padded];
                if count == padded {
                    framed.copy_from_slice(cells);
                    continue;
                }
                for (framed_cell, cell) in framed.chunks_exact_mut(padded).zip(cells.chunks_exact(count)) {
                    framed_cell[..count].copy_from_slice(cell);
                }
            }
            for (number, patch) in patches.by_ref().take(patch_rows * patch_columns).enumerate() {
                let first_cell = SIDE * (number / patch_columns * frame_columns + number % patch_columns);
                for channel in (0..padded).step_by(S::F32_LANES) {
                    let cells =
                        Square { start: first_cell * padded + channel, columns: frame_columns, channels: padded };
                    let places = Square { start: channel, columns: SPAN, channels: padded };
                    transform_square(simd, &transforms.inputs, (&frame, cells), (patch, places));
                }
            }
        }
    }
}

struct TransformOutputs<'a> {
    convolution: &'a Convolution,
    products: &'a [f32],
    sums: &'a mut [f32],
}

impl WithSimd for TransformOutputs<'_> {
    type Output = ();

    #[inline(always)]
    fn with_simd<S: Simd>(self, simd: S) {
        if self.convolution.side == 3 { self.run(simd, &SIDE_OF_THREE) } else { self.run(simd, &SIDE_OF_FOUR) }
    }
}

impl TransformOutputs<'_> {
    #[inline(always)]
    fn run<S: Simd, const SIDE: usize, const SPAN: usize>(self, simd: S, transforms: &Transforms<SIDE, SPAN>) {
        let Convolution { board: [rows, columns], outputs: Channels { count, padded }, .. } = *self.convolution;
        let [patch_rows, patch_columns] = self.convolution.patches();
        // The patches may reach past the board, so they are put together in a frame first.
        let frame_columns = SIDE * patch_columns;
        let mut frame = Aligned::zeroed(SIDE * patch_rows * frame_columns * padded);
        let mut patches = self.products.chunks_exact(SPAN * SPAN * padded);

        for board in self.sums.chunks_exact_mut(rows * columns * count) {
            for (number, patch) in patches.by_ref().take(patch_rows * patch_columns).enumerate() {
                let first_cell = SIDE * (number / patch_columns * frame_columns + number % patch_columns);
                for channel in (0..padded).step_by(S::F32_LANES) {
                    let places = Square { start: channel, columns: SPAN, channels: padded };
                    let cells =
                        Square { start: first_cell * padded + channel, columns: frame_columns, channels: padded };
                    transform_square(simd, &transforms.outputs, (patch, places), (&mut frame, cells));
                }
            }
            // Without padding, a whole row is added at once.
            let (run, padded_run) = if count == padded { (columns * count, columns * count) } else { (count, padded) };
            for (sums, framed) in
                board.chunks_exact_mut(columns * count).zip(frame.chunks_exact(frame_columns * padded))
            {
                for (sums, framed) in sums.chunks_exact_mut(run).zip(framed.chunks_exact(padded_run)) {
                    for (sum, number) in sums.iter_mut().zip(framed) {
                        *sum += number;
                    }
                }
            }
        }
    }
}

/// Where one vector of each cell of a square lies, within a grid of `columns` columns.
#[derive(Clone, Copy)]
struct Square {
    start: usize,
    columns: usize,
    channels: usize,
}

impl Square {
    #[inline(always)]
    fn place(self, row: usize, column: usize) -> usize {
        self.start + (row * self.columns + column) * self.channels
    }
}

/// Writes `matrix * source * transpose(matrix)` to the target.
#[inline(always)]
#[expect(clippy::needless_range_loop, reason = "the indices go along both the rows and the columns")]
fn transform_square<S: Simd, const FROM: usize, const TO: usize>(
    simd: S,
    matrix: &[[f32; FROM]; TO],
    (source, source_square): (&[f32], Square),
    (target, target_square): (&mut [f32], Square),
) {
    let mut line = [simd.splat_f32s(0.0); FROM];
    let mut transformed_rows = [[simd.splat_f32s(0.0); TO]; FROM];
    for row in 0..FROM {
        for column in 0..FROM {
            [line[column]] = *tile_at(source, source_square.place(row, column));
        }
        transformed_rows[row] = transform_line(simd, matrix, &line);
    }
    for column in 0..TO {
        for row in 0..FROM {
            line[row] = transformed_rows[row][column];
        }
        let transformed = transform_line(simd, matrix, &line);
        for row in 0..TO {
            *tile_at_mut(target, target_square.place(row, column)) = [transformed[row]];
        }
    }
}

/// The matrix is a constant, so the compiler unrolls these loops and leaves out the zeros.
#[inline(always)]
fn transform_line<S: Simd, const FROM: usize, const TO: usize>(
    simd: S,
    matrix: &[[f32; FROM]; TO],
    line: &[S::f32s; FROM],
) -> [S::f32s; TO] {
    // Adding to -0 changes nothing, so the compiler can drop that addition too.
    let mut sums = [simd.splat_f32s(-0.0); TO];
    for (sum, factors) in sums.iter_mut().zip(matrix) {
        for (&factor, &vector) in factors.iter().zip(line) {
            if factor != 0.0 {
                *sum = simd.mul_add_e_f32s(simd.splat_f32s(factor), vector, *sum);
            }
        }
    }
    sums
}
