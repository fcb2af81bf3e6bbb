use std::path::Path;

use anyhow::Result;

use super::Reported;
use crate::saving::{csv_text, replace_file};

/// A row for each figure of each point.
pub(super) fn write_csv(path: &Path, runs: &[Reported]) -> Result<()> {
    let mut writer = csv::Writer::from_writer(Vec::new());
    writer.write_record(["run", "seconds", "steps", "games", "figure", "value"])?;
    for (run, point) in runs.iter().flat_map(|run| run.points.iter().map(move |point| (run, point))) {
        let row = |(name, value): (String, f64)| {
            (csv_text(&run.name), point.seconds, point.steps, point.games, csv_text(&name), value)
        };
        point.figures().into_iter().try_for_each(|figure| writer.serialize(row(figure)))?;
    }
    replace_file(path, "csv", &writer.into_inner()?)
}
