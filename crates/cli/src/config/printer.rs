//! A configuration as commented RON, and the differences between two.

use serde::Serialize;
use serde_json::Value;

use super::comments::comment;
use super::layer::to_json;
use crate::Config;

impl<S: Serialize> Config<S> {
    /// Every setting with a comment, as RON that `train` takes. `on_gpu` adds what differs there as the `gpu` section.
    pub fn to_ron(&self, on_gpu: Option<&Self>) -> String {
        let mut all = to_json(self);
        if let Some(changes) = on_gpu.and_then(|on_gpu| difference(&all, &to_json(on_gpu))) {
            all["gpu"] = changes;
        }
        let mut text = String::new();
        write(&mut text, &all, "", 0);
        text + "\n"
    }

    /// Each setting that `other` changes, with the old value and the new.
    pub(crate) fn changes(&self, other: &Self) -> Vec<(String, Value, Value)> {
        fn collect(old: &Value, new: &Value, path: &str, changes: &mut Vec<(String, Value, Value)>) {
            match new.as_object() {
                Some(fields) => {
                    fields.iter().for_each(|(name, new)| collect(&old[name], new, &joined(path, name), changes))
                }
                None if old != new => changes.push((path.to_owned(), old.clone(), new.clone())),
                None => {}
            }
        }
        let mut changes = Vec::new();
        collect(&to_json(self), &to_json(other), "", &mut changes);
        changes
    }
}

fn joined(path: &str, name: &str) -> String {
    if path.is_empty() { name.to_owned() } else { format!("{path}.{name}") }
}

fn difference(old: &Value, new: &Value) -> Option<Value> {
    let changed = |(name, new): (&String, &Value)| Some((name.clone(), difference(&old[name], new)?));
    (old != new).then(|| new.as_object().map_or(new.clone(), |fields| fields.iter().filter_map(changed).collect()))
}

fn write(text: &mut String, value: &Value, path: &str, depth: usize) {
    let Some(fields) = value.as_object() else { return text.push_str(&value.to_string()) };
    if fields.is_empty() {
        return text.push_str("()");
    }
    let indent = "    ".repeat(depth + 1);
    text.push_str("(\n");
    for (name, field) in fields {
        let path = joined(path, name);
        if let Some(comment) = comment(&path) {
            text.push_str(&format!("{indent}// {comment}\n"));
        }
        text.push_str(&format!("{indent}{name}: "));
        write(text, field, &path, depth + 1);
        text.push_str(",\n");
    }
    text.push_str(&indent[4..]);
    text.push(')');
}
