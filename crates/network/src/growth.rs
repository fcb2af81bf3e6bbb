//! Grows a trained network into a wider or deeper one that gives the same outputs, as in Net2Net (Chen et al., 2016).
//!
//! New units start with random inputs, and nothing that was there before reads them. New residual blocks start by adding
//! zero, as they do in any new network. So all of them learn from the first steps on, and change nothing until then.

use std::ops::Range;

use crate::parameter::{Layer, Tower};
use crate::tokens::head_size;
use crate::{Architecture, Body, ModelFile, Network, NetworkError};

impl Architecture {
    /// Whether a network of this size can hold the weights of one of `smaller`, and give the same outputs.
    pub fn can_grow_from(self, smaller: Self) -> bool {
        let is_no_smaller = self.body == smaller.body && self.blocks >= smaller.blocks && self.width >= smaller.width;
        let has_room = match (self.body, head_size(smaller.width), head_size(self.width)) {
            (Body::Spiking, ..) => self.time_steps == smaller.time_steps,
            (Body::Attention, Some(old_size), Some(size)) => {
                size >= old_size && self.width / size >= smaller.width / old_size
            }
            _ => true,
        };
        is_no_smaller && has_room
    }
}

impl ModelFile {
    /// This model in a network that [can grow from](Architecture::can_grow_from) its own. The new weights follow from
    /// `seed`.
    pub fn grow(&self, architecture: Architecture, seed: u64) -> Result<Self, NetworkError> {
        let old_architecture = self.network.architecture();
        if !architecture.can_grow_from(old_architecture) {
            return Err(NetworkError::Architecture(format!("{old_architecture} cannot grow into {architecture}")));
        }
        let network = Network::new(self.network.spec().clone(), architecture)?;
        let mut growth = Growth { old: self, new: &network, weights: network.initial_weights(seed) };
        growth.copy_towers();
        growth.copy_heads();

        let weights = growth.weights;
        Ok(Self { network, weights, version: self.version, rules: self.rules.clone() })
    }
}

/// A layer of the old network, and the same layer of the new one.
type LayerPair = (Layer, Layer);
/// Gives the place in the new layer of one of the old layer's outputs or inputs.
type Placement<'a> = &'a dyn Fn(usize) -> usize;
const SAME_PLACE: Placement = &|index| index;

struct Growth<'a> {
    old: &'a ModelFile,
    new: &'a Network,
    /// The new network's.
    weights: Vec<f32>,
}

fn pairs<'a>(old: &'a [Layer], new: &'a [Layer]) -> impl Iterator<Item = LayerPair> + 'a {
    old.iter().copied().zip(new.iter().copied())
}

/// What each kind of body needs.
impl Growth<'_> {
    fn copy_towers(&mut self) {
        let (old, new) = (&self.old.network, self.new);
        let world_towers = old.world_tower.iter().zip(&new.world_tower);
        for (old_tower, new_tower) in [(&old.public_tower, &new.public_tower)].into_iter().chain(world_towers) {
            if new.architecture().body == Body::Attention {
                self.copy_transformer(old_tower, new_tower);
            } else {
                self.copy_tower(old_tower, new_tower);
            }
        }
    }

    fn copy_tower(&mut self, old: &Tower, new: &Tower) {
        for stem in pairs(&old.stems, &new.stems) {
            if self.new.architecture().body == Body::Sparse {
                self.copy_sparse_stem(stem);
            } else {
                self.copy(stem, SAME_PLACE, SAME_PLACE);
            }
        }
        for layer in pairs(old.branches.as_flattened(), new.branches.as_flattened()) {
            self.copy(layer, SAME_PLACE, SAME_PLACE);
        }
    }

    /// This layer has a row for each input, and a column for each output.
    fn copy_sparse_stem(&mut self, (old, new): LayerPair) {
        let (old_width, new_width) = self.widths();
        for (old_parameter, new_parameter) in [(old.weight, new.weight), (old.bias, new.bias)] {
            let old_rows = self.old_numbers(old_parameter).chunks(old_width);
            for (old_row, new_row) in old_rows.zip(self.new_numbers(new_parameter).chunks_mut(new_width)) {
                new_row[..old_width].copy_from_slice(old_row);
            }
        }
    }

    /// Layer normalisation looks at all of a token's numbers, so the new ones cannot be just anything. Each is the mean
    /// of the old ones, and the token is [stretched](Self::token_stretch) until its variance is what it was.
    fn copy_transformer(&mut self, old: &Tower, new: &Tower) {
        let (old_width, new_width) = self.widths();
        let [old_head, new_head] = [old_width, new_width].map(|width| head_size(width).unwrap_or(width));
        let in_heads = |index: usize| index / old_head * new_head + index % old_head;
        let in_query_key_value = |index: usize| index / old_width * new_width + in_heads(index % old_width);

        for stem in pairs(&old.stems, &new.stems) {
            self.copy_writer_of_tokens(stem, SAME_PLACE);
        }
        let layers: Vec<LayerPair> = pairs(old.branches.as_flattened(), new.branches.as_flattened()).collect();
        for &[query_key_value, projection, expansion, contraction] in layers.as_chunks().0 {
            // New parts of keys are zero, so that they add nothing to an old head's scores. Those scores are divided by
            // the square root of the head's size, which the queries make up for.
            self.scale_outputs(query_key_value.1, new_width..2 * new_width, 0.0);
            self.copy_reader_of_tokens(query_key_value, &in_query_key_value);
            self.scale_outputs(query_key_value.1, 0..new_width, (new_head as f32 / old_head as f32).sqrt());

            self.copy_writer_of_tokens(projection, &in_heads);
            self.copy_reader_of_tokens(expansion, SAME_PLACE);
            self.copy_writer_of_tokens(contraction, SAME_PLACE);
        }
    }

    fn token_stretch(&self) -> f32 {
        let (old_width, new_width) = self.widths();
        (new_width as f32 / old_width as f32).sqrt()
    }

    fn copy_writer_of_tokens(&mut self, (old, new): LayerPair, input_place: Placement) {
        let (old_width, new_width) = self.widths();
        self.copy((old, new), SAME_PLACE, input_place);
        for parameter in [new.weight, new.bias] {
            let numbers = self.new_numbers(parameter);
            let row_len = numbers.len() / new_width;
            let (old_rows, new_rows) = numbers.split_at_mut(old_width * row_len);
            for (index, number) in new_rows.iter_mut().enumerate() {
                let column = old_rows.iter().skip(index % row_len).step_by(row_len);
                *number = column.sum::<f32>() / old_width as f32;
            }
        }
        self.scale_outputs(new, 0..new_width, self.token_stretch());
    }

    fn copy_reader_of_tokens(&mut self, (old, new): LayerPair, output_place: Placement) {
        let stretch = self.token_stretch();
        self.copy((old, new), output_place, SAME_PLACE);
        for weight in self.new_numbers(new.weight) {
            *weight /= stretch;
        }
    }

    fn copy_heads(&mut self) {
        let (old, new) = (&self.old.network, self.new);
        let mut heads: Vec<Vec<LayerPair>> =
            pairs(&old.extra_heads, &new.extra_heads).map(|layer| vec![layer]).collect();
        heads.push(pairs(&old.value_head, &new.value_head).collect());

        let (old_width, new_width) = self.widths();
        let body = new.architecture().body;
        // A spiking network's heads read all its blocks side by side, and each block is twice as wide as the last.
        let in_trunk = |channel: usize| {
            if body != Body::Spiking {
                return channel;
            }
            let widths_before_block = (1 << (channel / old_width + 1).ilog2()) - 1;
            channel + widths_before_block * (new_width - old_width)
        };

        if new.has_pair_policy() {
            self.copy_pair_policy((old.policy_head[0], new.policy_head[0]), &in_trunk);
        } else {
            heads.push(pairs(&old.policy_head, &new.policy_head).collect());
        }
        for head in heads {
            for (depth, layer) in head.into_iter().enumerate() {
                match (body, depth) {
                    (Body::Attention, _) => self.copy_reader_of_tokens(layer, SAME_PLACE),
                    (_, 0) => self.copy(layer, SAME_PLACE, &in_trunk),
                    _ => self.copy(layer, SAME_PLACE, SAME_PLACE),
                }
            }
        }
    }

    /// This layer gives two vectors, whose product is divided by the square root of their length.
    fn copy_pair_policy(&mut self, (old, new): LayerPair, input_place: Placement) {
        let old_len = self.old_numbers(old.bias).len() / 2;
        let new_len = self.new_numbers(new.bias).len() / 2;
        self.scale_outputs(new, new_len..2 * new_len, 0.0);
        self.copy((old, new), &|output| output / old_len * new_len + output % old_len, input_place);
        self.scale_outputs(new, 0..new_len, (new_len as f32 / old_len as f32).sqrt());
    }
}

/// Work on single layers.
impl<'a> Growth<'a> {
    /// Copies a dense layer or a convolution. Its old outputs then read only its old inputs.
    fn copy(&mut self, (old, new): LayerPair, output_place: Placement, input_place: Placement) {
        let inputs_of = |network: &Network, layer: Layer| {
            let shape = &network.parameters()[layer.weight].shape;
            shape[shape.len() - 1]
        };
        let old_inputs = inputs_of(&self.old.network, old);
        let new_inputs = inputs_of(self.new, new);
        let old_biases = self.old_numbers(old.bias);
        let old_weights = self.old_numbers(old.weight);
        // A convolution has a weight for each input at each of its taps.
        let taps = old_weights.len() / old_biases.len() / old_inputs;

        for (old_output, old_row) in old_weights.chunks(taps * old_inputs).enumerate() {
            let output = output_place(old_output);
            self.new_numbers(new.bias)[output] = old_biases[old_output];

            let row = &mut self.new_numbers(new.weight)[output * taps * new_inputs..][..taps * new_inputs];
            row.fill(0.0);
            for (index, &weight) in old_row.iter().enumerate() {
                let (tap, old_input) = (index / old_inputs, index % old_inputs);
                row[tap * new_inputs + input_place(old_input)] = weight;
            }
        }
    }

    /// Multiplies some outputs of a layer of the new network.
    fn scale_outputs(&mut self, layer: Layer, outputs: Range<usize>, factor: f32) {
        let output_count = self.new_numbers(layer.bias).len();
        for parameter in [layer.weight, layer.bias] {
            let numbers = self.new_numbers(parameter);
            let row_len = numbers.len() / output_count;
            for number in &mut numbers[outputs.start * row_len..outputs.end * row_len] {
                *number *= factor;
            }
        }
    }

    /// The old network's width, and the new one's.
    fn widths(&self) -> (usize, usize) {
        (self.old.network.architecture().width, self.new.architecture().width)
    }

    fn old_numbers(&self, parameter: usize) -> &'a [f32] {
        &self.old.weights[self.old.network.parameters()[parameter].range.clone()]
    }

    fn new_numbers(&mut self, parameter: usize) -> &mut [f32] {
        &mut self.weights[self.new.parameters()[parameter].range.clone()]
    }
}
