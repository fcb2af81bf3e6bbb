//! Opening books: games, or one position a line.

use std::path::Path;

use anyhow::Result;
use game_rules::rand::RngExt;
use game_rules::rand::seq::SliceRandom;
use game_rules::{Notation, Status, Transcript, seeded};

use crate::lines::{entries, lines, open};
use crate::output::log;
use crate::{Registration, UsageError};

/// Up to `wanted` of a book's openings, drawn by `seed`, each of at most `plies`. It holds no more than those.
pub(crate) fn read_book<G: Notation>(
    game: &Registration<G>,
    path: &Path,
    plies: usize,
    wanted: usize,
    seed: u64,
) -> Result<Vec<Transcript<G>>> {
    if G::HIDDEN || path == Path::new("-") {
        return Err(UsageError::of("--book needs a file, and a game that hides nothing"));
    }
    let (mut book, mut seen, mut random) = (Vec::new(), 0, seeded(&[seed]));
    let mut offer = |given: Transcript<G>| {
        let mut opening = Transcript::new(given.start);
        opening.moves.extend(given.moves.iter().take(plies));
        if opening.end().status() != Status::Over {
            seen += 1;
            if book.len() < wanted {
                book.push(opening);
            } else if let Some(earlier) = book.get_mut(random.random_range(0..seen)) {
                *earlier = opening;
            }
        }
    };
    match &game.format {
        Some(format) if holds_games(path)? => {
            format.read_file(path, |game| {
                offer(game);
                Ok(())
            })?;
        }
        _ => {
            for entry in entries(path, open(path)?, G::parse_position) {
                match entry? {
                    Ok(position) => offer(Transcript::new(position)),
                    Err(fault) => log(format!("warning: skipped an opening: {fault}")),
                }
            }
        }
    }
    if book.is_empty() {
        return Err(UsageError::of(format!("{} holds no opening that can be played on from", path.display())));
    }
    book.shuffle(&mut random);
    Ok(book)
}

fn holds_games(path: &Path) -> Result<bool> {
    let first = lines(open(path)?).map_while(Result::ok).find(|line| line.as_deref() != Some("")).flatten();
    let named = path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("pgn"));
    Ok(named || first.is_some_and(|line| line.starts_with('[') || line.starts_with("1.")))
}
