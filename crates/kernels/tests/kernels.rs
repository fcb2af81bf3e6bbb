//! The kernels of every instruction set that this processor has agree with plain loops.

use kernels::{Kernels, RowGroups, Sequences, transpose};
use proptest::prelude::*;

/// Numbers from -1 to 1, of which about a third are 0.
fn numbers(len: usize, seed: usize) -> Vec<f32> {
    let number = |index: usize| ((index * index + 31 * seed) as f64).sin() as f32;
    (0..len).map(number).map(|number| if number.abs() < 0.5 { 0.0 } else { number }).collect()
}

#[track_caller]
fn assert_near(found: &[f32], expected: &[f32], tolerance: f32) {
    assert_eq!(found.len(), expected.len());
    for (index, (found, expected)) in found.iter().zip(expected).enumerate() {
        assert!((found - expected).abs() <= tolerance, "number {index} is {found}, not {expected}");
    }
}

fn plain_softmax(logits: &[f32]) -> Vec<f32> {
    let total: f64 = logits.iter().map(|&logit| f64::from(logit).exp()).sum();
    logits.iter().map(|&logit| (f64::from(logit).exp() / total) as f32).collect()
}

const TABLE_ROWS: usize = 50;

proptest! {
    #![proptest_config(ProptestConfig::with_cases(64))]

    #[test]
    fn convolution_is_the_sum_over_each_neighbourhood(
        boards in 0..4_usize,
        [rows, columns] in [1..12_usize, 1..12],
        [inputs, outputs] in [1..34_usize, 1..34],
    ) {
        let cells = numbers(boards * rows * columns * inputs, 0);
        let weights = numbers(outputs * 9 * inputs, 1);
        let mut expected = numbers(boards * rows * columns * outputs, 2);
        for (index, sum) in expected.iter_mut().enumerate() {
            let (cell, output) = (index / outputs, index % outputs);
            for tap in 0..9 {
                let is_on_board = (1..=rows).contains(&(cell / columns % rows + tap / 3))
                    && (1..=columns).contains(&(cell % columns + tap % 3));
                for input in (0..inputs).filter(|_| is_on_board) {
                    let neighbour = cell + tap / 3 * columns + tap % 3 - columns - 1;
                    *sum += cells[neighbour * inputs + input] * weights[(output * 9 + tap) * inputs + input];
                }
            }
        }

        for kernels in Kernels::all() {
            let mut sums = numbers(expected.len(), 2);
            kernels.pack_convolution(&weights, outputs, [rows, columns]).add_to(&cells, &mut sums);
            assert_near(&sums, &expected, 1e-3);
        }
    }

    #[test]
    fn product_is_the_sum_over_the_inner_dimension(rows in 1..15_usize, inner in 1..200_usize, columns in 1..300_usize) {
        let left = numbers(rows * inner, 0);
        let right = numbers(inner * columns, 1);
        let mut expected = numbers(rows * columns, 2);
        for (index, sum) in expected.iter_mut().enumerate() {
            let (row, column) = (index / columns, index % columns);
            *sum += (0..inner).map(|term| left[row * inner + term] * right[term * columns + column]).sum::<f32>();
        }

        for kernels in Kernels::all() {
            let by_columns = kernels.pack_columns(&transpose(&right, columns), columns);
            for matrix in [kernels.pack_rows(&right, columns), by_columns] {
                let mut sums = numbers(rows * columns, 2);
                matrix.add_product(&left, &mut sums);
                assert_near(&sums, &expected, 1e-3);
            }

            let mut sums = numbers(rows * columns, 2);
            kernels.add_dense_product(&left, &right, columns, &mut sums);
            assert_near(&sums, &expected, 1e-3);

            let mut sums = numbers(rows * columns, 2);
            kernels.add_transposed_product(&transpose(&left, inner), &right, columns, &mut sums);
            assert_near(&sums, &expected, 1e-3);
        }
    }

    #[test]
    fn table_kernels_touch_exactly_the_chosen_rows(
        width in 1..300_usize,
        pairs in prop::collection::vec([0..TABLE_ROWS as u16, 0..TABLE_ROWS as u16], 0..40),
    ) {
        let table = numbers(TABLE_ROWS * width, 0);
        let vector = numbers(width, 1);
        let scales = numbers(pairs.len(), 2);
        let groups = RowGroups::of_size(2, pairs.as_flattened());

        let mut expected_sum = vector.clone();
        let mut expected_table = table.clone();
        let mut expected_products = scales.clone();
        for (index, &row) in pairs.as_flattened().iter().enumerate() {
            for column in 0..width {
                let place = usize::from(row) * width + column;
                expected_sum[column] += scales[index / 2] * table[place];
                expected_table[place] += scales[index / 2] * vector[column];
                expected_products[index / 2] += table[place] * vector[column];
            }
        }

        for kernels in Kernels::all() {
            let mut sum = vector.clone();
            kernels.add_scaled_rows(&table, groups, &scales, &mut sum);
            assert_near(&sum, &expected_sum, 1e-3);

            let mut changed = table.clone();
            kernels.add_to_rows(&mut changed, groups, &scales, &vector);
            assert_near(&changed, &expected_table, 1e-3);

            let mut products = scales.clone();
            kernels.add_dot_products(&table, groups, &vector, &mut products);
            assert_near(&products, &expected_products, 1e-3);
        }
    }

    #[test]
    fn quantised_sum_is_within_half_a_unit_for_each_row(
        width in 1..300_usize,
        rows in prop::collection::vec(0..TABLE_ROWS as u16, 0..100),
    ) {
        let table = numbers(TABLE_ROWS * width, 0);
        let sum_of = |column| rows.iter().map(|&row| table[usize::from(row) * width + column]).sum::<f32>();
        let expected: Vec<f32> = (0..width).map(sum_of).collect();
        for kernels in Kernels::all() {
            let mut sum = vec![0.0; width];
            kernels.quantise(&table, width).add_rows(&rows, &mut sum);
            assert_near(&sum, &expected, rows.len() as f32 / 2000.0);
        }
    }

    #[test]
    fn softmax_agrees_with_the_exact_exponential(logits in prop::collection::vec(-60.0..60.0_f32, 1..70)) {
        let halved: Vec<f32> = logits.iter().map(|logit| logit / 2.0).collect();
        let log_total = halved.iter().map(|&logit| f64::from(logit).exp()).sum::<f64>().ln();
        for kernels in Kernels::all() {
            let mut probabilities = logits.clone();
            assert_near(&[kernels.softmax(&mut probabilities, 0.5)], &[log_total as f32], 1e-4);
            for (found, expected) in probabilities.iter().zip(plain_softmax(&halved)) {
                prop_assert!((found / expected - 1.0).abs() < 1e-4, "{found} {expected}");
            }
        }
    }
}

#[test]
fn quantised_sum_of_the_largest_weight_never_overflows() {
    for kernels in Kernels::all() {
        let mut sum = [0.0; 3];
        kernels.quantise(&[3.0, -3.0, 0.0], 3).add_rows(&[0; 1000], &mut sum);
        assert_near(&sum, &[3000.0, -3000.0, 0.0], 0.01);
    }
}

#[test]
fn softmax_gives_nothing_to_minus_infinity_and_reports_nan() {
    for kernels in Kernels::all() {
        let mut logits = [f32::NEG_INFINITY, -1e30, 5.0];
        assert_eq!(kernels.softmax(&mut logits, 1.0), 5.0);
        assert_eq!(logits, [0.0, 0.0, 1.0]);
        assert!(kernels.softmax(&mut [0.0, f32::NAN], 1.0).is_nan());
    }
}

#[test]
fn tanh_agrees_with_the_exact_one() {
    let inputs: Vec<f32> = (-100..100).map(|step| (step as f32 / 20.0).powi(3)).collect();
    let expected: Vec<f32> = inputs.iter().map(|input| input.tanh()).collect();
    for kernels in Kernels::all() {
        let mut outputs = inputs.clone();
        kernels.tanh(&mut outputs);
        assert_near(&outputs, &expected, 1e-6);
    }
}

#[test]
fn layer_norm_centres_and_scales_each_row() {
    let rows = numbers(3 * 48, 0);
    let mut expected = Vec::new();
    for row in rows.chunks(48) {
        let mean = row.iter().sum::<f32>() / 48.0;
        let variance = row.iter().map(|number| (number - mean).powi(2)).sum::<f32>() / 48.0;
        expected.extend(row.iter().map(|number| (number - mean) / (variance + 0.1).sqrt()));
    }
    for kernels in Kernels::all() {
        assert_near(&kernels.layer_norm(&rows, 48, 0.1).rows, &expected, 1e-5);
    }
}

#[test]
fn attention_weighs_values_by_the_softmax_of_queries_times_keys() {
    let (tokens, width, head_size) = (19, 48, 16);
    let projected = numbers(tokens * 3 * width, 0);
    let part = |token: usize, part: usize, column: usize| projected[(3 * token + part) * width + column];

    let mut expected = Vec::new();
    for token in 0..tokens {
        for column in 0..width {
            let head = column - column % head_size;
            let score = |other| (head..head + head_size).map(|at| part(token, 0, at) * part(other, 1, at)).sum::<f32>();
            let weights = plain_softmax(&(0..tokens).map(|other| score(other) / 4.0).collect::<Vec<_>>());
            expected.push((0..tokens).map(|other| weights[other] * part(other, 2, column)).sum());
        }
    }
    for kernels in Kernels::all() {
        let sequences = Sequences { projected: &projected, lengths: &[tokens], width, head_size };
        assert_near(&kernels.attention(sequences).outputs, &expected, 1e-5);
    }
}

/// Checks the `gradient` of the dot product of a function's outputs with `of_outputs`, against finite differences.
fn assert_is_gradient(gradient: &[f32], function: impl Fn(&[f32]) -> Vec<f32>, inputs: &[f32], of_outputs: &[f32]) {
    const STEP: f32 = 0.01;
    for index in (0..inputs.len()).step_by(37) {
        let outputs_at = |step: f32| {
            let mut moved = inputs.to_vec();
            moved[index] += step;
            function(&moved)
        };
        let changes = outputs_at(STEP).into_iter().zip(outputs_at(-STEP)).map(|(above, below)| above - below);
        let change: f32 = changes.zip(of_outputs).map(|(change, of_output)| change * of_output).sum();
        assert_near(&[gradient[index]], &[change / (2.0 * STEP)], 2e-3);
    }
}

#[test]
fn gradient_of_layer_norm_agrees_with_finite_differences() {
    let rows = numbers(9 * 48, 0);
    let of_normalised = numbers(rows.len(), 1);
    for kernels in Kernels::all() {
        let mut gradient = vec![0.0; rows.len()];
        kernels.layer_norm_backward(&kernels.layer_norm(&rows, 48, 0.1), &of_normalised, &mut gradient);
        assert_is_gradient(&gradient, |rows| kernels.layer_norm(rows, 48, 0.1).rows, &rows, &of_normalised);
    }
}

#[test]
fn gradient_of_attention_agrees_with_finite_differences() {
    fn sequences(projected: &[f32]) -> Sequences<'_> {
        Sequences { projected, lengths: &[18, 1, 0, 5], width: 32, head_size: 16 }
    }
    let projected = numbers(24 * 3 * 32, 0);
    let of_outputs = numbers(24 * 32, 1);
    for kernels in Kernels::all() {
        let attended = kernels.attention(sequences(&projected));
        let gradient = kernels.attention_backward(sequences(&projected), &attended, &of_outputs);
        assert_is_gradient(&gradient, |moved| kernels.attention(sequences(moved)).outputs, &projected, &of_outputs);
    }
}
