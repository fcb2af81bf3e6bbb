//! The text files that commands read.

use std::io::{self, Read};
use std::path::Path;

use anyhow::Context;
use game_rules::{RulesError, text};

use crate::UsageError;

/// The longest line, in bytes.
const LONGEST_LINE: usize = 16_384;

/// What is wrong with a line that [`lines`] gives as `None`.
pub(crate) fn too_long() -> String {
    format!("the line is over the limit of {LONGEST_LINE} bytes")
}

/// A file that the command line names, where `-` is standard input.
pub(crate) fn open(path: &Path) -> anyhow::Result<Box<dyn Read + Send>> {
    if path == Path::new("-") {
        return Ok(Box::new(io::stdin()));
    }
    let opened = if path.is_dir() { Err(io::ErrorKind::IsADirectory.into()) } else { std::fs::File::open(path) };
    Ok(Box::new(opened.map_err(|error| UsageError::of(format!("cannot read {}: {error}", path.display())))?))
}

/// The whole of a text file of at most `limit` bytes, whatever its encoding, with `\n` between its lines.
pub fn read_text(path: &Path, limit: u64) -> io::Result<String> {
    let too_large = || io::Error::other(format!("it is over the limit of {}", indicatif::HumanBytes(limit)));
    text::read(std::fs::File::open(path)?, limit)?.ok_or_else(too_large)
}

/// Each line, trimmed, or `None` for one over [`LONGEST_LINE`].
pub(crate) fn lines(source: impl Read) -> impl Iterator<Item = io::Result<Option<String>>> {
    text::Lines::new(source, LONGEST_LINE)
}

/// What `parse` makes of each line but the blank ones and `#` comments. A bad one is named by file, line and cause.
pub(crate) fn entries<T>(
    path: &Path,
    source: impl Read,
    parse: fn(&str) -> Result<T, RulesError>,
) -> impl Iterator<Item = anyhow::Result<Result<T, String>>> {
    let remark = |line: &str| line.is_empty() || line.starts_with('#');
    let filled = (1_u64..).zip(lines(source)).filter(move |(_, line)| !matches!(line, Ok(Some(line)) if remark(line)));
    filled.map(move |(number, line)| {
        let line = line.with_context(|| format!("cannot read {}", path.display()))?;
        let entry = line.ok_or_else(too_long).and_then(|line| parse(&line).map_err(|error| error.to_string()));
        Ok(entry.map_err(|cause| format!("{}, line {number}: {cause}", path.display())))
    })
}
