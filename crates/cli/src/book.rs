//! Opening books: games, or one position a line.

use std::io::{Cursor, Read};
use std::path::Path;

use anyhow::{Context, Result};
use arena::Match;
use game_rules::rand::RngExt;
use game_rules::rand::seq::SliceRandom;
use game_rules::{Game, Notation, Random, Status, Transcript, seeded, text};
use games::{GameFormat, Registration};

use crate::arguments::Book;
use crate::error::UsageError;
use crate::game_files::{begins_with_game, for_each_game, has_extension};
use crate::lines::{entries, open};
use crate::output::warn;

/// The plies that are taken from each game, unless another number is given.
const DEFAULT_PLIES: usize = 16;
/// How much of a book is looked at to tell games from positions.
const HEAD_BYTES: u64 = 1 << 16;

/// Gives a match its openings from the book that the flags name, if they name one.
pub(crate) fn use_book<G: Notation>(game: &Registration<G>, flags: &Book, setup: &mut Match<G>) -> Result<()> {
    if let Some(path) = &flags.book {
        // Each opening is played from both sides.
        let openings = setup.games.div_ceil(2) as usize;
        setup.book = read_book(game, path, flags.book_plies, openings, setup.seed)?;
        setup.opening_plies = 0;
    }
    Ok(())
}

/// Draws up to `wanted` of a book's openings at random, each of at most `plies`. Only those are kept in memory.
fn read_book<G: Notation>(
    game: &Registration<G>,
    path: &Path,
    plies: Option<usize>,
    wanted: usize,
    seed: u64,
) -> Result<Vec<Transcript<G>>> {
    if G::HIDDEN || path == Path::new("-") {
        return Err(UsageError::of("--book needs a file, and a game that hides nothing"));
    }
    // A pipe can be read only once, so its head is put back.
    let mut rest = open(path)?;
    let mut head = Vec::new();
    rest.by_ref().take(HEAD_BYTES).read_to_end(&mut head).with_context(|| format!("cannot read {}", path.display()))?;
    let format = game.game_format().ok().filter(|format| holds_games(format, path, &head));
    let source = Box::new(Cursor::new(head).chain(rest));

    let mut reservoir = Reservoir { openings: Vec::new(), wanted, offered: 0, finished: 0, random: seeded(&[seed]) };
    if let Some(format) = format {
        for_each_game(format, path, source, |game| {
            let mut opening = Transcript::new(game.start);
            opening.moves.extend(game.moves.iter().take(plies.unwrap_or(DEFAULT_PLIES)));
            reservoir.offer(opening);
            Ok(())
        })?;
    } else if plies.is_some() {
        return Err(UsageError::of(format!("--book-plies is for games, and {} holds positions", path.display())));
    } else {
        for entry in entries(path, source, G::parse_position) {
            match entry? {
                Ok(position) => reservoir.offer(Transcript::new(position)),
                Err(fault) => warn(format!("skipped an opening: {fault}")),
            }
        }
    }
    if reservoir.finished > 0 {
        warn(format!("skipped {} of the openings in {}, which end the game", reservoir.finished, path.display()));
    }
    if reservoir.openings.is_empty() {
        return Err(UsageError::of(format!("{} holds no opening that can be played on from", path.display())));
    }
    reservoir.openings.shuffle(&mut reservoir.random);
    Ok(reservoir.openings)
}

/// Whether a book holds games rather than positions, by its name or by how it begins.
fn holds_games<G: Game>(format: &GameFormat<G>, path: &Path, head: &[u8]) -> bool {
    let text = text::decode(head);
    let begins_like_game = ["[", "{", "1.", "("].iter().any(|opening| text.trim_start().starts_with(opening));
    // Files of positions are text files too.
    let is_named_so = has_extension(format, path) && format.extension != "txt";
    is_named_so || begins_like_game || begins_with_game(format, path)
}

/// A reservoir sample: each opening that is offered has the same chance to be among those held.
struct Reservoir<G: Game> {
    openings: Vec<Transcript<G>>,
    wanted: usize,
    offered: usize,
    /// The openings that leave nothing to play.
    finished: u64,
    random: Random,
}

impl<G: Game> Reservoir<G> {
    fn offer(&mut self, opening: Transcript<G>) {
        if opening.end().status() == Status::Over {
            self.finished += 1;
            return;
        }
        self.offered += 1;
        if self.openings.len() < self.wanted {
            self.openings.push(opening);
            return;
        }
        let slot = self.random.random_range(0..self.offered);
        if slot < self.openings.len() {
            self.openings[slot] = opening;
        }
    }
}
