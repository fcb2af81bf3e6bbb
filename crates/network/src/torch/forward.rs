//! The forward pass: from features through a tower to the policy and value heads.

use encoding::Visibility;
use tch::{Kind, Tensor};

use super::attention::{self, TokenBatch};
use super::spiking;
use super::weights::Weights;
use crate::Body;
use crate::parameter::{Head, Layer, TO_CHANNELS_FIRST, TO_CHANNELS_LAST, Tower};

/// What a tower gives its heads.
enum Trunk {
    /// `[batch, width]` from a flat body, and `[batch, rows, columns, channels]` from convolutions.
    Dense(Tensor),
    Tokens(TokenBatch),
}

impl Weights {
    /// The logits and the values of whole rows from [`feature_tensor`](crate::feature_tensor).
    pub fn forward(&self, features: &Tensor) -> (Tensor, Tensor) {
        let (logits, trunk) = self.logits_and_value_trunk(features);
        (logits, self.value_head(&trunk))
    }

    /// The same, with the predictions of the extra targets after each row's values.
    pub fn forward_for_training(&self, features: &Tensor) -> (Tensor, Tensor) {
        let (logits, trunk) = self.logits_and_value_trunk(features);
        let values = self.value_head(&trunk);
        match trunk {
            Trunk::Dense(trunk) if !self.network().extra_heads.is_empty() => {
                (logits, Tensor::cat(&[values, self.extra_heads(&trunk)], 1))
            }
            _ => (logits, values),
        }
    }

    fn logits_and_value_trunk(&self, features: &Tensor) -> (Tensor, Trunk) {
        let network = self.network();
        if let Some(world_tower) = &network.world_tower {
            let public = features.narrow(1, 0, network.spec().features_read(Visibility::Public) as i64).contiguous();
            return (self.logits(&public), self.tower(world_tower, features, Visibility::Hidden));
        }

        let trunk = self.tower(&network.public_tower, features, Visibility::Public);
        (self.policy_head(&trunk), trunk)
    }

    /// The logits of rows that hold only the public inputs.
    pub(crate) fn logits(&self, public: &Tensor) -> Tensor {
        let trunk = self.tower(&self.network().public_tower, public, Visibility::Public);
        self.policy_head(&trunk)
    }

    /// The values of whole rows.
    pub(crate) fn values(&self, features: &Tensor) -> Tensor {
        let network = self.network();
        let tower = network.world_tower.as_ref().unwrap_or(&network.public_tower);
        let trunk = self.tower(tower, features, Visibility::Hidden);
        self.value_head(&trunk)
    }

    /// Runs a tower on rows of the inputs that it `reads`.
    fn tower(&self, tower: &Tower, features: &Tensor, reads: Visibility) -> Trunk {
        if self.network().architecture().body == Body::Attention {
            return Trunk::Tokens(attention::run_tower(self, tower, features, reads));
        }
        let Some(board) = self.network().board else {
            return Trunk::Dense(self.residual_tower(tower, features));
        };

        let planes = self.planes(features, board, reads);
        match &self.input_thresholds {
            Some(thresholds) => Trunk::Dense(spiking::run_tower(self, tower, &planes, thresholds)),
            None => Trunk::Dense(self.residual_tower(tower, &planes).permute(TO_CHANNELS_LAST)),
        }
    }

    fn residual_tower(&self, tower: &Tower, input: &Tensor) -> Tensor {
        let stem = tower.stems[0];
        let mut trunk = if self.network().architecture().body == Body::Sparse {
            self.bias(stem).addmm(input, self.weight(stem)).relu_()
        } else {
            self.relu_layer(stem, input, None)
        };
        for &[first, second] in &tower.branches {
            let hidden = self.relu_layer(first, &trunk, None);
            trunk = self.relu_layer(second, &hidden, Some(&trunk));
        }
        trunk
    }

    /// The inputs that a tower reads, stacked as `[batch, planes, rows, columns]`.
    fn planes(&self, features: &Tensor, [rows, columns]: [usize; 2], reads: Visibility) -> Tensor {
        let shape = [features.size()[0], rows as i64, columns as i64, -1];
        let inputs = self.split_inputs(features, reads);
        let mut boards: Vec<Tensor> = inputs.iter().map(|input| input.reshape(shape)).collect();

        // Concatenation copies, even if there is only one tensor.
        let stacked = if boards.len() == 1 { boards.remove(0) } else { Tensor::cat(&boards, 3) };
        stacked.permute(TO_CHANNELS_FIRST)
    }

    fn policy_head(&self, trunk: &Trunk) -> Tensor {
        let layers = &self.network().policy_head;
        match trunk {
            Trunk::Dense(boards) if self.network().has_pair_policy() => self.pair_policy_head(layers[0], boards),
            Trunk::Dense(boards) if self.network().has_pooled_logits() => {
                self.cell_head(layers[0], boards, self.network().spec().extra_logits)
            }
            Trunk::Dense(trunk) => self.dense_head(layers, trunk),
            Trunk::Tokens(tokens) => attention::run_head(self, layers, tokens, Head::Policy),
        }
    }

    /// Applies a layer to each cell. The last `means` of its outputs are averaged over the board, and follow those of
    /// all cells.
    fn cell_head(&self, layer: Layer, boards: &Tensor, means: usize) -> Tensor {
        let outputs = self.linear(layer, &boards.flatten(1, 2));
        let own = outputs.size()[2] - means as i64;
        let of_cells = outputs.narrow(2, 0, own).flatten(1, 2);
        let of_board = outputs.narrow(2, own, means as i64).mean_dim(1, false, None::<Kind>);
        Tensor::cat(&[of_cells, of_board], 1)
    }

    fn extra_heads(&self, trunk: &Tensor) -> Tensor {
        let network = self.network();
        let outputs: Vec<Tensor> = match network.board {
            Some(_) => {
                network.extra_heads_on_board().map(|(layer, means)| self.cell_head(layer, trunk, means)).collect()
            }
            None => network.extra_heads.iter().map(|&layer| self.linear(layer, trunk)).collect(),
        };
        self.bound(&Tensor::cat(&outputs, 1))
    }

    /// Values in fp32, squashed to between -1 and 1 if the game's are.
    fn bound(&self, values: &Tensor) -> Tensor {
        let values = values.to_kind(Kind::Float);
        if self.network().spec().bounded { values.tanh() } else { values }
    }

    /// A logit for each pair of cells: the scaled dot product of a vector of the first and a vector of the second.
    fn pair_policy_head(&self, layer: Layer, boards: &Tensor) -> Tensor {
        let cells = boards.flatten(1, 2);
        let ends = self.linear(layer, &cells).chunk(2, 2);
        let (from, to) = (&ends[0], &ends[1]);
        let scale = (from.size()[2] as f64).powf(-0.5);
        (from * scale).bmm(&to.transpose(1, 2)).flatten(1, 2)
    }

    fn value_head(&self, trunk: &Trunk) -> Tensor {
        let network = self.network();
        let layers = &network.value_head;
        let is_pooled = network.board.is_some() && network.spec().pooled;
        let values = match trunk {
            Trunk::Dense(boards) if is_pooled => self.pooled_value_head(layers, boards),
            Trunk::Dense(trunk) => self.dense_head(layers, trunk),
            Trunk::Tokens(tokens) => attention::run_head(self, layers, tokens, Head::Value),
        };
        self.bound(&values)
    }

    /// Applies the first layer to each cell, and the others to the scaled sum over the cells.
    fn pooled_value_head(&self, layers: &[Layer], boards: &Tensor) -> Tensor {
        let cells = self.linear(layers[0], &boards.flatten(1, 2)).relu_();
        let scale = (cells.size()[1] as f64).powf(-0.5);
        let pooled = cells.sum_dim_intlist(1, false, None::<Kind>) * scale;
        self.dense_head(&layers[1..], &pooled)
    }

    /// Applies dense layers with a ReLU between them. Each layer's input is reshaped to the layer's own width, so a
    /// narrow layer reads each cell on its own, and a wide one reads a whole board.
    fn dense_head(&self, layers: &[Layer], trunk: &Tensor) -> Tensor {
        let rows = trunk.size()[0];
        let mut output = trunk.shallow_clone();
        for (depth, &layer) in layers.iter().enumerate() {
            let input = if depth == 0 { output } else { output.relu_() };
            let input_width = self.weight(layer).size()[1];
            output = self.linear(layer, &input.reshape([-1, input_width]));
        }
        output.view([rows, -1])
    }
}
