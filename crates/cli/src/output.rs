//! Results go to standard output, and progress to standard error. Neither panics if its reader has gone.

use std::fmt::Display;
use std::io::{self, Write};

use arena::Outcome;
use game_rules::Scoring;
use serde_json::{Value, json};

pub(crate) fn print(line: impl Display) -> io::Result<()> {
    writeln!(io::stdout(), "{line}")
}

pub(crate) fn log(line: impl Display) {
    writeln!(io::stderr(), "{line}").ok();
}

/// A count with commas between the thousands.
pub(crate) fn grouped(number: f64) -> String {
    indicatif::HumanCount(number.round() as u64).to_string()
}

/// A number without digits that mean nothing.
pub(crate) fn rounded(number: impl Into<f64>, decimals: i32) -> f64 {
    (number.into() * 10_f64.powi(decimals)).round() / 10_f64.powi(decimals) + 0.0
}

pub(crate) fn outcome_json(outcome: &Outcome, scoring: Scoring) -> Value {
    let measure = if scoring == Scoring::WinLoss { "elo" } else { "margin" };
    let [low, high] = [0, 1].map(|end| outcome.interval.map(|interval| rounded(interval[end], 2)));
    json!({
        "games": outcome.games,
        "distinct_games": outcome.distinct_games,
        "score": rounded(outcome.score, 4),
        measure: rounded(outcome.strength, 2),
        "low": low,
        "high": high,
    })
}

pub(crate) fn outcome_text(outcome: &Outcome, scoring: Scoring) -> String {
    let (measure, decimals) = match scoring {
        Scoring::WinLoss => (format!("score {:.1}%, Elo", 100.0 * outcome.score), 0),
        Scoring::Points { .. } => ("margin".to_owned(), 1),
    };
    let signed = |number: f64| format!("{:+.*}", decimals as usize, rounded(number, decimals));
    let interval = outcome.interval.map_or("too few games for an interval".to_owned(), |[low, high]| {
        format!("95% interval {} to {}", signed(low), signed(high))
    });
    format!("{measure} {} ({interval})", signed(outcome.strength))
}

/// A word as a shell needs it.
pub(crate) fn quoted(word: &str) -> String {
    let plain = word.chars().all(|c| c.is_alphanumeric() || "/._-+=:,@".contains(c));
    if plain { word.to_owned() } else { format!("'{}'", word.replace('\'', r"'\''")) }
}
