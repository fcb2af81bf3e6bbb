//! A match's outcome, for people.

use arena::Outcome;
use game_rules::Scoring;
use pipeline::metrics::rounded;

/// A strength with its sign: Elo as a whole number, or a margin to one decimal.
pub(crate) fn signed(strength: f64, scoring: Scoring) -> String {
    let decimals = if scoring == Scoring::WinLoss { 0 } else { 1 };
    format!("{:+.decimals$}", rounded(strength, decimals as i32))
}

pub(crate) fn interval_text(interval: Option<[f64; 2]>, number_text: impl Fn(f64) -> String) -> String {
    match interval {
        Some([low, high]) => format!("95% interval {} to {}", number_text(low), number_text(high)),
        None => "too few games for an interval".to_owned(),
    }
}

pub(crate) fn outcome_text(outcome: &Outcome, scoring: Scoring) -> String {
    let measure = match scoring {
        Scoring::WinLoss => format!("score {:.1}%, Elo", 100.0 * outcome.score),
        Scoring::Points { .. } => "margin".to_owned(),
    };
    let signed = |number: f64| signed(number, scoring);
    let interval = interval_text(outcome.interval, signed);
    let test = outcome.evidence.as_ref().map(|evidence| {
        format!(", SPRT {} (LLR {:+.2} of ±{:.2})", evidence.verdict().name(), evidence.log_ratio(), evidence.bound())
    });
    format!("{measure} {} ({interval}){}", signed(outcome.strength), test.unwrap_or_default())
}
