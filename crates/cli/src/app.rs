//! Reads the command line, and hands each command to its game.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::{Context, Result};
use clap::{CommandFactory, Parser};
use evaluator::EvaluatorError;
use game_rules::{Blob, Notation};
use games::{GameVisitor, Registration};
use network::Device;
use pipeline::runs::{find_run, may_exist};
use pipeline::{LoadedModel, TorchNeed};
use replay::RunStore;
use serde_json::Value;

use crate::arguments::{Arguments, Command, Inspect, Train, Worker};
use crate::catalog::Catalog;
use crate::commands::{backend_for, experiment, inspect};
use crate::error::{UsageError, exit_status};
use crate::game_commands::GameCommands;
use crate::output::{print, warn};
use crate::signals::forget_signals;
use crate::train::{RunSource, log_remark, worker_loop};
use crate::{blob, commands, shell};

/// The `tabula` command for a set of games.
#[derive(Default)]
pub struct App {
    games: Vec<Box<dyn GameCommands>>,
    catalog: Catalog,
}

impl GameVisitor for App {
    fn visit<G: Notation>(&mut self, game: Registration<G>) {
        self.catalog.add(G::NAME, &game.preset_names());
        self.games.push(Box::new(game));
    }
}

impl App {
    /// No games yet.
    pub fn new() -> Self {
        Self::default()
    }

    /// Blob, Connect Four, chess, Othello and Go.
    pub fn built_in() -> Self {
        let mut app = Self::new();
        games::visit_built_in(&mut app);
        app
    }

    /// Adds a game. The first is the one that `train` alone trains.
    pub fn game<G: Notation>(mut self, registration: Registration<G>) -> Self {
        self.visit(registration);
        self
    }

    /// Runs the process's command line, as the whole of a `main`.
    pub fn run(&self) -> ExitCode {
        evaluator::silence_caught_panics();
        network::keep_freed_memory();
        self.run_with(std::env::args_os()).into()
    }

    /// Runs a command line whose first word is the program, and gives the exit status: 0 for done, 1 for failed,
    /// and 2 for wrong usage or configuration.
    pub fn run_with(&self, words: impl IntoIterator<Item = impl Into<OsString> + Clone>) -> u8 {
        let arguments = match Arguments::try_parse_from(words) {
            Ok(arguments) => arguments,
            Err(error) => {
                error.print().ok();
                return error.exit_code() as u8;
            }
        };
        forget_signals();
        let outcome = EvaluatorError::catching(|| Ok(self.dispatch(&arguments.command)));
        forget_signals();
        exit_status(outcome.unwrap_or_else(|panic| Err(panic.into())))
    }

    fn dispatch(&self, command: &Command) -> Result<()> {
        match command {
            // Training, on one machine or many.
            Command::Train { train, gpus } => {
                let devices = gpus.devices()?;
                self.train(train, (!devices.is_empty()).then_some(&devices))
            }
            Command::Trainer(arguments) => self.train(arguments, Some(&[])),
            Command::Worker(arguments) => self.work(arguments),
            Command::Slurm(arguments) => {
                let source = RunSource::find(&self.catalog, &arguments.train)?;
                self.find_game(&source.game)?.slurm(source, arguments)
            }
            Command::Experiment(arguments) => {
                let request = experiment::Request::read(&self.catalog, arguments)?;
                self.find_game(request.game())?.experiment(request)
            }
            Command::Plan(arguments) => commands::plan(arguments),
            Command::Stop { run } => commands::stop(run),
            Command::Preset { name } => self.print_preset(name.as_deref()),
            Command::Import(arguments) => {
                let run = arguments.run.as_deref().map(|folder| find_run(folder, None)).transpose()?.flatten();
                let of_run = run.as_ref().map(RunStore::game);
                self.game_of_file(arguments.game.as_deref(), &arguments.files[0], of_run)?.import(run, arguments)
            }

            // Reading a run.
            Command::Status { run, json } => commands::status(run, *json),
            Command::Watch(arguments) => commands::watch(arguments),
            Command::Report(arguments) => {
                commands::report(arguments, |store| self.find_game(store.game())?.sample_games(store))
            }
            Command::Verify { run, json } => {
                let store = RunStore::open(run)?;
                self.find_game(store.game())?.verify(&store, *json)
            }
            Command::Pgn(arguments) => {
                let store = RunStore::open(&arguments.run)?;
                self.find_game(store.game())?.pgn(&store, arguments)
            }

            // Using a model.
            Command::Play(arguments) => self.find_game(&arguments.game)?.play(arguments),
            Command::Web(arguments) => commands::web(arguments, self.models_or_built_in(&arguments.sources)?),
            Command::Match(arguments) => self.find_game(&arguments.game)?.play_match(arguments),
            Command::Tournament(arguments) => {
                let newest = LoadedModel::find(&arguments.run, &warn)?;
                self.find_game(&newest.spec.game)?.tournament(arguments)
            }
            Command::Grade(arguments) => {
                let model = self.find_model(&arguments.model)?;
                self.find_game(&model.spec.game)?.grade(model, arguments)
            }
            Command::Analyze(arguments) => {
                let model = self.find_model(&arguments.model)?;
                self.find_game(&model.spec.game)?.analyze(model, arguments)
            }
            Command::Rate(arguments) => {
                let model = self.find_model(&arguments.model)?;
                self.find_game(&model.spec.game)?.rate(model, arguments)
            }
            Command::Tune(arguments) => {
                let model = self.find_model(&arguments.model)?;
                self.find_game(&model.spec.game)?.tune(model, arguments)
            }
            Command::Advise(arguments) => blob::advise(self.find_blob()?, arguments),
            Command::Review(arguments) if blob::holds_game(&arguments.file) => {
                blob::review(self.find_blob()?, arguments)
            }
            Command::Review(arguments) => {
                let model = arguments.model.as_deref().map(|path| self.find_model(path)).transpose()?;
                let of_model = model.as_ref().map(|model| model.spec.game.as_str());
                self.game_of_file(arguments.game.as_deref(), &arguments.file, of_model)?.review(model, arguments)
            }
            Command::Uci(arguments) => self.first_game_with("UCI", |game| game.has_uci())?.uci(arguments),
            Command::Gtp(arguments) => {
                let model = self.find_model(&arguments.model)?;
                self.find_game(&model.spec.game)?.gtp(model, arguments)
            }
            Command::Export(arguments) => commands::export(&self.find_model(&arguments.model)?, arguments),
            Command::Inspect(arguments) => inspect::print_description(&self.describe(arguments)?, arguments),

            // Checking the rules and the machine.
            Command::Perft(arguments) => self.find_game(&arguments.game)?.perft(arguments),
            Command::Doctor { json } => commands::doctor(*json),
            Command::Completions { shell } => print_completions(*shell),
            Command::BackendFor { words } => backend_for::print_backend(self.torch_need(words)?),
        }
    }

    /// What the command in `words` needs libtorch for, if anything.
    fn torch_need(&self, words: &[OsString]) -> Result<Option<TorchNeed>> {
        let program = OsString::from("tabula");
        let arguments = Arguments::try_parse_from([&program].into_iter().chain(words)).map_err(UsageError::of)?;
        match &arguments.command {
            Command::Train { train, .. } | Command::Trainer(train) => {
                let source = RunSource::find(&self.catalog, train)?;
                self.find_game(&source.game)?.need_to_train(source, train)
            }
            Command::Slurm(arguments) => {
                let source = RunSource::find(&self.catalog, &arguments.train)?;
                self.find_game(&source.game)?.need_of_jobs(source, arguments)
            }
            Command::Experiment(arguments) => {
                let request = experiment::Request::read(&self.catalog, arguments)?;
                self.find_game(request.game())?.need_of_experiment(request)
            }
            Command::Worker(arguments) => backend_for::need_of_worker(arguments),
            Command::Play(arguments) => backend_for::need_to_play(&arguments.settings),
            Command::Match(arguments) => backend_for::need_to_play(&arguments.settings),
            Command::Tournament(arguments) => backend_for::need_to_play(&arguments.settings),
            Command::Grade(arguments) => backend_for::need_to_play(&arguments.settings),
            Command::Analyze(arguments) => backend_for::need_to_play(&arguments.settings),
            Command::Rate(arguments) => backend_for::need_to_play(&arguments.settings),
            Command::Tune(arguments) => backend_for::need_to_play(&arguments.settings),
            Command::Advise(arguments) => backend_for::need_to_play(&arguments.settings),
            Command::Review(arguments) => backend_for::need_to_play(&arguments.settings),
            Command::Uci(arguments) => backend_for::need_to_play(&arguments.settings),
            Command::Gtp(arguments) => backend_for::need_to_play(&arguments.settings),
            _ => Ok(None),
        }
    }

    fn train(&self, arguments: &Train, devices: Option<&[Device]>) -> Result<()> {
        let source = RunSource::find(&self.catalog, arguments)?;
        self.find_game(&source.game)?.train(source, arguments, devices)
    }

    fn work(&self, arguments: &Worker) -> Result<()> {
        let mut worker = worker_loop(arguments)?;
        let Some(game) = worker.wait_for_game(log_remark)? else { return Ok(()) };
        self.find_game(&game)?.play_for_run(worker, arguments.settings.json)
    }

    /// Without a name it lists the presets.
    fn print_preset(&self, name: Option<&str>) -> Result<()> {
        let Some(name) = name else {
            for preset in self.catalog.presets() {
                print(preset.name)?;
            }
            return Ok(());
        };
        let preset = self.catalog.find_preset(name)?;
        let ron = self.find_game(preset.game)?.preset_ron(preset.name)?;
        Ok(print(ron.trim_end())?)
    }

    fn describe(&self, Inspect { file, position, .. }: &Inspect) -> Result<Value> {
        if let Some(position) = position {
            let model = self.find_model(file)?;
            return self.find_game(&model.spec.game)?.describe_position(model, position);
        }
        if let Some(bytes) = inspect::read_shard(file) {
            // A shard is read as one of each game in turn. If none fits, the last game's error stands.
            let described = self.games.iter().map(|game| game.describe_shard(&bytes)).reduce(Result::or);
            return described.context("no game is registered")?.with_context(|| file.display().to_string());
        }
        match inspect::describe_checkpoint(file) {
            Some(description) => Ok(description),
            None => inspect::describe_model(&self.find_model(file)?),
        }
    }

    /// A MODEL: a model file, a run for its newest model, or a game's name for its built-in model.
    fn find_model(&self, path: &Path) -> Result<LoadedModel> {
        match self.games.iter().find(|game| LoadedModel::is_built_in(path, game.name())) {
            Some(game) => game.built_in_model(),
            None => Ok(LoadedModel::find(path, &warn)?),
        }
    }

    /// Each MODEL, with its path unless it is built in. With no paths, they are all the built-in models.
    fn models_or_built_in(&self, paths: &[PathBuf]) -> Result<Vec<(Option<PathBuf>, LoadedModel)>> {
        if paths.is_empty() {
            return Ok(self.games.iter().filter_map(|game| Some((None, game.built_in_model().ok()?))).collect());
        }
        paths.iter().map(|path| Ok((may_exist(path).then(|| path.clone()), self.find_model(path)?))).collect()
    }

    fn find_game(&self, name: &str) -> Result<&dyn GameCommands> {
        let name = self.catalog.find_game(name)?;
        self.first_game_with(name, |game| game.name() == name)
    }

    /// The game of a file of games, unless it is `named`. It is the first that can read the file, or else the `likely`
    /// one, or else the first whose extension the file has, or else the first that has any format.
    fn game_of_file(&self, named: Option<&str>, file: &Path, likely: Option<&str>) -> Result<&dyn GameCommands> {
        if let Some(name) = named {
            return self.find_game(name);
        }
        let games = || self.games.iter().map(Box::as_ref).filter(|game| game.has_format());
        let found = games()
            .find(|game| game.reads(file))
            .or_else(|| games().find(|game| Some(game.name()) == likely))
            .or_else(|| games().find(|game| game.has_extension_of(file)))
            .or_else(|| games().next());
        found.ok_or_else(|| UsageError::of("none of this program's games has a format for files of games, such as PGN"))
    }

    fn find_blob(&self) -> Result<&Registration<Blob>> {
        let found = self.games.iter().find_map(|game| game.as_blob());
        found.ok_or_else(|| UsageError::of("Blob is not among this program's games"))
    }

    /// For a command that names no game. `feature` is what `has_it` tests for.
    fn first_game_with(&self, feature: &str, has_it: impl Fn(&dyn GameCommands) -> bool) -> Result<&dyn GameCommands> {
        let found = self.games.iter().map(Box::as_ref).find(|game| has_it(*game));
        found.ok_or_else(|| UsageError::of(format!("none of this program's games has {feature}")))
    }
}

fn print_completions(shell: clap_complete::Shell) -> Result<()> {
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut Arguments::command(), shell::program(), &mut script);
    Ok(print(String::from_utf8_lossy(&script))?)
}
