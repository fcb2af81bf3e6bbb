//! The task `web`, which builds the page that `tabula web` serves.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result};

use crate::workspace::{cargo, release_folder, root, run};

/// Where `tabula` looks for the page, from the folder that holds `bin` or `release`.
pub const PAGE_FOLDER: &str = "share/tabula/web";
const WASM_TARGET: &str = "wasm32-unknown-unknown";
const NPM: &str = if cfg!(windows) { "npm.cmd" } else { "npm" };

/// Whether these arguments of `tabula` serve or write the page.
pub fn is_needed_by(arguments: &[OsString]) -> bool {
    let asks_for_help = arguments.iter().any(|word| word == "--help" || word == "-h");
    arguments.first().is_some_and(|command| command == "web") && !asks_for_help
}

/// The folder that [`build`] leaves the page in.
pub fn built_page() -> Result<PathBuf> {
    Ok(release_folder()?.with_file_name(PAGE_FOLDER))
}

pub fn build() -> Result<()> {
    let page = root().join("crates/web/page");
    install_packages(&page).context("the page needs Node 20 or later, with npm")?;
    let wasm = compile_wasm()?;

    let mut bindgen = cargo("run");
    // It runs for a moment, so it is not worth optimising.
    bindgen.args(["--locked", "--quiet", "--package", "web-bindgen", "--config", "profile.dev.opt-level=0"]);
    run(bindgen.arg("--").arg(wasm).arg(page.join("generated")))?;
    run(Command::new("node").arg("build.js").arg(built_page()?).current_dir(page))
}

/// Installs the page's packages, unless npm has done so since they last changed.
fn install_packages(page: &Path) -> Result<()> {
    let modified = |file: &str| page.join(file).metadata().and_then(|metadata| metadata.modified()).ok();
    if modified("node_modules/.package-lock.json") >= modified("package-lock.json") {
        return Ok(());
    }
    run(Command::new(NPM).args(["ci", "--no-audit", "--no-fund", "--loglevel=error"]).current_dir(page))
}

fn compile_wasm() -> Result<PathBuf> {
    let mut command = cargo("build");
    // Flags for the host, such as `target-cpu=native`, would take the place of those that turn SIMD on.
    command.env_remove("RUSTFLAGS");
    if let Some(compiler) = std::env::var_os("TABULA_WASM_RUSTC") {
        command.env("RUSTC", compiler);
    }
    command.args(["--locked", "--package", "web", "--profile", "web", "--target", WASM_TARGET]);
    run(&mut command).context("cannot compile the page; docs/browser.md#building-the-page says what it needs")?;
    Ok(release_folder()?.with_file_name(WASM_TARGET).join("web/web.wasm"))
}
