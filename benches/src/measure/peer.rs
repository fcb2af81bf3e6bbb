//! Runs `peers/mctx_peer.py`. Unless the user names a Python that has them, its packages are installed once in a cache.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use anyhow::{Context, Result, ensure};
use network::{Architecture, Body};
use serde_json::json;

use super::request::Request;
use crate::row::Row;

const SCRIPT: &str = include_str!("../../peers/mctx_peer.py");
const REQUIREMENTS: &str = include_str!("../../peers/requirements.txt");

pub(super) fn measure(request: &Request, emit: &mut dyn FnMut(Row)) -> Result<()> {
    let case = &request.case;
    let architecture: Architecture = case.network.parse()?;
    ensure!(architecture.body == Body::Resnet, "the peer runs a resnet, not {architecture}");
    let gpu_index = case.device.strip_prefix("cuda:").map(str::parse::<usize>).transpose()?;
    let settings = json!({
        "game": pgx_name(&case.game),
        "blocks": architecture.blocks,
        "channels": architecture.width,
        "simulations": case.simulations,
        "games": case.batch_size,
        "precision": case.precision,
        "gpu": gpu_index,
        "threads": case.threads,
        "seconds": case.seconds,
        "repeats": request.repeats,
    });

    let mut python = Command::new(request.python.as_deref().unwrap_or(Path::new("python3")));
    if request.python.is_none() {
        let packages = install_packages(gpu_index.is_some())?;
        python.env("PYTHONPATH", packages);
    }
    python.env("JAX_PLATFORMS", if gpu_index.is_some() { "cuda" } else { "cpu" });
    python.args(["-c", SCRIPT, &settings.to_string()]);

    let output = run(&mut python)?;
    for mut row in output.lines().filter_map(Row::from_json) {
        row.set("kind", "measurement");
        emit(row);
    }
    Ok(())
}

fn pgx_name(game: &str) -> String {
    if game == "go" { "go_9x9".to_owned() } else { game.replace('-', "_") }
}

/// Installs the peer's packages unless that has been done, and gives their folder.
fn install_packages(for_gpu: bool) -> Result<PathBuf> {
    let cache = torch_link::cache_folder()?;
    let mut packages: Vec<&str> = REQUIREMENTS.split_whitespace().collect();
    if for_gpu {
        packages.push("jax[cuda13]");
    }
    let python_version = run(Command::new("python3").arg("--version"))?;
    let hash = xxhash_rust::xxh3::xxh3_64(format!("{packages:?}{python_version}").as_bytes());
    let folder = cache.join(format!("peers-{:08x}", hash >> 32));
    if folder.is_dir() {
        return Ok(folder);
    }

    // The folder gets its name only when it is complete, so an interrupted installation is never used.
    let staging = folder.with_extension("partial");
    fs::remove_dir_all(&staging).ok();
    let mut pip = Command::new("python3");
    pip.args(["-m", "pip", "install", "--quiet", "--disable-pip-version-check"]);
    pip.arg("--target").arg(&staging).args(packages);
    run(&mut pip)?;
    fs::rename(staging, &folder)?;
    Ok(folder)
}

/// Runs a command, and gives its standard output. If it fails, the error has the last line of its standard error.
fn run(command: &mut Command) -> Result<String> {
    let name = Path::new(command.get_program()).display().to_string();
    command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
    let mut child = command.spawn().with_context(|| format!("cannot run {name}"))?;
    // The script exits when this pipe closes, so that it cannot outlive this process. Waiting would close it at once.
    let _stdin = child.stdin.take();
    let output = child.wait_with_output()?;

    let stderr = String::from_utf8_lossy(&output.stderr);
    let last_line = stderr.lines().last().unwrap_or_default();
    ensure!(output.status.success(), "{name} ended with {}: {last_line}", output.status);
    Ok(String::from_utf8_lossy(&output.stdout).into_owned())
}
