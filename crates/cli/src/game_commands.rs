//! The commands that need to know their game's types, behind a trait that does not.

use std::any::Any;
use std::path::Path;

use anyhow::Result;
use game_rules::{Blob, Notation};
use games::Registration;
use network::Device;
use pipeline::{LoadedModel, TorchNeed, WorkerLoop};
use replay::RunStore;
use serde_json::Value;

use crate::arguments::{
    Analyze, Grade, Gtp, Import, Match, Perft, Pgn, Play, Rate, Review, Slurm, Tournament, Train, Tune, Uci,
};
use crate::commands::{Frames, experiment, inspect};
use crate::error::UsageError;
use crate::game_files;
use crate::protocol::Protocol;
use crate::train::RunSource;
use crate::{commands, train};

pub(crate) trait GameCommands {
    fn name(&self) -> &'static str;
    fn has_format(&self) -> bool;
    fn has_uci(&self) -> bool;
    fn reads(&self, file: &Path) -> bool;
    fn has_extension_of(&self, file: &Path) -> bool;
    fn as_blob(&self) -> Option<&Registration<Blob>>;
    fn built_in_model(&self) -> Result<LoadedModel>;
    fn preset_ron(&self, name: &str) -> Result<String>;
    fn train(&self, source: RunSource, arguments: &Train, devices: Option<&[Device]>) -> Result<()>;
    fn play_for_run(&self, worker: WorkerLoop, json: bool) -> Result<()>;
    fn slurm(&self, source: RunSource, arguments: &Slurm) -> Result<()>;
    fn need_to_train(&self, source: RunSource, arguments: &Train) -> Result<Option<TorchNeed>>;
    fn need_of_jobs(&self, source: RunSource, arguments: &Slurm) -> Result<Option<TorchNeed>>;
    fn experiment(&self, request: experiment::Request) -> Result<()>;
    fn need_of_experiment(&self, request: experiment::Request) -> Result<Option<TorchNeed>>;
    fn verify(&self, store: &RunStore, json: bool) -> Result<()>;
    fn play(&self, arguments: &Play) -> Result<()>;
    fn describe_shard(&self, bytes: &[u8]) -> Result<Value>;
    fn describe_position(&self, model: LoadedModel, position: &str) -> Result<Value>;
    fn sample_games(&self, store: &RunStore) -> Result<Vec<Frames>>;
    fn perft(&self, arguments: &Perft) -> Result<()>;
    fn analyze(&self, model: LoadedModel, arguments: &Analyze) -> Result<()>;
    fn grade(&self, model: LoadedModel, arguments: &Grade) -> Result<()>;
    fn play_match(&self, arguments: &Match) -> Result<()>;
    fn tournament(&self, arguments: &Tournament) -> Result<()>;
    fn rate(&self, model: LoadedModel, arguments: &Rate) -> Result<()>;
    fn tune(&self, model: LoadedModel, arguments: &Tune) -> Result<()>;
    fn review(&self, model: Option<LoadedModel>, arguments: &Review) -> Result<()>;
    fn pgn(&self, store: &RunStore, arguments: &Pgn) -> Result<()>;
    fn import(&self, run: Option<RunStore>, arguments: &Import) -> Result<()>;
    fn uci(&self, arguments: &Uci) -> Result<()>;
    fn gtp(&self, model: LoadedModel, arguments: &Gtp) -> Result<()>;
}

impl<G: Notation> GameCommands for Registration<G> {
    fn name(&self) -> &'static str {
        G::NAME
    }

    fn has_format(&self) -> bool {
        self.game_format().is_ok()
    }

    fn has_uci(&self) -> bool {
        Protocol::<G>::of_game().is_some_and(|protocol| protocol.uci.is_some())
    }

    fn reads(&self, file: &Path) -> bool {
        self.game_format().is_ok_and(|format| game_files::begins_with_game(format, file))
    }

    fn has_extension_of(&self, file: &Path) -> bool {
        self.game_format().is_ok_and(|format| game_files::has_extension(format, file))
    }

    fn as_blob(&self) -> Option<&Registration<Blob>> {
        (self as &dyn Any).downcast_ref()
    }

    fn built_in_model(&self) -> Result<LoadedModel> {
        Ok(LoadedModel::built_in(self)?)
    }

    fn preset_ron(&self, name: &str) -> Result<String> {
        Ok(pipeline::preset_ron(self, name)?)
    }

    fn train(&self, source: RunSource, arguments: &Train, devices: Option<&[Device]>) -> Result<()> {
        train::train(self, source, arguments, devices)
    }

    fn play_for_run(&self, worker: WorkerLoop, json: bool) -> Result<()> {
        train::play_for_run(self, worker, json)
    }

    fn slurm(&self, source: RunSource, arguments: &Slurm) -> Result<()> {
        commands::slurm(self, source, arguments)
    }

    fn need_to_train(&self, source: RunSource, arguments: &Train) -> Result<Option<TorchNeed>> {
        Ok(train::training(self, source, arguments)?.torch_need()?)
    }

    fn need_of_jobs(&self, source: RunSource, arguments: &Slurm) -> Result<Option<TorchNeed>> {
        commands::need_of_jobs(self, source, arguments)
    }

    fn experiment(&self, request: experiment::Request) -> Result<()> {
        experiment::experiment(self, request)
    }

    fn need_of_experiment(&self, request: experiment::Request) -> Result<Option<TorchNeed>> {
        request.into_plan(self)?.torch_need(self)
    }

    fn verify(&self, store: &RunStore, json: bool) -> Result<()> {
        commands::verify(self, store, json)
    }

    fn play(&self, arguments: &Play) -> Result<()> {
        commands::play(self, arguments)
    }

    fn describe_shard(&self, bytes: &[u8]) -> Result<Value> {
        inspect::describe_shard::<G>(bytes)
    }

    fn describe_position(&self, model: LoadedModel, position: &str) -> Result<Value> {
        inspect::describe_position(self, model, position)
    }

    fn sample_games(&self, store: &RunStore) -> Result<Vec<Frames>> {
        commands::sample_games(self, store)
    }

    fn perft(&self, arguments: &Perft) -> Result<()> {
        commands::perft::<G>(arguments)
    }

    fn analyze(&self, model: LoadedModel, arguments: &Analyze) -> Result<()> {
        commands::analyze(self, model, arguments)
    }

    fn grade(&self, model: LoadedModel, arguments: &Grade) -> Result<()> {
        commands::grade(self, model, arguments)
    }

    fn play_match(&self, arguments: &Match) -> Result<()> {
        commands::play_match(self, arguments)
    }

    fn tournament(&self, arguments: &Tournament) -> Result<()> {
        commands::tournament(self, arguments)
    }

    fn rate(&self, model: LoadedModel, arguments: &Rate) -> Result<()> {
        commands::rate(self, model, arguments)
    }

    fn tune(&self, model: LoadedModel, arguments: &Tune) -> Result<()> {
        commands::tune(self, model, arguments)
    }

    fn review(&self, model: Option<LoadedModel>, arguments: &Review) -> Result<()> {
        let protocol = Protocol::<G>::of_game().ok_or_else(|| lacks::<G>("reviewed from a file of games"))?;
        let model = model.map_or_else(|| LoadedModel::built_in(self), Ok)?;
        (protocol.review)(self, model, arguments)
    }

    fn pgn(&self, store: &RunStore, arguments: &Pgn) -> Result<()> {
        commands::pgn(self, store, arguments)
    }

    fn import(&self, run: Option<RunStore>, arguments: &Import) -> Result<()> {
        commands::import(self, run, arguments)
    }

    fn uci(&self, arguments: &Uci) -> Result<()> {
        let serve = Protocol::<G>::of_game().and_then(|protocol| protocol.uci);
        serve.ok_or_else(|| lacks::<G>("played through UCI"))?(self, arguments)
    }

    fn gtp(&self, model: LoadedModel, arguments: &Gtp) -> Result<()> {
        let serve = Protocol::<G>::of_game().and_then(|protocol| protocol.gtp);
        serve.ok_or_else(|| lacks::<G>("played through GTP"))?(self, model, arguments)
    }
}

fn lacks<G: Notation>(what: &str) -> anyhow::Error {
    UsageError::of(format!("{} cannot be {what}", G::NAME))
}
