//! Text as people have it: with a byte-order mark, in UTF-16 or Latin-1, and with any kind of line end.

use std::io::{self, BufRead, BufReader, Read};

use encoding_rs_io::{DecodeReaderBytes, DecodeReaderBytesBuilder};

fn decoded<R: Read>(source: R) -> DecodeReaderBytes<R, Vec<u8>> {
    DecodeReaderBytesBuilder::new().utf8_passthru(true).strip_bom(true).build(source)
}

fn text(bytes: Vec<u8>) -> String {
    String::from_utf8(bytes).unwrap_or_else(|error| error.as_bytes().iter().map(|&byte| char::from(byte)).collect())
}

/// The whole of a text with `\n` between its lines, or `None` if it is over `limit` bytes.
pub fn read(source: impl Read, limit: u64) -> io::Result<Option<String>> {
    let mut bytes = Vec::new();
    decoded(source).take(limit.saturating_add(1)).read_to_end(&mut bytes)?;
    Ok((bytes.len() as u64 <= limit).then(|| text(bytes).replace("\r\n", "\n").replace('\r', "\n")))
}

/// Each line of a text, trimmed. One that is over the limit is `None` as soon as it is, and is never held.
pub struct Lines<R> {
    reader: BufReader<DecodeReaderBytes<R, Vec<u8>>>,
    limit: usize,
    after_return: bool,
    /// Whether the reader is within a line that was given as `None`.
    skipping: bool,
}

impl<R: Read> Lines<R> {
    /// Reads lines of up to `limit` bytes.
    pub fn new(source: R, limit: usize) -> Self {
        Self { reader: BufReader::new(decoded(source)), limit, after_return: false, skipping: false }
    }

    fn read_line(&mut self) -> io::Result<Option<Option<String>>> {
        let mut line = Vec::new();
        loop {
            let buffer = self.reader.fill_buf()?;
            if std::mem::take(&mut self.after_return) && buffer.first() == Some(&b'\n') {
                self.reader.consume(1);
                continue;
            }
            if buffer.is_empty() && line.is_empty() {
                return Ok(None);
            }
            let end = buffer.iter().position(|byte| b"\r\n".contains(byte));
            let (length, ended) = (end.unwrap_or(buffer.len()), end.is_some() || buffer.is_empty());
            if !self.skipping {
                line.extend(&buffer[..length]);
            }
            self.after_return = buffer.get(length) == Some(&b'\r');
            self.reader.consume(length + usize::from(end.is_some()));
            if line.len() > self.limit {
                self.skipping = !ended;
                return Ok(Some(None));
            }
            if ended && !std::mem::take(&mut self.skipping) {
                let untidy = |c: char| c.is_whitespace() || c.is_control() || c == '\u{feff}';
                return Ok(Some(Some(text(line).trim_matches(untidy).to_owned())));
            }
        }
    }
}

impl<R: Read> Iterator for Lines<R> {
    type Item = io::Result<Option<String>>;

    fn next(&mut self) -> Option<Self::Item> {
        self.read_line().transpose()
    }
}

/// The start of someone's text, fit to be quoted in a message of one line.
pub fn excerpt(text: &str) -> String {
    const LONGEST: usize = 60;
    let shown = text.chars().take(LONGEST).map(|c| if c.is_control() { char::REPLACEMENT_CHARACTER } else { c });
    shown.chain(text.chars().nth(LONGEST).map(|_| '…')).collect()
}
