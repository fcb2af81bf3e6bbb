//! The page of an experiment's results.

use super::plan::Plan;
use super::pool::Pool;
use super::summary::{Curve, Stage, Summary};
use super::tables::final_table;
use crate::html::{Across, Line, chart, document, document_kind, escaped, label};
use crate::output::counted;
use crate::output_file::FileKind;

const TITLE: &str = "Tabula experiment";

/// A page that [`page`] wrote.
pub(super) fn kind() -> FileKind {
    document_kind("the report of an experiment", TITLE)
}

pub(super) fn page(plan: &Plan, pool: &Pool, summary: &Summary) -> String {
    let method = format!(
        "Each run of {} had {} on {}. Its models were rated in matches of {} games, with {} for each move, on a scale \
         where {} is 0. Brackets and bars are 95% intervals over the seeds. A difference is within noise if its \
         interval includes 0, and more seeds may then tell.",
        plan.game,
        counted(plan.threads as f64, "thread"),
        plan.device(),
        plan.games,
        counted(plan.simulations.into(), "simulation"),
        pool.anchor,
    );
    let charts = [
        chart_card(summary, "wall time", Across::Seconds, |stage| stage.seconds),
        chart_card(summary, "games", Across::Count, |stage| stage.games),
        chart_card(summary, "samples", Across::Count, |stage| stage.samples),
    ];
    let body =
        format!("<p>{}</p>\n{}<div class=\"cards\">{}</div>\n", escaped(&method), table(summary), charts.concat());
    document(TITLE, &body)
}

fn table(summary: &Summary) -> String {
    let (headings, rows) = final_table(summary);
    let headings = headings.map(|heading| format!("<th>{heading}</th>")).concat();
    let mut html = format!("<div class=\"table\"><table><tr>{headings}</tr>\n");
    for (curve, [name, others @ ..]) in summary.curves.iter().zip(rows) {
        let cells = others.map(|text| format!("<td>{}</td>", escaped(&text))).concat();
        html += &format!("<tr><td>{}</td>{cells}</tr>\n", label(curve.variant, &name));
    }
    html + "</table></div>\n"
}

/// A chart of strength against the total that `place_of` reads, which is called `name`.
fn chart_card(summary: &Summary, name: &str, across: Across, place_of: fn(&Stage) -> f64) -> String {
    let lines: Vec<Line> = summary.curves.iter().map(|curve| line_of(curve, place_of)).collect();
    format!("<section><h3>{} against {name}</h3>{}</section>\n", summary.measure(), chart(&lines, across))
}

fn line_of(curve: &Curve, place_of: fn(&Stage) -> f64) -> Line {
    let mut line =
        Line { number: curve.variant, points: Vec::new(), intervals: Vec::new(), range: [f64::MAX, f64::MIN] };
    for stage in &curve.stages {
        let strength = stage.strength;
        line.points.push([place_of(stage), strength.value]);
        line.intervals.extend(strength.interval.map(|interval| (place_of(stage), interval)));
        let [low, high] = strength.interval.unwrap_or([strength.value; 2]);
        line.range = [line.range[0].min(low), line.range[1].max(high)];
    }
    line
}
