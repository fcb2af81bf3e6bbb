//! The page of a report.

use pipeline::metrics::{curves, troubles};

use super::games::{Frame, Frames};
use super::run::RunReport;
use crate::html::{Across, Line, chart, document, document_kind, escaped, label};
use crate::output::{figure, grouped};
use crate::output_file::FileKind;

const TITLE: &str = "Tabula report";

/// A page that [`page`] wrote.
pub(super) fn kind() -> FileKind {
    document_kind("a report of Tabula's", TITLE)
}

pub(super) fn page(runs: &[RunReport]) -> String {
    let mut summaries = String::new();
    let mut games = String::new();
    for (index, run) in runs.iter().enumerate() {
        let label = label(index, &run.name);
        summaries += &summary(&label, run);
        for game in &run.games {
            games += &game_viewer(&label, game);
        }
    }
    let body = format!(
        "<div class=\"cards\">{summaries}</div>\n<h2>Over wall time</h2><div class=\"cards\">{}</div>\n\
         <h2>Games of self-play</h2><div class=\"cards\">{games}</div>\n<script>{}</script>",
        charts(runs),
        include_str!("page.js"),
    );
    document(TITLE, &body)
}

fn summary(label: &str, run: &RunReport) -> String {
    let game = escaped(&run.game);
    let games = grouped(run.status.games as f64);
    let steps = grouped(run.status.steps as f64);
    let minutes = run.status.seconds / 60.0;
    let mut html =
        format!("<section><h3>{label}</h3><p>{game}: {games} games and {steps} steps in {minutes:.1} min</p>");

    if let Some(latest) = run.points.iter().rfind(|point| !point.strength.is_empty()) {
        // A point's figures begin with those of its strength.
        for (name, value) in latest.figures().into_iter().take(latest.strength.len()) {
            html += &format!("<p>{}: <b>{}</b></p>", escaped(&name), figure(value));
        }
    }
    for trouble in troubles(&run.points) {
        html += &format!("<p class=\"trouble\">{}</p>", escaped(&trouble));
    }
    html + "</section>\n"
}

/// A chart for each metric, with a curve for each run that has it.
fn charts(runs: &[RunReport]) -> String {
    let mut metrics: Vec<(String, Vec<Line>)> = Vec::new();
    for (index, run) in runs.iter().enumerate() {
        for curve in curves(&run.points) {
            let line = Line { number: index, range: curve.range(), points: curve.points, intervals: Vec::new() };
            match metrics.iter().position(|(name, _)| *name == curve.name) {
                Some(metric) => metrics[metric].1.push(line),
                None => metrics.push((curve.name, vec![line])),
            }
        }
    }
    if metrics.is_empty() {
        return "<p>Nothing has been recorded yet.</p>".to_owned();
    }

    // The measures of strength, such as "Elo against greedy", come first.
    metrics.sort_by_key(|(name, _)| !name.contains(" against "));
    let mut html = String::new();
    for (name, lines) in &metrics {
        html += &format!("<section><h3>{}</h3>{}</section>\n", escaped(name), chart(lines, Across::Seconds));
    }
    html
}

/// A game with buttons and a slider to step through it.
fn game_viewer(label: &str, frames: &Frames) -> String {
    let frame = |Frame { caption, picture }: &Frame| format!("<pre>{}\n\n{}</pre>", escaped(caption), escaped(picture));
    format!(
        "<section class=\"game\"><h3>{label}</h3><nav><button data-step=\"-1\">Back</button><input type=\"range\" \
         aria-label=\"Move\" value=\"0\" max=\"{}\"><button data-step=\"1\">Next</button></nav>{}</section>\n",
        frames.len() - 1,
        frames.iter().map(frame).collect::<String>()
    )
}
