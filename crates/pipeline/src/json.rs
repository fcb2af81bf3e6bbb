//! The JSON that the commands print and the Python package returns.

use arena::Outcome;
use game_rules::Scoring;
use games::{Analysis, MoveAnalysis};
use replay::RunStatus;
use serde_json::{Value, json};

use crate::event::{Ending, Measurements, OpponentResult, Summary};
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

/// How far training has come, with the fields that every line of `tabula train --json` has.
pub fn training_json(event: &str, status: &RunStatus, measurements: &Measurements, scoring: Scoring) -> Value {
    let entry = |result: &OpponentResult| (result.opponent.clone(), outcome_json(&result.outcome, scoring));
    json!({
        "event": event,
        "iteration": status.iterations,
        "games": status.games,
        "samples": status.samples,
        "steps": status.steps,
        "model_version": status.model_version,
        "seconds": rounded(status.seconds, 1),
        "loss": measurements.loss,
        "held_out_loss": measurements.held_out_loss,
        "first_held_out_loss": measurements.first_held_out_loss,
        "strength": measurements.strength.iter().map(entry).collect::<Value>(),
        "promoted": status.promoted,
    })
}

/// The same for the end of training, with the model that it has left.
pub fn summary_json(summary: &Summary, scoring: Scoring) -> Value {
    let event = if summary.ending == Ending::Finished { "finished" } else { "interrupted" };
    let mut fields = training_json(event, &summary.status, &summary.measurements, scoring);
    fields["model"] = summary.model.as_str().into();
    fields
}
