//! What `train` prints on standard output: a line for each iteration, and its closing words.

use game_rules::Scoring;
use pipeline::metrics::rounded;
use pipeline::{
    Ending, GateResult, Iteration, Measurements, OpponentResult, Summary, outcome_json, summary_json, training_json,
};
use replay::RunStatus;
use trainer::Losses;

use super::wording::{device_json, device_lines};
use crate::outcome::outcome_text;
use crate::output::grouped;
use crate::shell::{invocation, quoted};

/// Puts the results of one game's training into words, or into JSON.
pub(super) struct Results {
    pub game: &'static str,
    pub scoring: Scoring,
    pub json: bool,
}

impl Results {
    pub fn iteration(&self, Iteration { status, measurements, gate, .. }: &Iteration) -> String {
        if self.json {
            let mut fields = training_json("iteration", status, measurements, self.scoring);
            let gate_outcome = gate.as_ref().and_then(|result| result.outcome.as_ref());
            fields["gate"] = gate_outcome.map(|outcome| outcome_json(outcome, self.scoring)).into();
            return fields.to_string();
        }
        let mut parts =
            vec![format!("Iteration {}: {}, model {}", status.iterations, totals(status), status.model_version)];
        parts.extend(self.measurements_text(measurements));
        parts.extend(gate.as_ref().map(|result| self.gate_text(result)));
        parts.join("; ")
    }

    pub fn summary(&self, summary: &Summary) -> String {
        if !self.json {
            return [self.outcome_lines(summary), self.next_steps(summary)].concat().join("\n");
        }
        let mut fields = summary_json(summary, self.scoring);
        fields["cpu_percent"] = rounded(summary.cpu_percent, 1).into();
        fields["workers"] = summary.devices.iter().map(device_json).collect();
        fields.to_string()
    }

    /// A phrase for each loss and each opponent that has been measured.
    pub fn measurements_text(&self, measurements: &Measurements) -> Vec<String> {
        let mut phrases = Vec::new();
        phrases.extend(measurements.loss.map(|losses| loss_text("loss", losses)));
        phrases.extend(measurements.held_out_loss.map(|losses| loss_text("held-out loss", losses)));
        for OpponentResult { opponent, outcome, .. } in &measurements.strength {
            phrases.push(format!("against {opponent}: {}", outcome_text(outcome, self.scoring)));
        }
        phrases
    }

    pub fn gate_text(&self, result: &GateResult) -> String {
        let Some(outcome) = &result.outcome else { return "not promoted yet: its match was cut short".to_owned() };
        let verdict = if result.is_promoted { "promoted" } else { "not promoted" };
        format!("{verdict}: {}", outcome_text(outcome, self.scoring))
    }

    fn outcome_lines(&self, summary: &Summary) -> Vec<String> {
        let Summary { status, measurements, cpu_percent, model, .. } = summary;
        let how = if summary.ending == Ending::Finished { "Finished" } else { "Stopped with a checkpoint" };
        let minutes = status.seconds / 60.0;
        let mut lines = vec![format!(
            "{how} after {minutes:.1} min in all: {}. The CPU was {cpu_percent:.0}% busy.",
            totals(status)
        )];
        if let (Some(first), Some(last)) = (measurements.first_held_out_loss, measurements.held_out_loss) {
            lines.push(format!("The held-out loss went from {:.3} to {:.3}.", first.total(), last.total()));
        }
        lines.extend(device_lines(&summary.devices));

        let player = match summary.strength_simulations {
            0 => "The policy alone".to_owned(),
            simulations => format!("The model at {simulations} simulations"),
        };
        for OpponentResult { opponent, outcome, .. } in &measurements.strength {
            let games = grouped(outcome.games as f64);
            lines.push(format!(
                "{player} against {opponent}: {} over {games} games.",
                outcome_text(outcome, self.scoring)
            ));
        }
        let untrained = if status.steps > 0 { "" } else { ", and has not been trained" };
        lines.push(format!("The model is {model}{untrained}."));
        lines
    }

    /// Commands that the user may want to type next.
    fn next_steps(&self, summary: &Summary) -> Vec<String> {
        let tabula = invocation();
        let game = self.game;
        let run = quoted(&summary.run);
        let train = if summary.plays { "train" } else { "trainer" };
        let mut lines = vec!["\nNext:".to_owned()];
        if summary.ending == Ending::Finished {
            lines.push(format!("  {tabula} {train} --run {run} --minutes 10   # train it further"));
        } else {
            lines.push(format!("  {tabula} {train} --run {run}   # go on from here"));
        }
        if summary.status.steps > 0 {
            let opponent = summary.opponents.last().map_or("random", String::as_str);
            lines.push(format!("  {tabula} match {game} {run} {opponent} --games 200   # measure it with search"));
            lines.push(format!("  {tabula} play {game} --model {run}   # play it yourself"));
            lines.push(format!("  {tabula} analyze {run} --positions -   # ask it about positions"));
        }
        lines
    }
}

fn loss_text(name: &str, losses: Losses) -> String {
    format!("{name} {:.3} (policy {:.3}, value {:.3})", losses.total(), losses.policy, losses.value)
}

fn totals(status: &RunStatus) -> String {
    let [games, samples, steps] = [status.games, status.samples, status.steps].map(|count| grouped(count as f64));
    format!("{games} games, {samples} samples, {steps} steps")
}
