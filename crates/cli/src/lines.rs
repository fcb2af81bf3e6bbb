//! Text files as people have them: with a byte-order mark, in UTF-16 or Latin-1, and with any kind of line end.

use std::io::{self, BufRead, BufReader, Read};
use std::path::Path;

use encoding_rs_io::DecodeReaderBytesBuilder;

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
    let refusal = |error| UsageError::of(format!("cannot read {}: {error}", path.display()));
    Ok(Box::new(std::fs::File::open(path).map_err(refusal)?))
}
fn decoded(source: impl Read) -> impl Read {
    DecodeReaderBytesBuilder::new().utf8_passthru(true).strip_bom(true).build(source)
}

fn text(bytes: Vec<u8>) -> String {
    String::from_utf8(bytes).unwrap_or_else(|error| error.as_bytes().iter().map(|&byte| char::from(byte)).collect())
}

/// The whole of a text file of at most `limit` bytes, whatever its encoding, with `\n` between its lines.
pub fn read_text(path: &Path, limit: u64) -> io::Result<String> {
    let mut bytes = Vec::new();
    decoded(std::fs::File::open(path)?).take(limit.saturating_add(1)).read_to_end(&mut bytes)?;
    if bytes.len() as u64 > limit {
        return Err(io::Error::other(format!("it is over the limit of {}", indicatif::HumanBytes(limit))));
    }
    Ok(text(bytes).replace("\r\n", "\n").replace('\r', "\n"))
}

/// Each line, trimmed, or `None` for one over [`LONGEST_LINE`], which is skipped without being held.
pub(crate) fn lines(source: impl Read) -> impl Iterator<Item = io::Result<Option<String>>> {
    let (mut reader, mut after_return) = (BufReader::new(decoded(source)), false);
    let mut next = move || -> io::Result<Option<Option<String>>> {
        let mut line = Vec::new();
        loop {
            let buffer = reader.fill_buf()?;
            if std::mem::take(&mut after_return) && buffer.first() == Some(&b'\n') {
                reader.consume(1);
                continue;
            }
            if buffer.is_empty() && line.is_empty() {
                return Ok(None);
            }
            let end = buffer.iter().position(|byte| b"\r\n".contains(byte));
            let (length, ended) = (end.unwrap_or(buffer.len()), end.is_some() || buffer.is_empty());
            line.extend(buffer[..length].iter().take(LONGEST_LINE + 1 - line.len()));
            after_return = buffer.get(length) == Some(&b'\r');
            reader.consume(length + usize::from(end.is_some()));
            if ended {
                let untidy = |c: char| c.is_whitespace() || c.is_control() || c == '\u{feff}';
                return Ok(Some((line.len() <= LONGEST_LINE).then(|| text(line).trim_matches(untidy).to_owned())));
            }
        }
    };
    std::iter::from_fn(move || next().transpose())
}
