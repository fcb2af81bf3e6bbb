//! Reads the games of a file.

use std::fmt;
use std::io::{self, Read};

use encoding_rs::{Encoding, UTF_8};

use super::main_line::{self, MainLine};
use super::tree::{Node, Parser, Tree};
use crate::go::position::Go;
use crate::{ReadError, Transcript};

const MAX_FILE_MEBIBYTES: u64 = 64;

/// The games of a file, in order. A game that cannot be read is an error, and the games after it still follow.
pub struct Reader<R> {
    /// The source, until the first game is asked for. It is then read whole, since it names its own encoding.
    source: Option<R>,
    parser: Parser,
}

impl<R: Read> Reader<R> {
    /// Reads nothing yet.
    pub fn new(source: R) -> Self {
        Self { source: Some(source), parser: Parser::new(String::new()) }
    }

    /// The same games, each with all that its file says of it.
    pub fn records(mut self) -> impl Iterator<Item = Result<Record, ReadError>> {
        std::iter::from_fn(move || self.next_record().transpose())
    }

    fn next_record(&mut self) -> Result<Option<Record>, ReadError> {
        if let Some(source) = self.source.take() {
            self.parser = Parser::new(read_text(source)?);
        }
        let Some(parsed) = self.parser.next_tree() else { return Ok(None) };
        let skipped = |(line, cause)| ReadError::Skipped { line, cause };
        let mut tree = parsed.map_err(skipped)?;
        let nodes: Vec<&Node> = tree.main_line().map(|node| &*node).collect();
        let MainLine { game, node_numbers } = main_line::read(&nodes).map_err(skipped)?;
        Ok(Some(Record { game, tree, node_numbers }))
    }
}

impl<R: Read> Iterator for Reader<R> {
    type Item = Result<Transcript<Go>, ReadError>;

    fn next(&mut self) -> Option<Self::Item> {
        self.next_record().map(|record| record.map(|record| record.game)).transpose()
    }
}

fn read_text(source: impl Read) -> io::Result<String> {
    let limit = MAX_FILE_MEBIBYTES << 20;
    let mut bytes = Vec::new();
    source.take(limit + 1).read_to_end(&mut bytes)?;
    if bytes.len() as u64 > limit {
        return Err(io::Error::other(format!("it is over the limit of {MAX_FILE_MEBIBYTES} MiB")));
    }
    // An editor that saves a file as UTF-8 may leave the old name of its encoding in it.
    let encoding = if str::from_utf8(&bytes).is_ok() { UTF_8 } else { named_encoding(&bytes).unwrap_or(UTF_8) };
    let (text, _, _) = encoding.decode(&bytes);
    Ok(text.replace("\r\n", "\n").replace('\r', "\n"))
}

/// The encoding that the property `CA` names.
fn named_encoding(bytes: &[u8]) -> Option<&'static Encoding> {
    const OPENING: &[u8] = b"CA[";
    let start = bytes.windows(OPENING.len()).position(|window| window == OPENING)? + OPENING.len();
    Encoding::for_label(bytes[start..].split(|&byte| byte == b']').next()?)
}

/// A game with its comments and variations. As text it is SGF in UTF-8.
#[derive(Clone, Debug)]
pub struct Record {
    game: Transcript<Go>,
    tree: Tree,
    node_numbers: Vec<Option<usize>>,
}

impl Record {
    /// The main line.
    pub fn game(&self) -> &Transcript<Go> {
        &self.game
    }

    fn node_of(&mut self, ply: usize) -> Option<&mut Node> {
        let number = (*self.node_numbers.get(ply)?)?;
        self.tree.main_line().nth(number)
    }

    /// Sets a property of the whole game. It comes first, so that it is near the start of the file.
    pub fn set_property(&mut self, name: &str, value: &str) {
        if let Some(root) = self.tree.main_line().next() {
            root.set(name, value);
            root.properties.rotate_right(1);
        }
    }

    /// A property of a move of the main line.
    pub fn move_property(&mut self, ply: usize, name: &str) -> Option<String> {
        self.node_of(ply)?.value(name).map(str::to_owned)
    }

    /// Sets a property of a move of the main line, unless the file leaves that move out.
    pub fn set_move_property(&mut self, ply: usize, name: &str, value: &str) {
        if let Some(node) = self.node_of(ply) {
            node.set(name, value);
        }
    }
}

impl fmt::Display for Record {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        let mut in_utf8 = self.clone();
        in_utf8.set_property("CA", "UTF-8");
        in_utf8.tree.fmt(formatter)
    }
}
