//! The tasks `install` and `dist`. With libtorch, both put a launcher for each program in `bin`, and the real programs
//! in `libexec`. Without it, the programs themselves go in `bin`.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result};
use torch_link::Libtorch;
use xtask::{LIBTORCH_FLAVOUR_FILE, LIBTORCH_PATH_FILE, PROGRAMS_FOLDER};

use crate::features::Features;
use crate::web::{PAGE_FOLDER, built_page};
use crate::workspace::{binary, libtorch_link, release_folder, root, run};

const PROGRAMS: [&str; 3] = ["tabula", "tabula-uci", "bench-sweep"];
/// The folders whose files go into the archive beside the programs.
const ARCHIVED_FOLDERS: [&str; 2] = ["docs", "fixtures/models"];
const ARCHIVED_FILES: [&str; 5] = ["README.md", "CHANGELOG.md", "LICENSE-MIT", "LICENSE-APACHE", "fixtures/README.md"];

/// Installs under `folder`, or else where `cargo install` would. The page goes too, if it has been built.
pub fn install(features: Features, folder: Option<&Path>) -> Result<()> {
    let folder = match folder {
        Some(folder) => folder.to_owned(),
        None => cargo_install_root().context("there is no home folder; name one with --root")?,
    };
    copy_programs(features, &folder)?;
    if built_page()?.exists() {
        copy_folder(&built_page()?, &folder.join(PAGE_FOLDER))?;
    }
    if features == Features::All {
        let libtorch = libtorch_link().canonicalize()?;
        fs::write(folder.join(PROGRAMS_FOLDER).join(LIBTORCH_PATH_FILE), libtorch.as_os_str().as_encoded_bytes())?;
    }
    println!("{}", folder.join("bin/tabula").display());
    Ok(())
}

fn cargo_install_root() -> Option<PathBuf> {
    match ["CARGO_INSTALL_ROOT", "CARGO_HOME"].iter().find_map(std::env::var_os) {
        Some(folder) => Some(folder.into()),
        None => Some(std::env::home_dir()?.join(".cargo")),
    }
}

/// Leaves an archive of the programs, the page, the manual and the built-in models in `target/dist`.
pub fn dist(features: Features) -> Result<()> {
    let name = format!("tabula-{}-{}-{}", env!("CARGO_PKG_VERSION"), std::env::consts::ARCH, std::env::consts::OS);
    let dist = release_folder()?.with_file_name("dist");
    let staging = dist.join(&name);
    fs::remove_dir_all(&staging).ok();
    copy_programs(features, &staging)?;
    copy_folder(&built_page()?, &staging.join(PAGE_FOLDER))?;
    copy_documents(&staging)?;

    let archive = dist.join(format!("{name}.tar.gz"));
    run(Command::new("tar").arg("-czf").arg(&archive).arg("-C").arg(&dist).arg(&name))?;
    fs::remove_dir_all(&staging)?;
    println!("{}", archive.display());
    Ok(())
}

fn copy_programs(features: Features, destination: &Path) -> Result<()> {
    if features == Features::All {
        return copy_with_launchers(destination);
    }
    for name in PROGRAMS {
        let installed = destination.join("bin").join(name).with_extension(std::env::consts::EXE_EXTENSION);
        copy_file(&binary(name)?, &installed)?;
    }
    Ok(())
}

/// Copies the programs and their launchers, and notes the flavour of libtorch that they need.
fn copy_with_launchers(destination: &Path) -> Result<()> {
    let programs = destination.join(PROGRAMS_FOLDER);
    for name in PROGRAMS {
        copy_file(&binary(name)?, &programs.join(name))?;
        copy_file(&binary("launcher")?, &destination.join("bin").join(name))?;
    }
    let flavour = Libtorch::at(&libtorch_link()).flavour();
    Ok(fs::write(programs.join(LIBTORCH_FLAVOUR_FILE), flavour.to_string())?)
}

fn copy_documents(destination: &Path) -> Result<()> {
    for folder in ARCHIVED_FOLDERS {
        copy_folder(&root().join(folder), &destination.join(folder))?;
    }
    for file in ARCHIVED_FILES {
        copy_file(&root().join(file), &destination.join(file))?;
    }
    Ok(())
}

fn copy_folder(from: &Path, to: &Path) -> Result<()> {
    for entry in fs::read_dir(from)? {
        let name = entry?.file_name();
        copy_file(&from.join(&name), &to.join(name))?;
    }
    Ok(())
}

/// Copies beside `to` and then renames, because a program that is running can be replaced but not overwritten.
fn copy_file(from: &Path, to: &Path) -> Result<()> {
    let cannot_write = || format!("cannot write {}", to.display());
    let partial = to.with_added_extension("partial");
    fs::create_dir_all(to.parent().unwrap_or(to)).with_context(cannot_write)?;
    fs::copy(from, &partial).with_context(cannot_write)?;
    fs::rename(&partial, to).with_context(cannot_write)
}
