//! `tabula report`: runs side by side on one page that needs nothing else.

mod chart;
mod games;
mod page;
mod spreadsheet;

use anyhow::Result;
use replay::{RunStatus, RunStore};

pub(crate) use self::games::{Frames, sample_games};
use self::spreadsheet::write_csv;
use crate::UsageError;
use crate::arguments::Report;
use crate::metrics::{History, Point};
use crate::output::print;
use crate::runs::read_status;
use crate::saving::replace_file;

struct Reported {
    name: String,
    game: String,
    status: RunStatus,
    points: Vec<Point>,
    games: Vec<Frames>,
}

pub(crate) fn report(arguments: &Report, games_of: impl Fn(&RunStore) -> Result<Vec<Frames>>) -> Result<()> {
    if arguments.csv.as_ref() == Some(&arguments.out) {
        return Err(UsageError::of("--out and --csv name the same file"));
    }
    console::set_colors_enabled(false);
    let read = |address| {
        let (store, mut history) = (RunStore::open(address)?, History::default());
        history.update(&store)?;
        let status = read_status(&store)?.unwrap_or_default();
        let (name, game) = (store.address().to_owned(), store.game().to_owned());
        Ok(Reported { name, game, status, points: history.points, games: games_of(&store)? })
    };
    let runs: Vec<Reported> = arguments.runs.iter().map(read).collect::<Result<_>>()?;
    replace_file(&arguments.out, "html", page::page(&runs).as_bytes())?;
    arguments.csv.as_deref().map_or(Ok(()), |path| write_csv(path, &runs))?;
    Ok(print(arguments.out.display())?)
}
