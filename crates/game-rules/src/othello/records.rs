//! Files of Othello games.
//!
//! A file has one game a line, as in `f5d6c3`, or games that each begin with tags such as `[Black "Name"]`. The moves
//! of a game with tags may be numbered, and may take several lines. Comments are in braces.

use std::io::Read;
use std::iter::{Peekable, Zip};
use std::ops::RangeFrom;

use super::notation::{parse_board, play_moves, without_remark};
use super::{Move, Othello};
use crate::text::{Lines, excerpt};
use crate::{Game, Notation, ReadError, Status, Transcript, Values};

const MAX_LINE_BYTES: usize = 16_384;
const MAX_TAGS: usize = 100;
/// The tag that gives the first position, if that is not the usual one.
const BOARD_TAG: &str = "Board";
const RESULT_TAG: &str = "Result";
/// The comment after a move that is not to be learnt from.
const NO_TARGET: &str = "no target";
const PLIES_PER_LINE: usize = 10;

/// The games of a file, in order. A game that cannot be read is an error, and the games after it still follow.
pub struct Reader<R: Read> {
    lines: Peekable<Zip<RangeFrom<u64>, Lines<R>>>,
}

impl<R: Read> Reader<R> {
    /// Reads nothing yet.
    pub fn new(source: R) -> Self {
        Self { lines: (1..).zip(Lines::new(source, MAX_LINE_BYTES)).peekable() }
    }

    fn read_game(&mut self) -> Result<Option<Transcript<Othello>>, ReadError> {
        let mut builder = Builder::new();
        let mut first_fault = None;
        while let Some((number, line)) = self.lines.next_if(|(_, line)| match line {
            Ok(Some(text)) => !builder.ends_before(text),
            _ => !builder.has_moves || builder.has_tags,
        }) {
            let added = match line? {
                Some(text) => builder.add_line(&text),
                None => builder.add_long_line(),
            };
            first_fault = first_fault.or(added.err().map(|cause| ReadError::Skipped { line: number, cause }));
        }
        first_fault.map_or(Ok(builder.finish()), Err)
    }
}

impl<R: Read> Iterator for Reader<R> {
    type Item = Result<Transcript<Othello>, ReadError>;

    fn next(&mut self) -> Option<Self::Item> {
        self.read_game().transpose()
    }
}

/// A game whose lines are being read.
struct Builder {
    game: Transcript<Othello>,
    state: Othello,
    has_tags: bool,
    has_moves: bool,
}

impl Builder {
    fn new() -> Self {
        let start = Othello::default();
        Self { game: Transcript::new(start.clone()), state: start, has_tags: false, has_moves: false }
    }

    /// Whether a line belongs to the next game. Without tags, a game goes on only in lines that number its moves.
    fn ends_before(&self, line: &str) -> bool {
        let numbers_later_move = line.starts_with(|letter: char| letter.is_ascii_digit()) && !line.starts_with("1.");
        let goes_on = !line.is_empty() && !line.starts_with('[') && (self.has_tags || numbers_later_move);
        self.has_moves && !goes_on
    }

    fn add_line(&mut self, line: &str) -> Result<(), String> {
        if line.starts_with('[') {
            self.has_tags = true;
            return self.add_tag(line);
        }
        if without_remark(line).is_empty() {
            return Ok(());
        }

        self.has_moves = true;
        let mut rest = line;
        while let Some((moves, comment)) = rest.split_once('{').filter(|(moves, _)| without_remark(moves) == *moves) {
            let (comment, after) = comment.split_once('}').ok_or("a comment must end on its own line")?;
            play_moves(&mut self.state, moves, &mut self.game.moves)?;
            if comment == NO_TARGET {
                self.game.no_target.extend(self.game.moves.len().checked_sub(1));
            }
            rest = after;
        }
        let moves = self.take_score(without_remark(rest).trim_end());
        play_moves(&mut self.state, moves, &mut self.game.moves)
    }

    fn add_long_line(&mut self) -> Result<(), String> {
        self.has_moves = true;
        Err(format!("the line is over the limit of {MAX_LINE_BYTES} bytes"))
    }

    fn add_tag(&mut self, line: &str) -> Result<(), String> {
        let parts = line.strip_prefix('[').and_then(|tag| tag.strip_suffix("\"]")).and_then(|tag| tag.split_once('"'));
        let Some((name, value)) = parts else {
            return Err(format!("`{}` is not a tag such as [Black \"Name\"]", excerpt(line)));
        };
        let name = name.trim();
        if name.eq_ignore_ascii_case(BOARD_TAG) {
            self.state = parse_board(value)?;
            self.game.start = self.state.clone();
        } else if name.eq_ignore_ascii_case(RESULT_TAG) {
            self.game.result = result_of_score(value);
        } else if self.game.tags.len() < MAX_TAGS {
            self.game.tags.push((name.to_owned(), value.to_owned()));
        } else {
            return Err(format!("the game is over the limit of {MAX_TAGS} tags"));
        }
        Ok(())
    }

    /// Takes a score such as `36-28` off the end of a line, and gives the rest.
    fn take_score<'a>(&mut self, line: &'a str) -> &'a str {
        let (moves, last_word) = line.rsplit_once(char::is_whitespace).unwrap_or(("", line));
        let result = result_of_score(last_word);
        self.game.result = self.game.result.or(result);
        if result.is_some() || last_word == "*" { moves } else { line }
    }

    fn finish(mut self) -> Option<Transcript<Othello>> {
        if self.state.status() == Status::Over {
            self.game.result = Some(self.state.result());
        }
        (self.has_tags || self.has_moves).then_some(self.game)
    }
}

/// The result that Black's and White's points give, as in `36-28` or `1-0`.
fn result_of_score(score: &str) -> Option<Values> {
    if score == "1/2-1/2" {
        return Some(Values::default());
    }
    let (black, white) = score.split_once('-')?;
    let points = |text: &str| text.trim().parse::<u8>().ok().map(f32::from);
    Some(Values::of_lead(points(black)? - points(white)?))
}

/// Writes a game with its tags.
pub fn write(game: &Transcript<Othello>) -> String {
    let mark = |ply| if game.no_target.contains(&ply) { format!(" {{{NO_TARGET}}}") } else { String::new() };
    write_annotated(game, PLIES_PER_LINE, mark)
}

/// Writes a game with so many plies on each line. `annotation` gives the marks and comments that follow a ply.
pub fn write_annotated(
    game: &Transcript<Othello>,
    plies_per_line: usize,
    annotation: impl Fn(usize) -> String,
) -> String {
    let mut tags = game.tags.clone();
    if game.start != Othello::default() {
        tags.push((BOARD_TAG.to_owned(), game.start.board_text()));
    }
    let score = score_text(game);
    tags.push((RESULT_TAG.to_owned(), score.clone()));

    let mut text = String::new();
    for (name, value) in tags {
        text += &format!("[{name} \"{}\"]\n", value.replace(char::is_control, " "));
    }
    let move_text = |(ply, &chosen): (usize, &Move)| game.start.move_text(chosen) + &annotation(ply);
    let moves: Vec<String> = game.moves.iter().enumerate().map(move_text).collect();
    for line in moves.chunks(plies_per_line) {
        text += &format!("{}\n", line.join(" "));
    }
    text + &score + "\n"
}

/// A game that was given up counts as lost by every square.
fn score_text(game: &Transcript<Othello>) -> String {
    let end = game.end();
    let [black, white] = match game.result {
        _ if end.status() == Status::Over => end.scores(),
        Some(result) => [result.0[0], result.0[1]].map(|value| (32.0 * (1.0 + value)) as u32),
        None => return "*".to_owned(),
    };
    format!("{black}-{white}")
}
