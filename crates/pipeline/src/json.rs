//! The JSON that the commands print and the Python package returns.

use arena::Outcome;
use game_rules::Scoring;
use games::{Analysis, MoveAnalysis};
use serde_json::{Value, json};

use crate::metrics::{measure_name, rounded};

/// An analysis as `tabula analyze --json` prints it.
pub fn analysis_json(analysis: &Analysis) -> Value {
    let move_json = |analysed: &MoveAnalysis| {
        json!({
            "move": analysed.text,
            "prior": rounded(analysed.prior, 6),
            "visits": analysed.visits,
            "value": analysed.value.map(|value| rounded(value, 4)),
            "proven": analysed.proven,
        })
    };
    let mut answer = json!({ "best": analysis.best, "moves": analysis.moves.iter().map(move_json).collect::<Value>() });
    if let Some(warning) = &analysis.warning {
        answer["warning"] = warning.as_str().into();
    }
    answer
}

/// A match's outcome as `tabula match --json` prints it.
pub fn outcome_json(outcome: &Outcome, scoring: Scoring) -> Value {
    let low = outcome.interval.map(|[low, _]| rounded(low, 2));
    let high = outcome.interval.map(|[_, high]| rounded(high, 2));
    let mut fields = json!({
        "games": outcome.games,
        "distinct_games": outcome.distinct_games,
        "score": rounded(outcome.score, 4),
        measure_name(scoring): rounded(outcome.strength, 2),
        "low": low,
        "high": high,
    });
    if let Some(evidence) = &outcome.evidence {
        fields["sprt"] = evidence.verdict().name().into();
        fields["llr"] = rounded(evidence.log_ratio(), 2).into();
    }
    fields
}
