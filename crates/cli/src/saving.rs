//! The files that commands write outside a run.

use std::path::Path;

use anyhow::Context;

/// Text for a cell of a CSV file, with an apostrophe first if a spreadsheet would run it as a formula.
pub fn csv_text(text: &str) -> String {
    format!("{}{text}", if text.starts_with(['=', '+', '-', '@', '\t', '\r']) { "'" } else { "" })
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
