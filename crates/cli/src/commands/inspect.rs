//! `tabula inspect`: what a model, a checkpoint or a shard holds.

use std::collections::BTreeSet;
use std::path::Path;

use anyhow::{Context, Result};
use evaluator::{Batch, Loader};
use game_rules::{Game, Notation, Status};
use games::Registration;
use network::{AutoLoader, Device, ModelFile, Network, Precision};
use pipeline::LoadedModel;
use pipeline::metrics::rounded;
use replay::{End, GameRecord, Item, SHARD_MAGIC, Shard, ShardId};
use serde_json::{Value, json};
use trainer::Checkpoint;

use crate::arguments::{Inspect, read_position};
use crate::error::UsageError;
use crate::output::print;

/// The bytes of a file that begins as a shard does.
pub(crate) fn read_shard(path: &Path) -> Option<Vec<u8>> {
    let is_shard = |bytes: &[u8]| bytes.starts_with(SHARD_MAGIC.as_slice());
    let most_bytes = Item::Shard(ShardId::default()).max_bytes();
    let bytes = games::read_if_it_begins_well(path, SHARD_MAGIC.len(), is_shard, most_bytes).ok()?;
    is_shard(&bytes).then_some(bytes)
}

pub(crate) fn describe_shard<G: Game>(bytes: &[u8]) -> Result<Value> {
    let games = Shard::<G>::from_bytes(bytes)?.games;
    let plies = || games.iter().flat_map(|game| &game.plies);
    Ok(json!({
        "kind": "shard",
        "game": G::NAME,
        "games": games.len(),
        "cut_games": games.iter().filter(|game| game.end == End::Cut).count(),
        "samples": games.iter().map(GameRecord::samples).sum::<usize>(),
        "mean_length": rounded(plies().count() as f64 / games.len().max(1) as f64, 1),
        "models": plies().filter_map(|ply| ply.model).collect::<BTreeSet<_>>(),
        "bytes": bytes.len(),
    }))
}

fn describe_network(kind: &str, network: &Network, bytes: usize) -> Value {
    let spec = network.spec();
    json!({
        "kind": kind,
        "game": spec.game,
        "encoder": spec.name,
        "encoder_version": spec.version,
        "network": network.architecture().to_string(),
        "weights": network.size(),
        "inputs": spec.inputs,
        "policy": spec.policy,
        "seats": spec.seats,
        "bytes": bytes,
    })
}

/// It gives `None` if the file is not a checkpoint.
pub(crate) fn describe_checkpoint(path: &Path) -> Option<Value> {
    let bytes = games::read_model_file(path).ok()?;
    let checkpoint = Checkpoint::from_bytes(&bytes).ok()?;
    let status = checkpoint.status();
    let mut fields = describe_network("checkpoint", checkpoint.network(), bytes.len());
    fields["steps"] = status.steps.into();
    fields["games"] = status.games.into();
    fields["samples"] = status.samples.into();
    fields["shards"] = checkpoint.shards().len().into();
    Some(fields)
}

pub(crate) fn describe_model(LoadedModel { model, .. }: &LoadedModel) -> Result<Value> {
    let file = ModelFile::from_bytes(&model.bytes)?;
    let mut fields = describe_network("model", &file.network, model.bytes.len());
    fields["model_version"] = json!(model.version);
    if !file.rules.is_null() {
        fields["rules"] = file.rules;
    }
    Ok(fields)
}

/// What the network is given for a position and what it answers, in fp32, as an exported one would have them.
pub(crate) fn describe_position<G: Notation>(game: &Registration<G>, model: LoadedModel, text: &str) -> Result<Value> {
    let state: G = read_position(text)?;
    if !matches!(state.status(), Status::Turn(_)) {
        return Err(UsageError::of("--position: no seat is to move"));
    }

    let encoder = model.encoder(game)?;
    encoder.check(&state).map_err(|cause| UsageError::of(format!("--position: {cause}")))?;

    let moves = state.moves();
    let mut batches = [Batch::new(&model.spec)];
    batches[0].push(&*encoder, &state, &moves, true);
    AutoLoader::new(Device::Cpu, Precision::Fp32, 1).load(&model.model)?.evaluate(&mut batches)?;

    let [batch] = &batches;
    Ok(json!({
        "kind": "position",
        "features": model.spec.dense_row(batch.features_of(0)),
        "moves": moves.iter().map(|&chosen| state.move_text(chosen)).collect::<Value>(),
        "indices": batch.indices_of(0).iter().map(|index| index.0).collect::<Value>(),
        "logits": batch.logits_of(0),
        "values": batch.values_of(0),
    }))
}

pub(crate) fn print_description(fields: &Value, arguments: &Inspect) -> Result<()> {
    if arguments.json {
        return Ok(print(fields)?);
    }
    for (name, value) in fields.as_object().context("there is nothing to describe")? {
        // The values of the rules would mean nothing without their names.
        let text = if name == "rules" { value.to_string() } else { value_text(value) };
        print(format!("{:17}{text}", name.replace('_', " ")))?;
    }
    Ok(())
}

fn value_text(value: &Value) -> String {
    match value {
        Value::String(text) => text.escape_debug().to_string(),
        Value::Array(items) => {
            let separator = if items.iter().any(Value::is_object) { ", " } else { " " };
            items.iter().map(value_text).collect::<Vec<_>>().join(separator)
        }
        Value::Object(fields) => fields.values().map(value_text).collect::<Vec<_>>().join(" "),
        other => other.to_string(),
    }
}
