//! Results go to standard output, and progress to standard error. Neither panics if its reader has gone.

use std::fmt::Display;
use std::io::{self, Write};
use std::path::Path;

use anyhow::Context;
use arena::{Evidence, Outcome, Verdict};
use game_rules::Scoring;
use serde_json::{Value, json};

pub(crate) fn print(line: impl Display) -> io::Result<()> {
    writeln!(io::stdout(), "{line}")
}

pub(crate) fn log(line: impl Display) {
    writeln!(io::stderr(), "{line}").ok();
}

/// Text from a file or a user, with nothing that a terminal would act on.
pub(crate) fn printable(text: &str) -> String {
    text.chars().map(|c| if c.is_control() { ' ' } else { c }).collect()
}

/// Writes a file whole or not at all. One that is there is replaced only if it has this extension, so that a slip of
/// the hand costs no model.
pub(crate) fn replace_file(path: &Path, extension: &str, bytes: &[u8]) -> anyhow::Result<()> {
    if path.exists() && path.extension().is_none_or(|own| !own.eq_ignore_ascii_case(extension)) {
        return Err(crate::UsageError::of(format!(
            "{} exists and is not named .{extension}, so it is not replaced",
            path.display()
        )));
    }
    let partial = path.with_added_extension("partial");
    let written = std::fs::write(&partial, bytes).and_then(|()| std::fs::rename(&partial, path));
    written
        .inspect_err(|_| drop(std::fs::remove_file(&partial)))
        .with_context(|| format!("cannot write {}", path.display()))
}

/// A count with commas between the thousands.
pub(crate) fn grouped(number: f64) -> String {
    indicatif::HumanCount(number.round() as u64).to_string()
}

/// A count of things, as in `1 worker` or `2,000 workers`.
pub(crate) fn counted(number: f64, thing: &str) -> String {
    format!("{} {thing}{}", grouped(number), if number == 1.0 { "" } else { "s" })
}

/// A number without digits that mean nothing.
pub(crate) fn rounded(number: impl Into<f64>, decimals: i32) -> f64 {
    (number.into() * 10_f64.powi(decimals)).round() / 10_f64.powi(decimals) + 0.0
}

/// The field that a strength has in JSON.
pub(crate) fn measure_name(scoring: Scoring) -> &'static str {
    if scoring == Scoring::WinLoss { "elo" } else { "margin" }
}

/// A strength with its sign.
pub(crate) fn signed(strength: f64, scoring: Scoring) -> String {
    let decimals = usize::from(scoring != Scoring::WinLoss);
    format!("{:+.decimals$}", rounded(strength, decimals as i32))
}

fn verdict(evidence: &Evidence) -> &'static str {
    match evidence.verdict() {
        Verdict::Passed => "passed",
        Verdict::Failed => "failed",
        Verdict::Undecided => "undecided",
    }
}

pub(crate) fn outcome_json(outcome: &Outcome, scoring: Scoring) -> Value {
    let [low, high] = [0, 1].map(|end| outcome.interval.map(|interval| rounded(interval[end], 2)));
    let mut fields = json!({
        "games": outcome.games,
        "distinct_games": outcome.distinct_games,
        "score": rounded(outcome.score, 4),
        measure_name(scoring): rounded(outcome.strength, 2),
        "low": low,
        "high": high,
    });
    if let Some(evidence) = &outcome.evidence {
        (fields["sprt"], fields["llr"]) = (verdict(evidence).into(), rounded(evidence.log_ratio(), 2).into());
    }
    fields
}

pub(crate) fn interval_text(interval: Option<[f64; 2]>, shown: impl Fn(f64) -> String) -> String {
    let text = |[low, high]: [f64; 2]| format!("95% interval {} to {}", shown(low), shown(high));
    interval.map_or("too few games for an interval".to_owned(), text)
}

pub(crate) fn outcome_text(outcome: &Outcome, scoring: Scoring) -> String {
    let measure = match scoring {
        Scoring::WinLoss => format!("score {:.1}%, Elo", 100.0 * outcome.score),
        Scoring::Points { .. } => "margin".to_owned(),
    };
    let signed = |number: f64| signed(number, scoring);
    let interval = interval_text(outcome.interval, signed);
    let test = outcome.evidence.as_ref().map(|evidence| {
        format!(", SPRT {} (LLR {:+.2} of ±{:.2})", verdict(evidence), evidence.log_ratio(), evidence.bound())
    });
    format!("{measure} {} ({interval}){}", signed(outcome.strength), test.unwrap_or_default())
}

/// A word as a shell needs it.
pub(crate) fn quoted(word: &str) -> String {
    let plain = word.chars().all(|c| c.is_alphanumeric() || "/._-+=:,@".contains(c));
    if plain { word.to_owned() } else { format!("'{}'", word.replace('\'', r"'\''")) }
}
