//! Files of whole games, in a game's own format.

use std::io::{Cursor, Read};
use std::path::Path;

use anyhow::{Context, Result, ensure};
use game_rules::{Game, ReadError, Transcript};
use games::GameFormat;

use crate::lines::{is_stream, open};
use crate::output::warn;
use crate::output_file::FileKind;
use crate::signals::signalled;

/// A file's game is told from this many of its first bytes.
const HEAD_BYTES: u64 = 1 << 20;

/// Whether a file begins with a game in this format that has moves. A pipe is not looked into.
pub(crate) fn begins_with_game<G: Game>(format: &GameFormat<G>, path: &Path) -> bool {
    let source = if is_stream(path) { None } else { open(path).ok() };
    let first_game = source.and_then(|source| (format.read)(Box::new(source.take(HEAD_BYTES))).next());
    matches!(first_game, Some(Ok(game)) if !game.moves.is_empty())
}

pub(crate) fn has_extension<G: Game>(format: &GameFormat<G>, path: &Path) -> bool {
    path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case(format.extension))
}

/// Recognises a file of games, whoever wrote it: its first game can be read, or it is to be PGN and begins with PGN's first tag.
pub(crate) fn file_kind<G: Game>(format: &GameFormat<G>) -> FileKind {
    let read = format.read;
    let format_is_pgn = format.extension == "pgn";
    FileKind::new("a file of games", move |head| {
        let first_game = read(Box::new(Cursor::new(head.to_vec()))).next();
        let is_pgn = format_is_pgn && game_rules::text::decode(head).trim_start().starts_with("[Event \"");
        matches!(first_game, Some(Ok(_))) || is_pgn
    })
}

/// Hands each game of a file to `take`. It warns of those that cannot be read, and gives their number.
pub(crate) fn for_each_game<G: Game>(
    format: &GameFormat<G>,
    path: &Path,
    source: Box<dyn Read + Send>,
    mut take: impl FnMut(Transcript<G>) -> Result<()>,
) -> Result<u64> {
    let mut skipped = 0;
    for game in (format.read)(source) {
        ensure!(!signalled(), "interrupted while reading {}", path.display());
        match game {
            Ok(game) => take(game)?,
            Err(error @ ReadError::Skipped { .. }) => {
                warn(format!("skipped a game: {}, {error}", path.display()));
                skipped += 1;
            }
            Err(error) => return Err(error).with_context(|| format!("cannot read {}", path.display())),
        }
    }
    Ok(skipped)
}
