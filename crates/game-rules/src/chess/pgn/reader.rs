use std::io::Read;

use super::tokens::{Token, Tokens};
use super::{DEEPEST_NESTING, LONGEST_TAGS, MOST_PLIES};
use crate::text::excerpt;
use crate::{Chess, Game, Notation, ReadError, RulesError, Seat, Status, Transcript, Values};

const STANDARD_VARIANTS: [&str; 6] = ["", "standard", "chess", "normal", "classical", "from position"];
const NULL_MOVES: [&str; 4] = ["--", "z0", "0000", "@@@@"];
/// Annotations that are written in letters.
const REMARKS: [&str; 5] = ["e.p.", "ep", "N", "TN", "D"];

/// The main lines of the games in a text, one at a time. A game that cannot be read is an error, and the rest follow.
pub struct Reader<R> {
    tokens: Tokens<R>,
    /// The token that showed the last game to be over, which is the first of the next.
    ahead: Option<(u64, Token)>,
    failed: bool,
}

impl<R: Read> Reader<R> {
    /// Reads from `source`, which needs no buffer.
    pub fn new(source: R) -> Self {
        Self { tokens: Tokens::new(source), ahead: None, failed: false }
    }

    fn read_game(&mut self) -> Result<Option<Transcript<Chess>>, ReadError> {
        let mut draft = Draft::new();
        while let Some((line, token)) = self.ahead.take().map_or_else(|| self.tokens.next(), |ahead| Ok(Some(ahead)))? {
            if draft.ends_before(&token) {
                self.ahead = Some((line, token));
                break;
            }
            if let Err(cause) = draft.take(line, token) {
                draft.fault.get_or_insert(ReadError::Skipped { line, cause });
            }
            if draft.ended && draft.is_empty() {
                draft = Draft::new();
            } else if draft.ended {
                break;
            }
        }
        if draft.is_empty() { Ok(None) } else { draft.finish().map(Some) }
    }
}

impl<R: Read> Iterator for Reader<R> {
    type Item = Result<Transcript<Chess>, ReadError>;

    fn next(&mut self) -> Option<Self::Item> {
        let game = (!self.failed).then(|| self.read_game().transpose())?;
        self.failed = matches!(game, Some(Err(ReadError::Io(_))));
        game
    }
}

/// A game so far. After a fault it only looks for its end.
struct Draft {
    game: Transcript<Chess>,
    state: Chess,
    tag_bytes: usize,
    in_moves: bool,
    after_blank_line: bool,
    /// The open variations, and the line of the outermost.
    nesting: (usize, u64),
    ended: bool,
    fault: Option<ReadError>,
}

impl Draft {
    fn new() -> Self {
        Self {
            game: Transcript::new(Chess::default()),
            state: Chess::default(),
            tag_bytes: 0,
            in_moves: false,
            after_blank_line: false,
            nesting: (0, 0),
            ended: false,
            fault: None,
        }
    }

    fn is_empty(&self) -> bool {
        self.game.tags.is_empty() && self.game.moves.is_empty() && self.fault.is_none()
    }

    /// Whether a token begins another game, though this one has had no result.
    fn ends_before(&self, token: &Token) -> bool {
        match token {
            _ if self.is_empty() => false,
            Token::Tag(name, _) => {
                self.in_moves || (name.eq_ignore_ascii_case("Event") && self.game.tag(name).is_some())
            }
            Token::Word(word) if self.after_blank_line && self.nesting.0 == 0 && self.game.moves.len() > 1 => {
                word.starts_with("1.") && !word.starts_with("1..")
            }
            _ => false,
        }
    }

    fn take(&mut self, line: u64, token: Token) -> Result<(), String> {
        self.after_blank_line = matches!(token, Token::BlankLine);
        match token {
            Token::BlankLine => {}
            Token::Tag(name, value) => return self.take_tag(name, value),
            Token::Fault(cause) => {
                self.in_moves |= self.game.tags.is_empty();
                return Err(cause);
            }
            Token::Open => {
                self.nesting = (self.nesting.0 + 1, if self.nesting.0 == 0 { line } else { self.nesting.1 });
                if self.nesting.0 == DEEPEST_NESTING + 1 {
                    return Err(format!("variations are nested deeper than the limit of {DEEPEST_NESTING}"));
                }
            }
            Token::Close => self.nesting.0 = self.nesting.0.checked_sub(1).ok_or("a `)` closes no variation")?,
            Token::Word(word) => {
                self.in_moves |= !self.is_empty() || word.contains(char::is_alphabetic);
                if self.nesting.0 == 0 {
                    return self.take_word(&word);
                }
            }
        }
        Ok(())
    }

    fn take_tag(&mut self, name: String, value: String) -> Result<(), String> {
        self.tag_bytes += name.len() + value.len() + 4;
        if self.tag_bytes > LONGEST_TAGS {
            return Err(format!("the tags are over the limit of {LONGEST_TAGS} bytes"));
        }
        self.game.tags.push((name.clone(), value.clone()));
        match name.to_ascii_lowercase().as_str() {
            "variant" if !STANDARD_VARIANTS.contains(&value.trim().to_ascii_lowercase().as_str()) => {
                return Err(format!("the variant `{}` is not standard chess", excerpt(&value)));
            }
            "fen" if !value.trim().is_empty() => {
                self.state = Chess::parse_position(&value).map_err(|error| format!("the FEN tag: {error}"))?;
                self.game.start = self.state.clone();
            }
            "result" => self.game.result = result_of(value.trim()).flatten(),
            _ => {}
        }
        Ok(())
    }

    fn take_word(&mut self, word: &str) -> Result<(), String> {
        if let Some(result) = result_of(word) {
            (self.game.result, self.ended) = (self.game.result.or(result), true);
            return Ok(());
        }
        let after_digits = word.trim_start_matches(|letter: char| letter.is_ascii_digit());
        let text =
            if after_digits.starts_with(['.', '…']) { after_digits.trim_start_matches(['.', '…']) } else { word };
        if NULL_MOVES.contains(&text.to_ascii_lowercase().as_str()) {
            return Err(format!("`{text}` is a null move"));
        }
        let is_glyph = !text.contains(char::is_alphanumeric) || REMARKS.contains(&text);
        if is_glyph || after_digits.is_empty() || self.fault.is_some() {
            return Ok(());
        }
        if self.game.moves.len() == MOST_PLIES {
            return Err(format!("the game is over the limit of {MOST_PLIES} plies"));
        }
        let number = self.state.board().fullmove_number();
        let chosen = self.state.parse_move(text).map_err(|error| match error {
            RulesError::Move { text, .. } => format!("move {number}: `{text}` is not a legal move"),
            other => format!("move {number}: {other}"),
        })?;
        self.state.play(chosen);
        self.game.moves.push(chosen);
        Ok(())
    }

    fn finish(mut self) -> Result<Transcript<Chess>, ReadError> {
        if let (1.., line) = self.nesting {
            self.fault.get_or_insert(ReadError::Skipped { line, cause: "a variation is never closed".to_owned() });
        }
        let by_rule = (self.state.status() == Status::Over).then(|| self.state.result());
        self.game.result = self.game.result.or(by_rule);
        self.fault.map_or(Ok(self.game), Err)
    }
}

/// The result, or that there is none, if the word says which.
fn result_of(word: &str) -> Option<Option<Values>> {
    match word {
        "1-0" | "1–0" => Some(Some(Values::win(Seat::new(0), 2))),
        "0-1" | "0–1" => Some(Some(Values::win(Seat::new(1), 2))),
        "1/2-1/2" | "1/2" | "½-½" | "½–½" => Some(Some(Values::default())),
        "*" => Some(None),
        _ => None,
    }
}
