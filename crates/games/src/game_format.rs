//! Files of whole games.

use std::io::Read;

use game_rules::{Game, ReadError, Transcript};

/// The games of a file, in order. A game that is skipped is an error, and the games after it still follow.
pub type Transcripts<G> = Box<dyn Iterator<Item = Result<Transcript<G>, ReadError>>>;

/// How whole games are written in a file, as PGN does it for chess.
#[derive(Clone)]
#[non_exhaustive]
pub struct GameFormat<G: Game> {
    /// Reads a file of games.
    pub read: fn(Box<dyn Read + Send>) -> Transcripts<G>,
    /// Writes one game. A file is such texts with a blank line between them.
    pub write: fn(&Transcript<G>) -> String,
    /// How the names of such files end, without the dot.
    pub extension: &'static str,
    /// The tags that name the players of the first two seats.
    pub sides: [&'static str; 2],
}

impl<G: Game> GameFormat<G> {
    /// The format with this reader and writer, and with PGN's extension and sides.
    pub fn new(read: fn(Box<dyn Read + Send>) -> Transcripts<G>, write: fn(&Transcript<G>) -> String) -> Self {
        Self { read, write, extension: "pgn", sides: ["White", "Black"] }
    }

    /// The same with another extension.
    pub fn extension(self, extension: &'static str) -> Self {
        Self { extension, ..self }
    }

    /// The same with other names for the first two seats.
    pub fn sides(self, sides: [&'static str; 2]) -> Self {
        Self { sides, ..self }
    }
}
