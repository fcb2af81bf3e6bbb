//! The syntax of a command and of its response.

use std::str::FromStr;

use game_rules::Seat;

pub(crate) const SYNTAX_ERROR: &str = "syntax error";

/// What a command gives, or why it has failed.
pub(crate) type Answer = Result<String, String>;

pub(super) struct Command<'a> {
    /// The number that the response repeats. It may be empty.
    id: &'a str,
    pub name: String,
    pub arguments: Vec<&'a str>,
}

impl<'a> Command<'a> {
    /// The command of a line, unless that is blank or only a comment.
    pub fn parse(line: &'a str) -> Option<Self> {
        let mut words = line.split('#').next()?.split_whitespace().peekable();
        words.peek()?;
        let id = words.next_if(|word| word.bytes().all(|byte| byte.is_ascii_digit())).unwrap_or_default();
        let name = words.next().unwrap_or_default().to_ascii_lowercase();
        Some(Self { id, name, arguments: words.collect() })
    }

    /// The response, with the first of the two line ends that close it.
    pub fn response(&self, answer: Answer) -> String {
        match answer {
            Ok(text) => format!("={} {text}\n", self.id),
            Err(cause) => format!("?{} {}\n", self.id, cause.replace(char::is_control, " ")),
        }
    }
}

/// The argument at this place.
pub(crate) fn argument<T: FromStr>(words: &[&str], place: usize) -> Result<T, String> {
    words.get(place).and_then(|word| word.parse().ok()).ok_or_else(|| SYNTAX_ERROR.to_owned())
}

/// The colour that is a command's first argument.
pub(super) fn colour(words: &[&str]) -> Result<Seat, String> {
    match argument::<String>(words, 0)?.to_ascii_lowercase().as_str() {
        "b" | "black" => Ok(Seat::new(0)),
        "w" | "white" => Ok(Seat::new(1)),
        _ => Err(SYNTAX_ERROR.to_owned()),
    }
}
