//! A model's predictions of its encoder's extra targets, which search does not ask for.

use encoding::Visibility;
use evaluator::Batch;

use super::forward::{Rows, Trunk, side_by_side};
use super::layers::{Layers, Prepared};
use crate::ModelFile;

/// For each row of a batch, the model's predictions of all extra targets, in fp32 on the calling thread.
pub fn predict_extra_targets(model: &ModelFile, batch: &Batch) -> Vec<f32> {
    let network = &model.network;
    let prepared = Prepared::new(network, false);
    let layers = Layers::new(network, &model.weights, &prepared);
    let numbers: Vec<usize> = (0..batch.len()).collect();

    let tower = network.world_tower.as_ref().unwrap_or(&network.public_tower);
    match layers.tower(tower, Rows { batch, numbers: &numbers, reads: Visibility::Hidden }) {
        Trunk::Dense(trunk) => layers.bound(side_by_side(&layers.extra_outputs(&trunk), batch.len())),
        Trunk::Tokens(_) => Vec::new(),
    }
}
