//! Multi-head self-attention within short sequences of tokens.
//!
//! A head's weights form a matrix with a row for each key and a column for each query. The softmax then runs down the
//! columns, so it handles a whole vector of queries at a time.

use crate::Kernels;
use crate::dense::{Left, Shape, Strided};
use crate::dispatch::WIDEST_VECTOR;
use crate::exponential::{exp, larger};

/// Neighbouring columns of one row of weights.
type Columns = [f32; WIDEST_VECTOR];

/// The inputs of self-attention, for several sequences that follow one another.
#[derive(Clone, Copy)]
pub struct Sequences<'a> {
    /// Each token's query, key and value side by side.
    pub projected: &'a [f32],
    /// The number of tokens in each sequence.
    pub lengths: &'a [usize],
    /// The numbers in a query, a key or a value. It is a multiple of `head_size`.
    pub width: usize,
    /// How many of those each head has.
    pub head_size: usize,
}

/// The result of self-attention.
pub struct Attended {
    /// A row for each token.
    pub outputs: Vec<f32>,
    /// The weights of each head of each sequence.
    weights: Vec<f32>,
}

/// One of the [`Sequences`].
#[derive(Clone, Copy)]
struct Sequence<'a> {
    first_token: usize,
    tokens: usize,
    /// The length of a row of weights, which is padded to whole vectors.
    padded: usize,
    /// The projected tokens from its first on.
    projected: &'a [f32],
    width: usize,
    head_size: usize,
}

/// The parts of a projected token, in order.
#[derive(Clone, Copy)]
enum Part {
    Query,
    Key,
    Value,
}

impl<'a> Sequences<'a> {
    fn iter(self) -> impl Iterator<Item = Sequence<'a>> {
        let Self { width, head_size, .. } = self;
        let mut next_token = 0;
        self.lengths.iter().filter(|&&tokens| tokens > 0).map(move |&tokens| {
            let first_token = next_token;
            next_token += tokens;
            let projected = &self.projected[3 * width * first_token..];
            Sequence {
                first_token,
                tokens,
                padded: tokens.next_multiple_of(WIDEST_VECTOR),
                projected,
                width,
                head_size,
            }
        })
    }

    /// What a query's product with a key is multiplied by.
    fn scale(self) -> f32 {
        (self.head_size as f32).sqrt().recip()
    }
}

/// A head is given as its first column within a query, a key or a value.
impl<'a> Sequence<'a> {
    fn heads(self) -> impl Iterator<Item = usize> {
        (0..self.width).step_by(self.head_size)
    }

    fn part(self, part: Part, head: usize) -> Strided<&'a [f32]> {
        Strided::new(&self.projected[part as usize * self.width + head..], 3 * self.width)
    }

    /// The same part of a gradient that is laid out as all the projected tokens are.
    fn part_of(self, gradient: &mut [f32], part: Part, head: usize) -> Strided<&mut [f32]> {
        Strided::new(&mut gradient[(3 * self.first_token + part as usize) * self.width + head..], 3 * self.width)
    }

    fn weights_per_head(self) -> usize {
        self.tokens * self.padded
    }

    /// The product that compares every token with every other.
    fn comparing(self) -> Shape {
        Shape { rows: self.tokens, terms: self.head_size, columns: self.padded }
    }

    /// The product that gives each token a weighted sum over all tokens.
    fn mixing(self) -> Shape {
        Shape { rows: self.tokens, terms: self.tokens, columns: self.head_size }
    }

    /// Makes each token a column of `columns`. Tokens start `stride` numbers apart in `rows`.
    fn transpose(self, rows: &[f32], stride: usize, columns: &mut Vec<f32>) {
        // The padding may keep numbers from an earlier sequence, since nothing reads what is made of it.
        columns.resize(self.width * self.padded, 0.0);
        for token in 0..self.tokens {
            let numbers = &rows[token * stride..][..self.width];
            for (row, &number) in columns.chunks_exact_mut(self.padded).zip(numbers) {
                row[token] = number;
            }
        }
    }
}

impl Kernels {
    /// Self-attention within each sequence.
    pub fn attention(self, sequences: Sequences) -> Attended {
        let Sequences { width, head_size, .. } = sequences;
        let weights_per_head: usize = sequences.iter().map(Sequence::weights_per_head).sum();
        let mut all_weights = vec![0.0; weights_per_head * (width / head_size)];
        let mut outputs = vec![0.0; sequences.projected.len() / 3];
        let mut by_column = Vec::new();

        let mut unused_weights = &mut all_weights[..];
        for sequence in sequences.iter() {
            let padded = sequence.padded;
            sequence.transpose(sequence.projected, 3 * width, &mut by_column);
            for head in sequence.heads() {
                let weights = unused_weights.split_off_mut(..sequence.weights_per_head()).unwrap_or_default();
                let keys = Left::Rows(sequence.part(Part::Key, head));
                let queries = Strided::new(&by_column[head * padded..], padded);
                self.add_strided_product(sequence.comparing(), keys, queries, Strided::new(weights, padded));
                self.softmax_of_columns(weights, padded, sequences.scale());

                let by_query = Left::Columns(Strided::new(weights, padded));
                let sums = Strided::new(&mut outputs[sequence.first_token * width + head..], width);
                self.add_strided_product(sequence.mixing(), by_query, sequence.part(Part::Value, head), sums);
            }
        }
        Attended { outputs, weights: all_weights }
    }

    /// The gradient of the projected tokens, given that of the outputs.
    pub fn attention_backward(self, sequences: Sequences, attended: &Attended, of_outputs: &[f32]) -> Vec<f32> {
        let width = sequences.width;
        let mut of_projected = vec![0.0; sequences.projected.len()];
        let mut by_column = Vec::new();
        let mut of_scores = Vec::new();

        let mut unused_weights = &attended.weights[..];
        for sequence in sequences.iter() {
            let padded = sequence.padded;
            let of_outputs = &of_outputs[sequence.first_token * width..];
            sequence.transpose(of_outputs, width, &mut by_column);
            for head in sequence.heads() {
                let weights = unused_weights.split_off(..sequence.weights_per_head()).unwrap_or_default();
                of_scores.clear();
                of_scores.resize(weights.len(), 0.0);
                let values = Left::Rows(sequence.part(Part::Value, head));
                let of_columns = Strided::new(&by_column[head * padded..], padded);
                self.add_strided_product(
                    sequence.comparing(),
                    values,
                    of_columns,
                    Strided::new(&mut of_scores, padded),
                );
                self.softmax_of_columns_backward(weights, padded, sequences.scale(), &mut of_scores);

                let of_scores = Strided::new(&of_scores[..], padded);
                let products = [
                    (Part::Query, Left::Columns(of_scores), sequence.part(Part::Key, head)),
                    (Part::Key, Left::Rows(of_scores), sequence.part(Part::Query, head)),
                    (Part::Value, Left::Rows(Strided::new(weights, padded)), Strided::new(&of_outputs[head..], width)),
                ];
                for (part, left, right) in products {
                    let of_part = sequence.part_of(&mut of_projected, part, head);
                    self.add_strided_product(sequence.mixing(), left, right, of_part);
                }
            }
        }
        of_projected
    }

    /// Replaces each column of scores with weights in proportion to `exp(scale * score)`.
    fn softmax_of_columns(self, scores: &mut [f32], columns: usize, scale: f32) {
        let groups_per_row = columns / WIDEST_VECTOR;
        let (groups, _) = scores.as_chunks_mut::<WIDEST_VECTOR>();
        self.vectorise(
            #[inline(always)]
            || {
                for group in 0..groups_per_row {
                    let mut largest: Columns = groups[group];
                    for row in groups.chunks_exact(groups_per_row) {
                        for (largest, &score) in largest.iter_mut().zip(&row[group]) {
                            *largest = larger(*largest, score);
                        }
                    }

                    let mut totals = Columns::default();
                    for row in groups.chunks_exact_mut(groups_per_row) {
                        for ((score, total), largest) in row[group].iter_mut().zip(&mut totals).zip(&largest) {
                            *score = exp(scale * (*score - largest));
                            *total += *score;
                        }
                    }

                    for row in groups.chunks_exact_mut(groups_per_row) {
                        for (weight, total) in row[group].iter_mut().zip(&totals) {
                            *weight /= total;
                        }
                    }
                }
            },
        );
    }

    /// Turns the gradient of such `weights` into that of the scores.
    fn softmax_of_columns_backward(self, weights: &[f32], columns: usize, scale: f32, gradient: &mut [f32]) {
        let groups_per_row = columns / WIDEST_VECTOR;
        let (weights, _) = weights.as_chunks::<WIDEST_VECTOR>();
        let (gradient, _) = gradient.as_chunks_mut::<WIDEST_VECTOR>();
        self.vectorise(
            #[inline(always)]
            || {
                for group in 0..groups_per_row {
                    let mut means = Columns::default();
                    for (row, of_row) in weights.chunks_exact(groups_per_row).zip(gradient.chunks_exact(groups_per_row))
                    {
                        for ((mean, weight), of_weight) in means.iter_mut().zip(&row[group]).zip(&of_row[group]) {
                            *mean += weight * of_weight;
                        }
                    }

                    let of_rows = gradient.chunks_exact_mut(groups_per_row);
                    for (row, of_row) in weights.chunks_exact(groups_per_row).zip(of_rows) {
                        for ((of_weight, weight), mean) in of_row[group].iter_mut().zip(&row[group]).zip(&means) {
                            *of_weight = scale * weight * (*of_weight - mean);
                        }
                    }
                }
            },
        );
    }
}
