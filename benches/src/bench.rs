//! The command as a whole: it reads the flags, and then sweeps, reports or measures one case.

use std::ffi::OsString;
use std::io::Write;
use std::process::ExitCode;

use anyhow::{Result, ensure};
use clap::{ArgMatches, CommandFactory, FromArgMatches};
use evaluator::EvaluatorError;
use game_rules::{Game, Notation};
use games::{GameVisitor, Registration};

use crate::arguments::Arguments;
use crate::catalog::Catalog;
use crate::measure::Request;
use crate::row::Row;
use crate::suite::Suite;
use crate::{plan, report, sweep};

/// With this word before its arguments, the program only tells `cargo xtask` whether they need libtorch.
const BACKEND_FOR: &str = "backend-for";

/// The `bench-sweep` command for a set of games.
#[derive(Default)]
pub struct Bench {
    games: Catalog,
}

impl GameVisitor for Bench {
    fn visit<G: Notation>(&mut self, game: Registration<G>) {
        self.games.add(game);
    }
}

impl Bench {
    /// The command with no games yet.
    pub fn new() -> Self {
        Self::default()
    }

    /// The command with the built-in games.
    pub fn built_in() -> Self {
        let mut bench = Self::new();
        games::visit_built_in(&mut bench);
        bench
    }

    /// Adds a game. The first is the default.
    pub fn game<G: Game>(mut self, registration: Registration<G>) -> Self {
        self.games.add(registration);
        self
    }

    /// Runs the process's command line. Call it as the whole of `main`, because it starts the same program again for
    /// each case.
    pub fn run(&self) -> ExitCode {
        network::keep_freed_memory();
        evaluator::silence_caught_panics();
        let mut words: Vec<OsString> = std::env::args_os().collect();
        let asks_for_backend = words.get(1).is_some_and(|word| word == BACKEND_FOR);
        if asks_for_backend {
            words.remove(1);
        }
        let matches = Arguments::command().get_matches_from(words);
        let outcome = if asks_for_backend { self.print_backend(&matches) } else { self.dispatch(&matches) };
        cli::exit_status(outcome).into()
    }

    fn print_backend(&self, matches: &ArgMatches) -> Result<()> {
        let arguments = Arguments::from_arg_matches(matches)?;
        arguments.refuse_idle_flags(matches)?;
        cli::print_backend(plan::torch_need(&self.games, &arguments)?)
    }

    fn dispatch(&self, matches: &ArgMatches) -> Result<()> {
        let arguments = Arguments::from_arg_matches(matches)?;
        arguments.refuse_idle_flags(matches)?;
        if arguments.one_case {
            self.measure_one_case()
        } else if arguments.suite == Some(Suite::GpuCheck) {
            self.check_gpu(&arguments)
        } else {
            self.sweep_and_report(&arguments)
        }
    }

    fn sweep_and_report(&self, arguments: &Arguments) -> Result<()> {
        // The baseline is read first, so that a wrong path is refused before any work. This also lets the baseline be
        // the folder that the sweep is about to add to.
        let baseline = arguments.baseline.as_deref().map(report::read_baseline).transpose()?;
        let wants_report = matches!(arguments.suite, None | Some(Suite::Report)) || baseline.is_some();
        let report_file = if wants_report { Some(report::benchmarks::output_file(arguments)?) } else { None };

        let rows = if arguments.suite == Some(Suite::Report) {
            Vec::new()
        } else {
            let cases = plan::cases(&self.games, arguments)?;
            sweep::run(&cases, arguments)?
        };

        if !arguments.json {
            write!(std::io::stdout(), "{}", report::terminal_tables(&rows))?;
        }
        if let Some(file) = report_file {
            report::benchmarks::write(&file, arguments, baseline.as_deref())?;
        }
        let failures = rows.iter().filter(|row| !row.is_ok()).count();
        ensure!(failures == 0, "{failures} of the measurements failed; their rows say why");
        Ok(())
    }

    fn check_gpu(&self, arguments: &Arguments) -> Result<()> {
        let cases = plan::cases(&self.games, arguments)?;
        let file = report::gpu_check::output_file(arguments)?;
        let rows = sweep::run(&cases, arguments)?;
        report::gpu_check::write(&rows, &file, arguments)
    }

    /// The work of a sweep's child process: it reads a request on standard input, and prints rows as JSON.
    fn measure_one_case(&self) -> Result<()> {
        let mut line = String::new();
        std::io::stdin().read_line(&mut line)?;
        let request: Request = serde_json::from_str(&line)?;
        std::thread::spawn(exit_with_parent);

        let mut print_row = |row: Row| {
            writeln!(std::io::stdout(), "{}", row.to_json()).ok();
        };
        let game = self.games.find(&request.case.game)?;
        EvaluatorError::catching(|| Ok(game.measure(&request, &mut print_row)))?
    }
}

/// The sweep holds its child's standard input open, so the end of that input means that the sweep was killed.
fn exit_with_parent() {
    std::io::copy(&mut std::io::stdin(), &mut std::io::sink()).ok();
    std::process::exit(1)
}
