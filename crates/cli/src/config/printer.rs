//! A configuration as commented RON, and the differences between two.

use serde::Serialize;
use serde_json::Value;

use super::comments::comment;
use super::merge::to_json;
use crate::Config;

impl<S: Serialize> Config<S> {
    /// Every setting with a comment, as RON that `train` takes.
    pub fn to_ron(&self) -> String {
        document(&to_json(self))
    }

    /// The same for a preset. Each list is one device's configurations by rising `minutes`, and is written as what
    /// changes from one to the next.
    pub(crate) fn preset_ron(on_cpu: &[Self], on_gpu: &[Self]) -> String {
        let budgets = |configs: &[Self]| {
            let step = |[shorter, longer]: &[Self; 2]| {
                let mut changes = difference(&to_json(shorter), &to_json(longer))?.as_object()?.clone();
                let from = changes.shift_remove("minutes").filter(|_| !changes.is_empty())?;
                changes.shift_insert(0, "from_minutes".to_owned(), from);
                Some(Value::Object(changes))
            };
            Some(configs.array_windows().filter_map(step).collect::<Vec<_>>()).filter(|steps| !steps.is_empty())
        };
        let mut all = to_json(&on_cpu[0]);
        let mut gpu = difference(&all, &to_json(&on_gpu[0])).unwrap_or_default();
        budgets(on_cpu).into_iter().for_each(|budgets| all["budgets"] = budgets.into());
        budgets(on_gpu).into_iter().for_each(|budgets| gpu["budgets"] = budgets.into());
        if !gpu.is_null() {
            all["gpu"] = gpu;
        }
        document(&all)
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

fn document(all: &Value) -> String {
    let mut text = String::new();
    write(&mut text, all, "", 0);
    text + "\n"
}

fn write(text: &mut String, value: &Value, path: &str, depth: usize) {
    if let Some(sections) = value.as_array().filter(|items| items.iter().any(Value::is_object)) {
        text.push('[');
        for (index, section) in sections.iter().enumerate() {
            text.push_str(if index > 0 { ", " } else { "" });
            write(text, section, path, depth);
        }
        return text.push(']');
    }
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
