//! Runs `peers/mctx_peer.py`, in a Python that is set up for it once.

use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use anyhow::{Context, Result, ensure};
use network::{Architecture, Body};
use serde_json::json;

use super::Order;
use crate::row::Row;

const SCRIPT: &str = include_str!("../../peers/mctx_peer.py");
const REQUIREMENTS: &str = include_str!("../../peers/requirements.txt");

/// What a command prints. If it fails, the error is the last thing that it said.
fn output(command: &mut Command) -> Result<String> {
    let name = Path::new(command.get_program()).display().to_string();
    // The script watches this pipe, and ends if this process does.
    let mut child = command
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .stderr(Stdio::piped())
        .spawn()
        .with_context(|| format!("cannot run {name}"))?;
    let _lifeline = child.stdin.take();
    let output = child.wait_with_output()?;
    let said = String::from_utf8_lossy(&output.stderr);
    ensure!(
        output.status.success(),
        "{name} ended with {}: {}",
        output.status,
        said.lines().last().unwrap_or_default()
    );
    Ok(String::from_utf8_lossy(&output.stdout).into_owned())
}

/// A folder in Tabula's cache with the peer's packages. It has its name only once they are all there.
fn packages(gpu: bool) -> Result<PathBuf> {
    let variable = |name| std::env::var_os(name).filter(|value| !value.is_empty()).map(PathBuf::from);
    let shared = variable("XDG_CACHE_HOME").or_else(|| Some(std::env::home_dir()?.join(".cache")));
    let cache = variable("TABULA_CACHE")
        .or(shared.map(|cache| cache.join("tabula")))
        .context("there is no home folder; set TABULA_CACHE")?;
    let wanted: Vec<&str> = REQUIREMENTS.split_whitespace().chain(gpu.then_some("jax[cuda13]")).collect();
    let python = output(Command::new("python3").arg("--version"))?;
    let folder =
        cache.join(format!("peers-{:08x}", xxhash_rust::xxh3::xxh3_64(format!("{wanted:?}{python}").as_bytes()) >> 32));
    if !folder.is_dir() {
        let staging = folder.with_extension("partial");
        std::fs::remove_dir_all(&staging).ok();
        output(
            Command::new("python3")
                .args(["-m", "pip", "install", "--quiet", "--disable-pip-version-check", "--target"])
                .arg(&staging)
                .args(wanted),
        )?;
        std::fs::rename(staging, &folder)?;
    }
    Ok(folder)
}

pub(super) fn measure(order: &Order, emit: &mut dyn FnMut(Row)) -> Result<()> {
    let (case, tower) = (&order.case, order.case.network.parse::<Architecture>()?);
    ensure!(tower.body == Body::Resnet, "the peer runs a resnet, not {tower}");
    let gpu = case.device.strip_prefix("cuda:").map(str::parse::<usize>).transpose()?;
    let mut python = Command::new(order.python.as_deref().unwrap_or(Path::new("python3")));
    if order.python.is_none() {
        python.env("PYTHONPATH", packages(gpu.is_some())?);
    }
    let settings = json!({
        "game": case.game.replace('-', "_"),
        "blocks": tower.blocks,
        "channels": tower.width,
        "simulations": case.simulations,
        "games": case.batch_size,
        "precision": case.precision,
        "gpu": gpu,
        "threads": case.threads,
        "seconds": case.seconds,
        "repeats": order.repeats,
    });
    let printed = output(python.env("JAX_PLATFORMS", if gpu.is_some() { "cuda" } else { "cpu" }).args([
        "-c",
        SCRIPT,
        &settings.to_string(),
    ]))?;
    printed.lines().filter_map(Row::from_json).for_each(|mut row| emit(row.set("kind", "measurement").clone()));
    Ok(())
}
