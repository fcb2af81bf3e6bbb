//! The forward pass: from some rows of a batch, through a tower, to the logits of their legal moves and their values.

use encoding::{ONE, Visibility};
use evaluator::Batch;
use kernels::RowGroups;

use super::layers::Layers;
use super::{attention, spiking};
use crate::Body;
use crate::parameter::{Head, Layer, Tower};

/// A batch passes through the network this many rows at a time, so that the activations stay in the processor's cache.
pub(super) fn rows_per_pass(body: Body) -> usize {
    match body {
        Body::Mlp | Body::Sparse => 256,
        Body::Attention => 16,
        Body::Resnet | Body::Spiking => 4,
    }
}

/// The rows of a batch that a tower works on, and the inputs that it reads of them.
#[derive(Clone, Copy)]
pub(super) struct Rows<'a> {
    pub batch: &'a Batch,
    pub numbers: &'a [usize],
    pub reads: Visibility,
}

impl Rows<'_> {
    pub fn features(&self) -> impl Iterator<Item = &[i8]> {
        self.numbers.iter().map(|&row| self.batch.features_of(row))
    }

    /// The number of their legal moves.
    fn move_count(&self) -> usize {
        self.numbers.iter().map(|&row| self.batch.span(row).len()).sum()
    }
}

/// What a tower gives its heads.
pub(super) enum Trunk {
    /// A vector for each row, or for each cell of each row's board.
    Dense(Vec<f32>),
    Tokens(attention::Tokens),
}

/// Towers.
impl Layers<'_> {
    pub fn tower(&self, tower: &Tower, rows: Rows) -> Trunk {
        match self.network.architecture().body {
            Body::Attention => Trunk::Tokens(attention::run_tower(self, tower, rows.features(), rows.reads, drop)),
            Body::Spiking => Trunk::Dense(spiking::run_tower(self, tower, &self.dense_inputs(rows))),
            Body::Mlp | Body::Resnet | Body::Sparse => Trunk::Dense(self.residual_tower(tower, rows, drop)),
        }
    }

    /// The output of a tower of residual blocks. `keep` is given each block's input and hidden layer.
    pub fn residual_tower(&self, tower: &Tower, rows: Rows, mut keep: impl FnMut([Vec<f32>; 2])) -> Vec<f32> {
        let mut trunk = self.stem(tower.stems[0], rows);
        self.kernels.relu(&mut trunk);

        for &[first, second] in &tower.branches {
            let hidden = self.apply_relu(first, &trunk);
            let input = trunk.clone();
            self.add(second, &hidden, &mut trunk);
            self.kernels.relu(&mut trunk);
            keep([input, hidden]);
        }
        trunk
    }

    fn stem(&self, layer: Layer, rows: Rows) -> Vec<f32> {
        if self.network.architecture().body != Body::Sparse {
            return self.apply(layer, &self.dense_inputs(rows));
        }
        let mut sums = self.bias(layer).repeat(rows.numbers.len());
        let mut features = Vec::new();
        for (row, sum) in rows.features().zip(sums.chunks_exact_mut(self.outputs_of(layer))) {
            self.list_active(row, rows.reads, &mut features);
            self.add_features(layer, &features, sum);
        }
        sums
    }

    /// The inputs that a tower reads, as numbers. On a board, each cell has its planes of all inputs side by side.
    pub fn dense_inputs(&self, rows: Rows) -> Vec<f32> {
        let spec = self.network.spec();
        let width = spec.features_read(rows.reads);
        let has_several_inputs = spec.inputs_read(rows.reads).count() > 1;
        let board_to_stack = self.network.board.filter(|_| has_several_inputs);

        let mut numbers = vec![0.0; rows.numbers.len() * width];
        for (row, numbers) in rows.features().zip(numbers.chunks_exact_mut(width)) {
            let scale = 1.0 / f32::from(ONE);
            match board_to_stack {
                Some(board) => self.kernels.widen(&self.stack_planes(row, board, rows.reads), scale, numbers),
                None => self.kernels.widen(row, scale, numbers),
            }
        }
        numbers
    }

    fn stack_planes(&self, row: &[i8], [rows, columns]: [usize; 2], reads: Visibility) -> Vec<i8> {
        let cells = rows * columns;
        let mut stacked = Vec::with_capacity(row.len());
        for cell in 0..cells {
            let mut input_start = 0;
            for input in self.network.spec().inputs_read(reads) {
                let planes = input.size() / cells;
                stacked.extend_from_slice(&row[input_start + cell * planes..][..planes]);
                input_start += input.size();
            }
        }
        stacked
    }
}

/// Heads.
impl Layers<'_> {
    /// The logits of the rows' legal moves.
    pub fn logits(&self, trunk: &Trunk, rows: Rows) -> Vec<f32> {
        let layers = &self.network.policy_head;
        let policies = match trunk {
            Trunk::Dense(trunk) if self.network.board.is_none() => {
                let hidden = self.hidden_layer(layers, trunk);
                return self.legal_logits(hidden.as_deref().unwrap_or(trunk), rows);
            }
            Trunk::Dense(boards) if self.network.has_pair_policy() => return self.pair_logits(boards, rows),
            Trunk::Dense(boards) if self.network.has_pooled_logits() => {
                self.cell_head(layers[0], boards, self.network.spec().extra_logits)
            }
            Trunk::Dense(boards) => self.dense_head(layers, boards),
            Trunk::Tokens(tokens) => attention::run_head(self, tokens, Head::Policy),
        };
        self.select_legal(&policies, rows)
    }

    /// The logits of the rows' legal moves, out of a whole policy for each row.
    pub fn select_legal(&self, policies: &[f32], rows: Rows) -> Vec<f32> {
        let policy_size = self.network.spec().policy_size();
        self.sum_per_move(rows, |row, index| policies[row * policy_size + index])
    }

    /// The output of a flat body's head before its last layer, if it has two layers.
    pub fn hidden_layer(&self, head: &[Layer], trunk: &[f32]) -> Option<Vec<f32>> {
        match head {
            [hidden, _] => Some(self.apply_relu(*hidden, trunk)),
            _ => None,
        }
    }

    /// The last layer of a flat body's policy head, which computes only the outputs that legal moves need.
    pub fn legal_logits(&self, input: &[f32], rows: Rows) -> Vec<f32> {
        let layer = last_layer(&self.network.policy_head);
        let mut logits = Vec::with_capacity(rows.move_count());
        let mut indices = Vec::new();
        for (&row, input) in rows.numbers.iter().zip(input.chunks_exact(self.inputs_of(layer))) {
            self.push_outputs(layer, self.move_groups(rows.batch, row, &mut indices), input, &mut logits);
        }
        logits
    }

    /// The policy indices of each legal move of a row. They are kept in `buffer`.
    pub fn move_groups<'a>(&self, batch: &Batch, row: usize, buffer: &'a mut Vec<u16>) -> RowGroups<'a> {
        buffer.clear();
        buffer.extend(batch.indices_of(row).iter().map(|index| index.0));
        RowGroups::of_size(self.network.spec().indices_per_move, buffer)
    }

    /// The logit of a pair of cells is the scaled dot product of a vector of the first and a vector of the second.
    fn pair_logits(&self, boards: &[f32], rows: Rows) -> Vec<f32> {
        let layer = self.network.policy_head[0];
        let ends = self.apply(layer, boards);
        let cells = self.network.spec().policy_size().isqrt();
        let end_width = self.outputs_of(layer) / 2;
        let scale = (end_width as f32).powf(-0.5);

        self.sum_per_move(rows, |row, index| {
            let ends_of = |cell: usize| ends[(row * cells + cell) * 2 * end_width..].split_at(end_width);
            let (from, _) = ends_of(index / cells);
            let (_, to) = ends_of(index % cells);
            scale * from.iter().zip(to).map(|(from, to)| from * to).sum::<f32>()
        })
    }

    /// Each legal move's sum of `logit_at(row, index)` over its policy indices. `row` counts only among `rows`.
    fn sum_per_move(&self, rows: Rows, logit_at: impl Fn(usize, usize) -> f32) -> Vec<f32> {
        let mut logits = Vec::with_capacity(rows.move_count());
        for (row, &number) in rows.numbers.iter().enumerate() {
            for indices in rows.batch.indices_of(number).chunks(self.network.spec().indices_per_move) {
                logits.push(indices.iter().map(|index| logit_at(row, index.index())).sum());
            }
        }
        logits
    }

    pub fn values(&self, trunk: &Trunk) -> Vec<f32> {
        let layers = &self.network.value_head;
        let values = match (trunk, self.network.board) {
            (Trunk::Dense(boards), Some([rows, columns])) if self.network.spec().pooled => {
                self.dense_head(&layers[1..], &self.pool(layers[0], boards, rows * columns))
            }
            (Trunk::Dense(trunk), _) => self.dense_head(layers, trunk),
            (Trunk::Tokens(tokens), _) => attention::run_head(self, tokens, Head::Value),
        };
        self.bound(values)
    }

    /// Applies a layer to each cell. The last `means` of its outputs are averaged over the board, and follow those of
    /// all cells.
    fn cell_head(&self, layer: Layer, boards: &[f32], means: usize) -> Vec<f32> {
        let cells = self.network.board.map_or(1, |[rows, columns]| rows * columns);
        let width = self.outputs_of(layer);
        let mut outputs = Vec::new();
        for board in self.apply(layer, boards).chunks_exact(cells * width) {
            outputs.extend(board.chunks_exact(width).flat_map(|cell| &cell[..width - means]));
            let mean = |output: usize| board[output..].iter().step_by(width).sum::<f32>() / cells as f32;
            outputs.extend((width - means..width).map(mean));
        }
        outputs
    }

    /// The outputs of each extra head, before they are bounded.
    pub fn extra_outputs(&self, trunk: &[f32]) -> Vec<Vec<f32>> {
        let network = self.network;
        match network.board {
            Some(_) => {
                network.extra_heads_on_board().map(|(layer, means)| self.cell_head(layer, trunk, means)).collect()
            }
            None => network.extra_heads.iter().map(|&layer| self.apply(layer, trunk)).collect(),
        }
    }

    /// Squashes values to between -1 and 1, if the game's are.
    pub fn bound(&self, mut values: Vec<f32>) -> Vec<f32> {
        if self.network.spec().bounded {
            self.kernels.tanh(&mut values);
        }
        values
    }

    /// Applies a layer to each cell, and gives each board's scaled sum over its cells.
    fn pool(&self, layer: Layer, boards: &[f32], cells: usize) -> Vec<f32> {
        let width = self.outputs_of(layer);
        let squeezed = self.apply_relu(layer, boards);
        let mut pooled = vec![0.0; squeezed.len() / cells];
        for (board, sum) in squeezed.chunks_exact(cells * width).zip(pooled.chunks_exact_mut(width)) {
            self.kernels.add_each_row(board, sum);
        }
        let scale = (cells as f32).powf(-0.5);
        pooled.iter().map(|sum| scale * sum).collect()
    }

    /// Applies dense layers with a ReLU between them. Each reads rows of its own width, so a narrow layer reads each
    /// cell on its own, and a wide one reads a whole board.
    fn dense_head(&self, layers: &[Layer], trunk: &[f32]) -> Vec<f32> {
        let mut output = self.apply(layers[0], trunk);
        for &layer in &layers[1..] {
            self.kernels.relu(&mut output);
            output = self.apply(layer, &output);
        }
        output
    }
}

/// Joins matrices that each have so many rows into one, in which their rows are side by side.
pub(super) fn side_by_side(matrices: &[Vec<f32>], rows: usize) -> Vec<f32> {
    let mut joined = Vec::with_capacity(matrices.iter().map(Vec::len).sum());
    for row in 0..rows {
        for matrix in matrices {
            let width = matrix.len() / rows;
            joined.extend_from_slice(&matrix[row * width..][..width]);
        }
    }
    joined
}

pub(super) fn last_layer(head: &[Layer]) -> Layer {
    head[head.len() - 1]
}
