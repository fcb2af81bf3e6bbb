//! The optional parts of Tabula, and builds with some of them.

use std::path::PathBuf;
use std::process::Command;

use anyhow::{Context, Result};
use xtask::libtorch::{self, Form};

use crate::workspace::{cargo, libtorch_link, release_folder, run};

/// The optional parts that a build has.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Features {
    /// The native back end, and runs in folders.
    Least,
    /// Runs in S3 too.
    WithS3,
    /// libtorch too.
    All,
}

impl Features {
    /// Cargo for the workspace's default members with these features. Every task builds all of those, so that the
    /// dependencies have the same features in all of them, and are compiled once.
    pub fn cargo(self, subcommand: &str) -> Command {
        let mut command = cargo(subcommand);
        command.arg("--locked");
        // `cargo bench` has no such flag, and optimises without it.
        if subcommand != "bench" {
            command.arg("--release");
        }
        match self {
            Self::Least => command.arg("--no-default-features"),
            Self::WithS3 => command.args(["--no-default-features", "--features", "s3"]),
            Self::All => &mut command,
        };
        command
    }

    /// Provides libtorch if these features need it. A download has CUDA, since what is built may run elsewhere.
    pub fn provide_libtorch(self) -> Result<()> {
        if self == Self::All {
            libtorch::provide(&libtorch_link(), Form::WithCuda)?;
        }
        Ok(())
    }

    /// Builds these programs, or with none all of them.
    pub fn build(self, programs: &[&str]) -> Result<()> {
        let mut command = self.cargo("build");
        for program in programs {
            command.args(["--bin", program]);
        }
        run(&mut command)?;
        if self == Self::WithS3 {
            let marker = s3_marker()?;
            std::fs::write(&marker, "").with_context(|| format!("cannot write {}", marker.display()))?;
        }
        Ok(())
    }
}

/// Whether a build without libtorch has had S3. Later ones keep it, because a job in a queue may be about to run the
/// program.
pub fn was_built_with_s3() -> Result<bool> {
    Ok(s3_marker()?.exists())
}

fn s3_marker() -> Result<PathBuf> {
    Ok(release_folder()?.join(".built-with-s3"))
}
