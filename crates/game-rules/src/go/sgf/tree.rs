//! The syntax of SGF: a game is a tree of nodes, and a node has properties.
//!
//! A tree is kept as the flat list of its parts, because some servers nest every move in a branch of its own.

use std::fmt;

use crate::text::excerpt;

/// The most nodes and branches in a game.
const MAX_PARTS: usize = 1_000_000;

/// The properties that a [`Transcript`](crate::Transcript) has as tags.
pub(super) const TAGS: [(&str, &str); 6] =
    [("EV", "Event"), ("RO", "Round"), ("DT", "Date"), ("PB", "Black"), ("PW", "White"), ("GC", "Forfeit")];
/// The property of a move that is not to be learnt from. It is Tabula's own.
pub(super) const NO_TARGET: &str = "NT";

#[derive(Clone, Debug, Default)]
pub(super) struct Node {
    /// The line that it begins on.
    pub line: u64,
    /// Each name with one value. A name with several values is listed once for each.
    pub properties: Vec<(String, String)>,
}

impl Node {
    pub fn values<'a>(&'a self, name: &'a str) -> impl Iterator<Item = &'a str> {
        self.properties.iter().filter(move |(known, _)| known == name).map(|(_, value)| value.trim())
    }

    pub fn value<'a>(&'a self, name: &'a str) -> Option<&'a str> {
        self.values(name).next()
    }

    /// Gives a property this one value.
    pub fn set(&mut self, name: &str, value: impl ToString) {
        self.properties.retain(|(known, _)| known != name);
        self.properties.push((name.to_owned(), value.to_string()));
    }
}

#[derive(Clone, Debug)]
pub(super) enum Part {
    Open,
    Node(Node),
    Close,
}

#[derive(Clone, Debug)]
pub(super) struct Tree(pub Vec<Part>);

impl Tree {
    /// The nodes of the main line, which takes the first branch at every fork.
    pub fn main_line(&mut self) -> impl Iterator<Item = &mut Node> {
        let parts = self.0.iter_mut().take_while(|part| !matches!(part, Part::Close));
        parts.filter_map(|part| if let Part::Node(node) = part { Some(node) } else { None })
    }
}

impl fmt::Display for Tree {
    /// Each node has a line. Another begins at the board's size, so that all games of one writer begin with one line.
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        for part in &self.0 {
            match part {
                Part::Open => write!(formatter, "(")?,
                Part::Close => writeln!(formatter, ")")?,
                Part::Node(node) => {
                    write!(formatter, ";")?;
                    let mut last_name = "";
                    for (name, value) in &node.properties {
                        let line_break = if name == "SZ" && !last_name.is_empty() { "\n" } else { "" };
                        let shown_name = if name == last_name { "" } else { name };
                        let escaped = value.replace('\\', "\\\\").replace(']', "\\]");
                        write!(formatter, "{line_break}{shown_name}[{escaped}]")?;
                        last_name = name;
                    }
                    writeln!(formatter)?;
                }
            }
        }
        Ok(())
    }
}

/// What is wrong with a game, and on which line.
pub(super) type Fault = (u64, String);

/// Cuts a text into its games. What lies between them is ignored, as the format asks.
pub(super) struct Parser {
    text: String,
    /// The bytes of the text that have been read.
    position: usize,
    line: u64,
}

impl Parser {
    /// The text has `\n` between its lines.
    pub fn new(text: String) -> Self {
        Self { text, position: 0, line: 1 }
    }

    fn next_letter(&mut self) -> Option<char> {
        let letter = self.text[self.position..].chars().next()?;
        self.position += letter.len_utf8();
        self.line += u64::from(letter == '\n');
        Some(letter)
    }

    /// The next game, or its first fault. Either way it reads to the end of that game.
    pub fn next_tree(&mut self) -> Option<Result<Tree, Fault>> {
        while !(self.next_letter()? == '(' && self.text[self.position..].trim_start().starts_with(';')) {}
        let first_line = self.line;

        let mut builder = TreeBuilder { parts: vec![Part::Open], name: String::new(), name_has_value: false };
        let mut first_fault = None;
        let mut depth = 1_usize;
        while depth > 0 {
            let Some(letter) = self.next_letter() else {
                return Some(
                    Err(first_fault.unwrap_or((first_line, "the file ends before this game does".to_owned()))),
                );
            };
            depth = depth + usize::from(letter == '(') - usize::from(letter == ')');
            let line = self.line;
            let value = (letter == '[').then(|| self.read_value());
            if first_fault.is_none() {
                let added = match value {
                    Some(value) => builder.add_value(value),
                    None => builder.add_letter(letter, line),
                };
                first_fault = added.err().map(|cause| (line, cause));
            }
        }
        Some(first_fault.map_or(Ok(Tree(builder.parts)), Err))
    }

    /// The text up to the next `]`. A backslash makes the next letter plain, or joins two lines.
    fn read_value(&mut self) -> String {
        let mut value = String::new();
        while let Some(letter) = self.next_letter().filter(|&letter| letter != ']') {
            match letter {
                '\\' => value.extend(self.next_letter().filter(|&escaped| escaped != '\n')),
                _ => value.push(letter),
            }
        }
        value
    }
}

struct TreeBuilder {
    parts: Vec<Part>,
    /// The name of the property that is being read.
    name: String,
    name_has_value: bool,
}

impl TreeBuilder {
    /// Takes a letter that is not part of a value.
    fn add_letter(&mut self, letter: char, line: u64) -> Result<(), String> {
        match letter {
            '(' => self.add_part(Part::Open),
            ')' => self.add_part(Part::Close),
            ';' => self.add_part(Part::Node(Node { line, properties: Vec::new() })),
            _ if letter.is_whitespace() => Ok(()),
            _ if letter.is_ascii_alphabetic() => {
                if std::mem::take(&mut self.name_has_value) {
                    self.name.clear();
                }
                self.name.push(letter);
                Ok(())
            }
            _ => Err(format!("{letter:?} is out of place; within a value, `]` must be written as `\\]`")),
        }
    }

    fn add_part(&mut self, part: Part) -> Result<(), String> {
        if !self.name.is_empty() && !self.name_has_value {
            return Err(format!("the property `{}` has no value", excerpt(&self.name)));
        }
        if self.parts.len() == MAX_PARTS {
            return Err(format!("the game is over the limit of {MAX_PARTS} nodes and branches"));
        }
        self.name.clear();
        self.parts.push(part);
        Ok(())
    }

    fn add_value(&mut self, value: String) -> Result<(), String> {
        // Old files spell names out, as in `AddBlack`, and only the capitals count.
        let name = self.name.replace(char::is_lowercase, "");
        match self.parts.last_mut() {
            Some(Part::Node(node)) if !name.is_empty() => node.properties.push((name, value)),
            _ => return Err(format!("the value `{}` belongs to no property with a name in capitals", excerpt(&value))),
        }
        self.name_has_value = true;
        Ok(())
    }
}
