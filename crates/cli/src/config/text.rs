//! The text of a configuration as people write it: in any case, and with lines to point to.

use serde_json::Value;

/// RON as JSON, with `true` and `false` in any case. Blank lines and comments alone are null.
pub(super) fn read_ron(text: &str) -> Result<Value, String> {
    if text.lines().map(str::trim).all(|line| line.is_empty() || line.starts_with("//")) {
        return Ok(Value::Null);
    }
    let is_flag = |word: &str| ["true", "false"].iter().any(|flag| word.eq_ignore_ascii_case(flag));
    let with_flags = |word: &str| {
        if is_flag(word.trim_end_matches(|c: char| !c.is_alphanumeric() && c != '"')) {
            word.to_ascii_lowercase()
        } else {
            word.to_owned()
        }
    };
    let text: String = text.split_inclusive(|c: char| !c.is_alphanumeric() && c != '_').map(with_flags).collect();
    let value: ron::Value = ron::from_str(&text).map_err(|error| error.to_string())?;
    serde_json::to_value(value).map_err(|error| error.to_string())
}

/// Settings with their names and words in lower case. What is under `rules` is the game's, and stays as it is.
pub(super) fn in_lower_case(value: Value) -> Value {
    let field = |(name, value): (String, Value)| {
        let name = name.to_ascii_lowercase();
        let value = if name == "rules" { value } else { in_lower_case(value) };
        (name, value)
    };
    match value {
        Value::Object(fields) => fields.into_iter().map(field).collect(),
        Value::Array(items) => items.into_iter().map(in_lower_case).collect(),
        Value::String(word) => word.trim().to_ascii_lowercase().into(),
        other => other,
    }
}

/// The line of RON that sets a path such as `gpu.search.simulations`, in one of `budgets` or not.
pub(super) fn line_of(text: &str, path: &str) -> Option<usize> {
    // The name that is being set in each bracket that is open, and the word that has just been read.
    let (mut names, mut word) = (Vec::<String>::new(), String::new());
    for (number, line) in (1..).zip(text.lines()) {
        for c in line.split("//").next().unwrap_or_default().chars() {
            match (c, names.last_mut()) {
                ('(', _) => names.push(String::new()),
                (')', _) => drop(names.pop()),
                (':', Some(name)) if !word.contains('"') => {
                    *name = std::mem::take(&mut word);
                    let set: Vec<&str> = names.iter().map(String::as_str).filter(|name| *name != "budgets").collect();
                    if set.join(".").eq_ignore_ascii_case(path) {
                        return Some(number);
                    }
                }
                _ => {}
            }
            match c {
                '(' | ')' | ',' | '[' | ']' => word.clear(),
                ':' => {}
                _ => word.extend((!c.is_whitespace()).then_some(c)),
            }
        }
    }
    None
}
