//! Reads `--vary`, and lists the combinations of its values.

use anyhow::Result;
use game_rules::Game;
use games::Registration;
use pipeline::Layer;

use super::plan::MAX_MODELS;
use crate::error::UsageError;

/// One combination, as the `PATH=VALUE` of each varied setting.
pub(super) struct Combination {
    /// What tables call it.
    pub label: String,
    assignments: Vec<String>,
}

impl Combination {
    fn new(assignments: Vec<String>) -> Self {
        let label = if assignments.is_empty() { "unchanged".to_owned() } else { assignments.join(" ") };
        Self { label, assignments }
    }

    pub fn layers(&self) -> Result<Vec<Layer>> {
        let layer_of =
            |assignment: &String| Ok(Layer::from_assignment(assignment)?.named(&format!("--vary {assignment}")));
        self.assignments.iter().map(layer_of).collect()
    }
}

/// The combinations that the flags ask for. The first is the baseline. `fixed` are the changes that all runs have.
pub(super) fn combinations<G: Game>(
    game: &Registration<G>,
    flags: &[String],
    fixed: &[Layer],
    one_at_a_time: bool,
) -> Result<Vec<Combination>> {
    let mut paths = Vec::new();
    let mut choices = Vec::new();
    for flag in flags {
        let refusal = |cause: &str| UsageError::of(format!("--vary {flag}: {cause}"));
        let (path, values) = read_flag(flag).map_err(refusal)?;
        if paths.contains(&path) || fixed.iter().any(|layer| layer.sets(&path)) {
            return Err(refusal("another flag gives this setting too"));
        }
        if let Some(cause) = why_not_varied(game, &path) {
            return Err(refusal(cause));
        }
        choices.push(values.iter().map(|value| format!("{path}={value}")).collect());
        paths.push(path);
    }
    if one_at_a_time { Ok(single_changes(&choices)) } else { every_combination(&choices) }
}

/// A setting's path and its values. A comma within brackets or quotes is part of a value.
fn read_flag(flag: &str) -> Result<(String, Vec<&str>), &'static str> {
    let (path, list) = flag.split_once('=').ok_or("expected PATH=A,B, such as search.simulations=16,64")?;
    let mut depth = 0;
    let mut is_quoted = false;
    let parts_values = |character: char| {
        match character {
            '"' => is_quoted = !is_quoted,
            '(' | '[' if !is_quoted => depth += 1,
            ')' | ']' if !is_quoted => depth -= 1,
            _ => {}
        }
        character == ',' && depth == 0 && !is_quoted
    };
    let values: Vec<&str> = list.split(parts_values).map(str::trim).collect();
    if values.len() < 2 || values.contains(&"") {
        return Err("expected two or more values, with a comma between each two");
    }
    if values.iter().any(|value| matches!(value.as_bytes(), [b'0', b'0'..=b'9', ..])) {
        return Err("a comma parts two values, so write numbers as 0.001 and 10000");
    }
    Ok((path.trim().to_ascii_lowercase(), values))
}

fn why_not_varied<G: Game>(game: &Registration<G>, path: &str) -> Option<&'static str> {
    match path.split('.').next() {
        _ if game.setup_rules().training_only.contains(&path) => None,
        _ if path == "store.models_per_budget" => Some("all runs are rated at the same stages"),
        Some("seed") => Some("--seeds gives the number of seeds"),
        Some("device" | "threads") => Some("all runs get equal shares of one device"),
        Some("game" | "rules") => Some("all models must play the same game to be rated together"),
        Some("play") => Some("it does not change training; compare searches with `match` or `tune`"),
        _ => None,
    }
}

fn every_combination(choices: &[Vec<String>]) -> Result<Vec<Combination>> {
    let mut lists = vec![Vec::new()];
    for assignments in choices {
        if lists.len() * assignments.len() > MAX_MODELS {
            return Err(UsageError::of(format!("there are over {MAX_MODELS} combinations; try --one-at-a-time")));
        }
        let mut longer_lists = Vec::new();
        for list in &lists {
            for assignment in assignments {
                longer_lists.push([list, std::slice::from_ref(assignment)].concat());
            }
        }
        lists = longer_lists;
    }
    Ok(lists.into_iter().map(Combination::new).collect())
}

/// The baseline, and then each change of one of its settings, which is labelled by that change alone.
fn single_changes(choices: &[Vec<String>]) -> Vec<Combination> {
    let baseline: Vec<String> = choices.iter().map(|assignments| assignments[0].clone()).collect();
    let mut combinations = vec![Combination::new(baseline.clone())];
    for (setting, others) in choices.iter().enumerate() {
        for other in &others[1..] {
            let mut assignments = baseline.clone();
            assignments[setting].clone_from(other);
            combinations.push(Combination { label: other.clone(), assignments });
        }
    }
    combinations
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn commas_in_brackets_and_quotes_belong_to_a_value() {
        let (path, values) = read_flag(r#"Network = (blocks: 1, width: 8), "a,b" ,[1,2]"#).unwrap();
        assert_eq!((path.as_str(), values), ("network", vec!["(blocks: 1, width: 8)", r#""a,b""#, "[1,2]"]));
    }

    #[test]
    fn decimal_comma_and_grouped_digits_are_refused() {
        for flag in ["training.learning_rate=0,001,0,003", "window.most=10,000"] {
            assert!(read_flag(flag).unwrap_err().contains("a comma parts two values"));
        }
    }
}
