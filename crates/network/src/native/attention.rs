//! A transformer over an encoder's tokens. Absent tokens are left out, so they cost nothing.

use std::ops::Range;

use encoding::{ONE, Spec, Visibility};
use kernels::{Attended, Normalised, Sequences};

use super::layers::Layers;
use crate::parameter::{Head, Layer, Tower};
use crate::tokens::{LAYER_NORM_EPSILON, head_of, head_size, kinds};

/// The tokens that are present in some rows.
pub(super) struct Tokens {
    /// A vector for each token, row after row.
    pub vectors: Vec<f32>,
    /// The length of a vector.
    pub width: usize,
    /// The number of tokens in each row.
    row_lengths: Vec<usize>,
    /// One for each kind of token that the tower reads.
    pub kinds: Vec<KindInBatch>,
}

pub(super) struct KindInBatch {
    /// The head that reads them.
    head: Head,
    /// The most tokens of this kind in a row.
    count: usize,
    /// The features of the present tokens, one after another.
    pub features: Vec<f32>,
    pub present: Vec<Place>,
}

/// Where a token is.
pub(super) struct Place {
    row: usize,
    /// Its number among the row's tokens of its kind, absent ones included.
    slot: usize,
    /// Its number in [`Tokens::vectors`].
    pub token: usize,
}

/// The activations of one block, which the backward pass needs.
pub(super) struct BlockPass {
    pub before_attention: Normalised,
    pub projected: Vec<f32>,
    pub attended: Attended,
    pub before_feed_forward: Normalised,
    pub hidden: Vec<f32>,
}

impl Tokens {
    /// The rows as sequences that attend, given each token's query, key and value.
    pub fn sequences<'a>(&'a self, projected: &'a [f32]) -> Sequences<'a> {
        let head_size = head_size(self.width).unwrap_or(self.width);
        Sequences { projected, lengths: &self.row_lengths, width: self.width, head_size }
    }
}

impl KindInBatch {
    /// Of a vector for every token, those of this kind.
    pub fn select(&self, vectors: &[f32], width: usize) -> Vec<f32> {
        let mut selected = Vec::with_capacity(self.present.len() * width);
        for place in &self.present {
            selected.extend_from_slice(&vectors[place.token * width..][..width]);
        }
        selected
    }

    /// The reverse: writes the `selected` vectors to their places among those of every token.
    pub fn put_back(&self, selected: &[f32], vectors: &mut [f32], width: usize) {
        for (place, vector) in self.present.iter().zip(selected.chunks_exact(width)) {
            vectors[place.token * width..][..width].copy_from_slice(vector);
        }
    }
}

/// Runs a tower on rows, of which it `reads` some inputs. `keep` is given each block's activations.
pub(super) fn run_tower<'a>(
    layers: &Layers,
    tower: &Tower,
    rows: impl Iterator<Item = &'a [i8]>,
    reads: Visibility,
    mut keep: impl FnMut(BlockPass),
) -> Tokens {
    let kernels = layers.kernels;
    let mut tokens = cut_into_tokens(layers, rows, reads);
    let width = tokens.width;
    for (kind, &stem) in tokens.kinds.iter().zip(&tower.stems) {
        kind.put_back(&layers.apply(stem, &kind.features), &mut tokens.vectors, width);
    }

    let (blocks, _) = tower.branches.as_chunks();
    for &[[query_key_value, projection], [expansion, contraction]] in blocks {
        let before_attention = kernels.layer_norm(&tokens.vectors, width, LAYER_NORM_EPSILON);
        let projected = layers.apply(query_key_value, &before_attention.rows);
        let attended = kernels.attention(tokens.sequences(&projected));
        layers.add(projection, &attended.outputs, &mut tokens.vectors);

        let before_feed_forward = kernels.layer_norm(&tokens.vectors, width, LAYER_NORM_EPSILON);
        let hidden = layers.apply_relu(expansion, &before_feed_forward.rows);
        layers.add(contraction, &hidden, &mut tokens.vectors);
        keep(BlockPass { before_attention, projected, attended, before_feed_forward, hidden });
    }
    tokens
}

/// Finds the present tokens and their features. Their vectors are still zero.
fn cut_into_tokens<'a>(layers: &Layers, rows: impl Iterator<Item = &'a [i8]>, reads: Visibility) -> Tokens {
    let spec = layers.network.spec();
    let rows: Vec<&[i8]> = rows.collect();
    let mut row_lengths = vec![0; rows.len()];
    let mut kinds_in_batch: Vec<_> =
        kinds(spec, reads).map(|kind| find_tokens(layers, kind, &rows, reads, &mut row_lengths)).collect();

    // So far, each token has its number within its row.
    let mut first_tokens = Vec::with_capacity(rows.len());
    let mut token_count = 0;
    for length in &row_lengths {
        first_tokens.push(token_count);
        token_count += length;
    }
    for place in kinds_in_batch.iter_mut().flat_map(|kind| &mut kind.present) {
        place.token += first_tokens[place.row];
    }

    let width = layers.network.architecture().width;
    Tokens { vectors: vec![0.0; token_count * width], width, row_lengths, kinds: kinds_in_batch }
}

/// Finds the present tokens of one kind. Each is numbered by the length of its row, which it adds to.
fn find_tokens(
    layers: &Layers,
    kind: &encoding::Tokens,
    rows: &[&[i8]],
    reads: Visibility,
    row_lengths: &mut [usize],
) -> KindInBatch {
    let shares = shares_of_inputs(layers.network.spec(), kind, reads);
    let most_tokens = rows.len() * kind.count;
    let mut present = Vec::with_capacity(most_tokens);
    let mut bytes = Vec::with_capacity(most_tokens * shares.iter().map(|share| share.size).sum::<usize>());

    for (row, (row_bytes, length)) in rows.iter().zip(row_lengths).enumerate() {
        for slot in 0..kind.count {
            let bytes_of = |share: &Share| &row_bytes[share.start + slot * share.size..][..share.size];
            let is_absent = kind.count > 1 && bytes_of(&shares[0])[0] == 0;
            if is_absent {
                continue;
            }
            for share in &shares {
                bytes.extend_from_slice(bytes_of(share));
            }
            present.push(Place { row, slot, token: *length });
            *length += 1;
        }
    }

    let mut features = vec![0.0; bytes.len()];
    layers.kernels.widen(&bytes, 1.0 / f32::from(ONE), &mut features);
    KindInBatch { head: head_of(kind.readout), count: kind.count, features, present }
}

/// Where an input starts in a row, and how many of its features each token gets.
struct Share {
    start: usize,
    size: usize,
}

/// The inputs that describe a kind of token, as far as a tower `reads` them.
fn shares_of_inputs(spec: &Spec, kind: &encoding::Tokens, reads: Visibility) -> Vec<Share> {
    let mut shares = Vec::new();
    for name in &kind.inputs {
        let mut start = 0;
        for input in spec.inputs_read(reads) {
            if input.name == *name {
                shares.push(Share { start, size: input.size() / kind.count });
                break;
            }
            start += input.size();
        }
    }
    shares
}

/// The part of a head that reads one kind of token.
pub(super) struct HeadPart<'a> {
    pub kind: &'a KindInBatch,
    pub layer: Layer,
    /// The number of outputs for each token.
    pub size: usize,
    /// Where the kind's outputs start among those of a row.
    start: usize,
}

/// A head on some tokens. It has one of its layers for each kind of token that it reads.
pub(super) struct HeadOnTokens<'a> {
    pub parts: Vec<HeadPart<'a>>,
    outputs_per_row: usize,
}

impl<'a> HeadOnTokens<'a> {
    pub fn new(layers: &Layers, tokens: &'a Tokens, head: Head) -> Self {
        let head_layers = if head == Head::Policy { &layers.network.policy_head } else { &layers.network.value_head };
        let mut parts = Vec::new();
        let mut start = 0;
        for (kind, &layer) in tokens.kinds.iter().filter(|kind| kind.head == head).zip(head_layers) {
            let size = layers.outputs_of(layer);
            parts.push(HeadPart { kind, layer, size, start });
            start += kind.count * size;
        }
        Self { parts, outputs_per_row: start }
    }

    /// Where a token's outputs lie among those of all rows.
    pub fn outputs_of(&self, part: &HeadPart, place: &Place) -> Range<usize> {
        let start = place.row * self.outputs_per_row + part.start + place.slot * part.size;
        start..start + part.size
    }
}

/// All the logits or values of each row. Absent tokens give 0.
pub(super) fn run_head(layers: &Layers, tokens: &Tokens, head: Head) -> Vec<f32> {
    let head = HeadOnTokens::new(layers, tokens, head);
    let mut outputs = vec![0.0; tokens.row_lengths.len() * head.outputs_per_row];
    for part in &head.parts {
        let of_kind = layers.apply(part.layer, &part.kind.select(&tokens.vectors, tokens.width));
        for (place, of_token) in part.kind.present.iter().zip(of_kind.chunks_exact(part.size)) {
            outputs[head.outputs_of(part, place)].copy_from_slice(of_token);
        }
    }
    outputs
}
