//! `tabula report`: runs side by side on one page that needs nothing else.

mod games;
mod page;
mod run;
mod spreadsheet;

use anyhow::Result;
use replay::RunStore;

use self::run::RunReport;
use crate::arguments::Report;
use crate::error::UsageError;
use crate::output::print;
use crate::output_file::OutputFile;

pub(crate) use self::games::{Frames, sample_games};

/// `games_of` gives a run's sample games, which only its own game can draw.
pub(crate) fn report(arguments: &Report, games_of: impl Fn(&RunStore) -> Result<Vec<Frames>>) -> Result<()> {
    let page_file = OutputFile::new(&arguments.out, page::kind())?;
    let csv_file = arguments.csv.as_ref().map(|path| OutputFile::new(path, spreadsheet::kind())).transpose()?;
    if csv_file.as_ref().is_some_and(|csv_file| csv_file.is_same_as(&page_file)) {
        return Err(UsageError::of("--out and --csv name the same file"));
    }

    // Views colour their pictures for a terminal, which a page would show as escape codes.
    console::set_colors_enabled(false);
    let mut runs = Vec::new();
    for address in &arguments.runs {
        runs.push(RunReport::read(&RunStore::open(address)?, &games_of)?);
    }

    page_file.replace(page::page(&runs).as_bytes())?;
    if let Some(csv_file) = csv_file {
        csv_file.replace(&spreadsheet::table(&runs)?)?;
    }
    Ok(print(arguments.out.display())?)
}
