//! Reads text in UTF-8, or in UTF-16 with a byte-order mark, and with any kind of line end.
//!
//! A byte of any other encoding, such as a Latin-1 accent, becomes U+FFFD.

use std::io::{self, BufRead, BufReader, Read};

use encoding_rs::{Decoder, UTF_8};

/// The text that these bytes hold, without its byte-order mark.
pub fn decode(bytes: &[u8]) -> String {
    let (text, _encoding, _had_errors) = UTF_8.decode(bytes);
    text.into_owned()
}

/// The whole of a text with `\n` between its lines, or `None` if it is over `limit` bytes.
pub fn read(source: impl Read, limit: u64) -> io::Result<Option<String>> {
    let mut bytes = Vec::new();
    source.take(limit.saturating_add(1)).read_to_end(&mut bytes)?;
    if bytes.len() as u64 > limit {
        return Ok(None);
    }
    Ok(Some(decode(&bytes).replace("\r\n", "\n").replace('\r', "\n")))
}

/// The lines of a text, trimmed. A line that passes the limit is given as `None` at once, and the rest of it is
/// skipped.
///
/// A line is given as soon as its end has arrived, however short it is, so the source may be a terminal or a pipe.
pub struct Lines<R> {
    source: BufReader<R>,
    /// The decoder finds a byte-order mark in the bytes as they come, so nothing has to wait for more input.
    decoder: Decoder,
    /// The text of the last read.
    decoded: String,
    /// The number of bytes of `decoded` that have been used.
    used: usize,
    source_ended: bool,
    limit: usize,
    /// Whether the last line ended in `\r`, so that a `\n` belongs to it.
    after_return: bool,
    /// Whether the reader is within a line that was given as `None`.
    skipping: bool,
}

impl<R: Read> Lines<R> {
    /// Reads lines of up to `limit` bytes.
    pub fn new(source: R, limit: usize) -> Self {
        Self {
            source: BufReader::new(source),
            decoder: UTF_8.new_decoder(),
            decoded: String::new(),
            used: 0,
            source_ended: false,
            limit,
            after_return: false,
            skipping: false,
        }
    }

    /// Reads until there is unused text, or the source has ended.
    fn fill(&mut self) -> io::Result<()> {
        while self.used == self.decoded.len() && !self.source_ended {
            let bytes = self.source.fill_buf()?;
            self.source_ended = bytes.is_empty();
            self.decoded.clear();
            self.used = 0;

            let capacity = self.decoder.max_utf8_buffer_length(bytes.len()).unwrap_or(bytes.len());
            self.decoded.reserve(capacity);
            let (_, bytes_read, _) = self.decoder.decode_to_string(bytes, &mut self.decoded, self.source_ended);
            self.source.consume(bytes_read);
        }
        Ok(())
    }

    /// The next item of the iterator: `None` at the end of the text, and `Some(None)` for a line that is too long.
    fn read_line(&mut self) -> io::Result<Option<Option<String>>> {
        let mut line = String::new();
        loop {
            self.fill()?;
            let text = &self.decoded[self.used..];
            if self.after_return && text.starts_with('\n') {
                self.after_return = false;
                self.used += 1;
                continue;
            }
            let is_text_over = text.is_empty();
            if is_text_over && line.is_empty() {
                return Ok(None);
            }

            // Use the text up to the next line break, or all of it if it has none.
            let line_break = text.bytes().position(|byte| matches!(byte, b'\r' | b'\n'));
            let (part, rest) = text.split_at(line_break.unwrap_or(text.len()));
            self.after_return = rest.starts_with('\r');
            self.used += part.len() + usize::from(line_break.is_some());
            let is_line_over = line_break.is_some() || is_text_over;

            if self.skipping {
                self.skipping = !is_line_over;
                continue;
            }
            line.push_str(part);
            if line.len() > self.limit {
                self.skipping = !is_line_over;
                return Ok(Some(None));
            }
            if is_line_over {
                return Ok(Some(Some(line.trim_matches(is_blank).to_owned())));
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

/// Whether a character shows nothing. Byte-order marks are among these, since joined files have them in the middle.
pub(crate) fn is_blank(letter: char) -> bool {
    letter.is_whitespace() || letter.is_control() || letter == '\u{feff}'
}

/// The start of a user's text, made fit to be quoted in a message of one line.
pub fn excerpt(text: &str) -> String {
    const MAX_CHARACTERS: usize = 60;

    let printable = |letter: char| if letter.is_control() { char::REPLACEMENT_CHARACTER } else { letter };
    let mut shown: String = text.chars().take(MAX_CHARACTERS).map(printable).collect();
    let is_cut = text.chars().nth(MAX_CHARACTERS).is_some();
    if is_cut {
        shown.push('…');
    }
    shown
}

/// Black's lead over White as SGF and the Go Text Protocol write it: `B+3.5`, `W+0.5`, or `0` for a draw.
pub fn lead_text(lead: f32) -> String {
    let leader = if lead > 0.0 { 'B' } else { 'W' };
    if lead == 0.0 { "0".to_owned() } else { format!("{leader}+{}", lead.abs()) }
}
