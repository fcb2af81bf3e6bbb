//! Builds, provides libtorch where it is needed, and forwards to the binaries.
//!
//! Everything is built in the release profile, so the C++ of `torch-sys` compiles once.

mod features;
mod forward;
mod package;
mod web;
mod workspace;

use std::ffi::{OsStr, OsString};
use std::path::Path;
use std::process::ExitCode;

use anyhow::{Context, Result};

use crate::features::Features;
use crate::forward::forward;
use crate::workspace::{cargo, root, run};

const USAGE: &str = "\
cargo xtask train [PRESET | FILE.ron] ...   train a model; with nothing more, Blob for three minutes
cargo xtask tabula ARGS...                  any other command: try `cargo xtask tabula --help`
cargo xtask bench-sweep [SUITE] ...         measure speed, and write a report
cargo xtask gpu-check ...                   check a GPU against the CPU, and measure it
cargo xtask build                           leave the binaries in target/release
cargo xtask web                             build the page of `tabula web`, which takes Node
cargo xtask install [--root FOLDER]         install tabula and bench-sweep, as `cargo install` would
cargo xtask dist                            leave an archive of them and the page in target/dist
cargo xtask test [FILTER]                   run the tests
cargo xtask faults                          the tests of faults in full: 200 kills, a minute's outage, long fuzzing
cargo xtask bench [CRATE]                   run the criterion benchmarks
cargo xtask ci                              check formatting, lints and docs, and run each benchmark once

The first four use libtorch only if the command or a GPU calls for it, and `web` never does. The others always do, unless
--no-torch follows the task's name.";

fn main() -> ExitCode {
    let arguments: Vec<OsString> = std::env::args_os().skip(1).collect();
    let (task, rest) = match arguments.split_first() {
        Some((task, rest)) => (task.to_str().unwrap_or_default(), rest),
        None => ("help", &[][..]),
    };
    let (features, options) = match rest {
        [flag, options @ ..] if flag == "--no-torch" => (Features::WithS3, options),
        _ => (Features::All, rest),
    };
    let outcome = match (task, options) {
        ("train", _) => forward("tabula", &arguments),
        ("gpu-check", _) => forward("bench-sweep", &arguments),
        ("tabula", _) if web::is_needed_by(rest) => web::build().and_then(|()| forward(task, rest)),
        ("tabula" | "bench-sweep", _) => forward(task, rest),
        ("build", []) => build(features),
        ("web", []) => web::build(),
        ("test", _) => test(features, options),
        ("install", []) => install(features, None),
        ("install", [flag, folder]) if flag == "--root" => install(features, Some(Path::new(folder))),
        ("dist", []) => dist(features),
        ("faults", []) => faults(features),
        ("bench", _) => bench(features, options),
        ("ci", []) => lint(features),
        ("help" | "--help" | "-h", _) => {
            println!("{USAGE}");
            Ok(())
        }
        _ => {
            eprintln!("error: there is no such task as `{}`\n\n{USAGE}", arguments.join(" ".as_ref()).display());
            return ExitCode::from(2);
        }
    };
    if let Err(error) = outcome {
        eprintln!("error: {error:#}");
        return ExitCode::FAILURE;
    }
    ExitCode::SUCCESS
}

fn build(features: Features) -> Result<()> {
    features.provide_libtorch()?;
    features.build(&[])
}

fn install(features: Features, folder: Option<&Path>) -> Result<()> {
    build(features)?;
    package::install(features, folder)
}

fn dist(features: Features) -> Result<()> {
    build(features)?;
    web::build()?;
    package::dist(features)
}

fn test(features: Features, arguments: &[OsString]) -> Result<()> {
    features.provide_libtorch()?;
    let mut command = features.cargo("test");
    // Many of the system's tests mostly wait for other processes, so two share each core.
    if std::env::var_os("RUST_TEST_THREADS").is_none() {
        let cores = std::thread::available_parallelism().map_or(1, usize::from);
        command.env("RUST_TEST_THREADS", (2 * cores).to_string());
    }
    run(command.args(arguments))
}

fn faults(features: Features) -> Result<()> {
    // The system tests run the binaries, which naming one test target does not build.
    build(features)?;
    let sizes = [("TABULA_TEST_KILLS", "200"), ("TABULA_TEST_OUTAGE", "60"), ("PROPTEST_CASES", "100000")];
    let tests = ["--test", "system", "--", "--nocapture", "cluster::", "fuzz::"];
    run(features.cargo("test").envs(sizes).args(tests))
}

/// The first argument may name a crate, and the others go to criterion.
fn bench(features: Features, arguments: &[OsString]) -> Result<()> {
    let (names, criterion_arguments) = match arguments.split_first() {
        Some((first, rest)) if !first.to_string_lossy().starts_with('-') => (benchmarks_of(first)?, rest),
        _ => (vec!["*".into()], arguments),
    };
    // The benchmark of scaling runs `tabula`.
    build(features)?;
    // Naming a crate's benchmarks, and not its package, keeps the features of the whole workspace.
    let mut command = features.cargo("bench");
    for name in names {
        command.arg("--bench").arg(name);
    }
    run(command.arg("--").args(criterion_arguments))
}

fn benchmarks_of(crate_name: &OsStr) -> Result<Vec<OsString>> {
    let folder = root().join("crates").join(crate_name).join("benches");
    let files = std::fs::read_dir(folder)
        .with_context(|| format!("no crate in crates/ named {} has benchmarks", crate_name.display()))?;
    let mut names = Vec::new();
    for file in files {
        names.push(file?.path().file_stem().unwrap_or_default().to_owned());
    }
    Ok(names)
}

fn lint(features: Features) -> Result<()> {
    run(cargo("fmt").args(["--all", "--check"]))?;
    features.provide_libtorch()?;
    run(features.cargo("clippy").args(["--all-targets", "--", "--deny", "warnings"]))?;
    run(features.cargo("doc").args(["--no-deps", "--lib"]).env("RUSTDOCFLAGS", "--deny warnings"))?;
    bench(features, &["--test".into()])
}
