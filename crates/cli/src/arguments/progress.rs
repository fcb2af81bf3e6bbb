//! The commands that show how runs are going.

use std::path::PathBuf;

use clap::Args;

#[derive(Debug, Args)]
pub(crate) struct Watch {
    /// The run: a folder, or s3://bucket/prefix
    pub run: PathBuf,
    /// Show what there is, and end
    #[arg(long)]
    pub once: bool,
    /// Print every point of the run's metrics as JSON Lines
    #[arg(long)]
    pub json: bool,
}

#[derive(Debug, Args)]
pub(crate) struct Report {
    /// The runs to set side by side
    #[arg(required = true)]
    pub runs: Vec<PathBuf>,
    /// The page to write
    #[arg(long, short, alias = "output", default_value = "report.html")]
    pub out: PathBuf,
    /// Also write the curves as CSV
    #[arg(long, value_name = "FILE")]
    pub csv: Option<PathBuf>,
}
