//! Backpropagation through a transformer.

use encoding::Visibility;
use evaluator::Batch;

use super::attention::{BlockPass, HeadOnTokens, Tokens, run_head, run_tower};
use super::backward::{Backward, Outputs};
use super::forward::Rows;
use super::layers::Layers;
use crate::parameter::{Head, Layer, Tower};

/// The activations of a forward pass.
pub(super) struct TransformerPass {
    public: TowerPass,
    world: Option<TowerPass>,
}

struct TowerPass {
    blocks: Vec<BlockPass>,
    output: Tokens,
}

impl TransformerPass {
    pub fn run(layers: &Layers, batch: &Batch, numbers: &[usize]) -> (Outputs<Vec<f32>>, Self) {
        let rows = |reads| Rows { batch, numbers, reads };
        let run = |tower: &Tower, reads: Visibility| {
            let mut blocks = Vec::new();
            let output = run_tower(layers, tower, rows(reads).features(), reads, |block| blocks.push(block));
            TowerPass { blocks, output }
        };
        let public = run(&layers.network.public_tower, Visibility::Public);
        let world = layers.network.world_tower.as_ref().map(|tower| run(tower, Visibility::Hidden));

        let policies = run_head(layers, &public.output, Head::Policy);
        let logits = layers.select_legal(&policies, rows(Visibility::Public));
        let values = run_head(layers, &world.as_ref().unwrap_or(&public).output, Head::Value);
        (Outputs { logits, values }, Self { public, world })
    }
}

impl Backward<'_> {
    pub fn transformer(&mut self, pass: &TransformerPass, of_outputs: Outputs<&[f32]>) {
        let network = self.layers.network;
        let of_policies = self.spread_over_policies(of_outputs.logits);

        let mut of_public = vec![0.0; pass.public.output.vectors.len()];
        self.token_head(&pass.public.output, Head::Policy, &of_policies, &mut of_public);
        if let Some((tower, world)) = network.world_tower.as_ref().zip(pass.world.as_ref()) {
            let mut of_world = vec![0.0; world.output.vectors.len()];
            self.token_head(&world.output, Head::Value, of_outputs.values, &mut of_world);
            self.token_tower(tower, world, of_world);
        } else {
            self.token_head(&pass.public.output, Head::Value, of_outputs.values, &mut of_public);
        }
        self.token_tower(&network.public_tower, &pass.public, of_public);
    }

    /// The gradient of each row's whole policy, from that of its legal moves' logits.
    fn spread_over_policies(&self, of_logits: &[f32]) -> Vec<f32> {
        let spec = self.layers.network.spec();
        let mut of_policies = vec![0.0; self.row_numbers.len() * spec.policy_size()];
        let mut of_logits = of_logits.iter();
        for (&row, of_policy) in self.row_numbers.iter().zip(of_policies.chunks_exact_mut(spec.policy_size())) {
            for (indices, of_logit) in self.batch.indices_of(row).chunks(spec.indices_per_move).zip(&mut of_logits) {
                for index in indices {
                    of_policy[index.index()] += of_logit;
                }
            }
        }
        of_policies
    }

    /// No two heads read the same token, so this sets the gradient of those that it reads.
    fn token_head(&mut self, tokens: &Tokens, head: Head, of_outputs: &[f32], of_tokens: &mut [f32]) {
        let head = HeadOnTokens::new(&self.layers, tokens, head);
        for part in &head.parts {
            let mut of_kind = Vec::with_capacity(part.kind.present.len() * part.size);
            for place in &part.kind.present {
                of_kind.extend_from_slice(&of_outputs[head.outputs_of(part, place)]);
            }
            let vectors = part.kind.select(&tokens.vectors, tokens.width);
            let of_vectors = self.token_layer(part.layer, &vectors, &of_kind);
            part.kind.put_back(&of_vectors, of_tokens, tokens.width);
        }
    }

    fn token_tower(&mut self, tower: &Tower, pass: &TowerPass, mut of_tokens: Vec<f32>) {
        let kernels = self.layers.kernels;
        let tokens = &pass.output;
        let (blocks, _) = tower.branches.as_chunks();

        // A skip connection passes the gradient on as it is, so each branch only adds to it.
        for (&[[query_key_value, projection], [expansion, contraction]], block) in blocks.iter().zip(&pass.blocks).rev()
        {
            let mut of_hidden = self.token_layer(contraction, &block.hidden, &of_tokens);
            kernels.relu_backward(&block.hidden, &mut of_hidden);
            let of_normalised = self.token_layer(expansion, &block.before_feed_forward.rows, &of_hidden);
            kernels.layer_norm_backward(&block.before_feed_forward, &of_normalised, &mut of_tokens);

            let of_attended = self.token_layer(projection, &block.attended.outputs, &of_tokens);
            let of_projected =
                kernels.attention_backward(tokens.sequences(&block.projected), &block.attended, &of_attended);
            let of_normalised = self.token_layer(query_key_value, &block.before_attention.rows, &of_projected);
            kernels.layer_norm_backward(&block.before_attention, &of_normalised, &mut of_tokens);
        }

        for (kind, &stem) in tokens.kinds.iter().zip(&tower.stems) {
            self.token_layer_parameters(stem, &kind.features, &kind.select(&of_tokens, tokens.width));
        }
    }

    /// Returns the gradient of the layer's input.
    fn token_layer(&mut self, layer: Layer, input: &[f32], of_output: &[f32]) -> Vec<f32> {
        self.token_layer_parameters(layer, input, of_output);

        let layers = self.layers;
        let mut of_input = vec![0.0; input.len()];
        layers.kernels.add_dense_product(of_output, layers.weight(layer), layers.inputs_of(layer), &mut of_input);
        of_input
    }

    /// The gradients of a layer's weight and bias alone.
    fn token_layer_parameters(&mut self, layer: Layer, input: &[f32], of_output: &[f32]) {
        let layers = self.layers;
        layers.kernels.add_each_row(of_output, self.gradient_of(layer.bias));
        layers.kernels.add_transposed_product(
            of_output,
            input,
            layers.inputs_of(layer),
            self.gradient_of(layer.weight),
        );
    }
}
