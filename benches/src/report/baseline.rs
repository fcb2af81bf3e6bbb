//! Rates set against earlier ones, with every condition that differs named.

use std::path::Path;

use anyhow::Result;
use cli::UsageError;

use super::grid::{Style, figure, grid};
use super::summary::Summary;
use super::tables::describe;
use crate::results::{self, RECORD};
use crate::row::{CONDITIONS, Row};

pub(crate) fn read_baseline(path: &Path) -> Result<Vec<Row>> {
    let record = if path.is_dir() {
        path.join(RECORD)
    } else if path.extension().is_some_and(|end| end == "csv") {
        path.with_extension("jsonl")
    } else {
        path.to_owned()
    };
    let rows = results::read(&record).map_err(|error| UsageError::of(format!("--baseline: {error:#}")))?;
    if rows.is_empty() {
        Err(UsageError::of(format!("--baseline: {} holds no rows", record.display())))
    } else {
        Ok(rows)
    }
}

/// Each configuration is compared with the earlier one of its suite, label and game that differs from it least.
pub(super) fn compare(now: &[Summary], earlier: &[Summary]) -> String {
    let row = |current: &Summary| {
        let candidates = earlier
            .iter()
            .filter(|old| old.row.agrees(&current.row, &["suite", "label", "game"]) && old.rate().is_some());
        let old = candidates.min_by_key(|old| old.differences(current).len())?;
        let conditions = CONDITIONS.into_iter().filter(|column| !old.row.agrees(&current.row, &[column]));
        let shown = |summary: &Summary, column| {
            Some(summary.row.text(column)).filter(|text| !text.is_empty()).unwrap_or("none".to_owned())
        };
        let differences: Vec<String> = conditions
            .chain(old.differences(current))
            .map(|column| format!("{column}: {} to {}", shown(old, column), shown(current, column)))
            .collect();
        let (before, after) = (old.rate()?, current.rate()?);
        let differences = if differences.is_empty() { "none".to_owned() } else { differences.join("; ") };
        Some(vec![
            describe(&current.row),
            current.rate_column().to_owned(),
            figure("", before),
            figure("", after),
            figure("speedup", after / before),
            differences,
        ])
    };
    let rows: Vec<Vec<String>> = now.iter().filter_map(row).collect();
    let headings = ["configuration", "figure", "baseline", "now", "ratio", "conditions that differ"].map(str::to_owned);
    let body = if rows.is_empty() {
        "It has no measurement of the same suite and game.\n".to_owned()
    } else {
        grid(&headings, &rows, Style::Markdown)
    };
    format!("\n## Against the baseline\n\n{body}")
}
