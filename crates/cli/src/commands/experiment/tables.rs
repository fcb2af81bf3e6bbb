//! An experiment's results as a table for people, as JSON and as CSV.

use anyhow::Result;
use arena::Mean;
use comfy_table::CellAlignment;
use pipeline::metrics::{measure_name, rounded};
use serde_json::json;

use super::plan::Plan;
use super::pool::{Pool, RatedModel};
use super::summary::Summary;
use crate::output::{grouped, printable};
use crate::output_file::{FileKind, csv_text};
use crate::table::table_lines;

const CURVE_COLUMNS: &str =
    "settings,seeds,stage,seconds,games,samples,strength,low,high,lead,lead_low,lead_high,verdict";
const MODEL_COLUMNS: &str = "settings,seed,run,model,stage,seconds,games,samples,strength,low,high";

/// The headings of the table of how each variant ends, and its rows.
pub(super) fn final_table(summary: &Summary) -> ([&'static str; 6], Vec<[String; 6]>) {
    let headings = ["Settings", "Seeds", "Games", summary.measure(), "Against the baseline", "Verdict"];
    let mut rows = Vec::new();
    for curve in &summary.curves {
        let end = curve.end();
        rows.push([
            printable(&curve.label),
            curve.seeds.to_string(),
            grouped(end.games),
            summary.text_of(end.strength),
            end.lead.map(|lead| summary.text_of(lead)).unwrap_or_default(),
            end.verdict().to_owned(),
        ]);
    }
    (headings, rows)
}

pub(super) fn text_lines(summary: &Summary) -> Vec<String> {
    let (headings, rows) = final_table(summary);
    table_lines(headings.map(|heading| (heading, CellAlignment::Left)), rows)
}

pub(super) fn json_lines(summary: &Summary) -> Vec<String> {
    let mut lines = Vec::new();
    for curve in &summary.curves {
        let end = curve.end();
        let (strength, low, high) = numbers_of(Some(end.strength));
        let (lead, lead_low, lead_high) = numbers_of(end.lead);
        let line = json!({
            "settings": curve.label,
            "seeds": curve.seeds,
            measure_name(summary.scoring): strength,
            "low": low,
            "high": high,
            "lead": lead,
            "lead_low": lead_low,
            "lead_high": lead_high,
            "verdict": end.verdict(),
        });
        lines.push(line.to_string());
    }
    lines
}

/// A mean and the ends of its interval, as far as there are any.
fn numbers_of(mean: Option<Mean>) -> (Option<f64>, Option<f64>, Option<f64>) {
    let interval = mean.and_then(|mean| mean.interval);
    let end = |index: usize| interval.map(|ends| rounded(ends[index], 2));
    (mean.map(|mean| rounded(mean.value, 2)), end(0), end(1))
}

pub(super) fn curves_kind() -> FileKind {
    FileKind::beginning_with("a table of an experiment's curves", CURVE_COLUMNS)
}

/// A row for each stage of each variant.
pub(super) fn curves_csv(summary: &Summary) -> Result<Vec<u8>> {
    let mut writer = csv::Writer::from_writer(Vec::new());
    writer.write_record(CURVE_COLUMNS.split(','))?;
    for curve in &summary.curves {
        for (number, stage) in (1..).zip(&curve.stages) {
            let totals = (rounded(stage.seconds, 2), stage.games.round(), stage.samples.round());
            let results = (numbers_of(Some(stage.strength)), numbers_of(stage.lead), stage.verdict());
            writer.serialize((csv_text(&curve.label), curve.seeds, number, totals, results))?;
        }
    }
    Ok(writer.into_inner()?)
}

pub(super) fn models_kind() -> FileKind {
    FileKind::beginning_with("a table of an experiment's models", MODEL_COLUMNS)
}

/// A row for each rated model.
pub(super) fn models_csv(plan: &Plan, pool: &Pool) -> Result<Vec<u8>> {
    let mut writer = csv::Writer::from_writer(Vec::new());
    writer.write_record(MODEL_COLUMNS.split(','))?;
    for RatedModel { task, stage, version, point, rating } in &pool.models {
        let label = csv_text(&plan.variants[task.variant].label);
        let run = csv_text(&task.run.display().to_string());
        let totals = (point.seconds, point.games, point.samples);
        let [low, high] = rating.interval;
        let strength = [rating.strength, low, high].map(|number| rounded(number, 2));
        writer.serialize((label, task.seed, run, version, stage + 1, totals, strength))?;
    }
    Ok(writer.into_inner()?)
}
