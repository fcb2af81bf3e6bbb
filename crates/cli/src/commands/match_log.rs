//! Adds a command's games to a file of games as they end.
//!
//! Until the command finishes, a note beside the file says where its games begin. A command that finds such a note
//! repeats one that was interrupted, and does not add the same games again.

use std::collections::HashSet;
use std::fs::{self, File};
use std::io::{Read, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};

use anyhow::{Context, Result};
use arena::Played;
use game_rules::{Game, Transcript, seeded};
use games::GameFormat;

use crate::game_files::file_kind;
use crate::output_file::{FileKind, OutputFile};

const NOTE_PREFIX: &str = "A match that has not finished added games from byte ";
const EVENT: &str = "Tabula match";

pub(super) struct MatchLog<G: Game> {
    path: PathBuf,
    file: Mutex<File>,
    format: GameFormat<G>,
    /// How every game that it writes begins.
    first_line: String,
    /// The path of the note. A device or a pipe has none.
    note: Option<PathBuf>,
    /// The games of the interrupted command, each without its first line.
    already_added: HashSet<String>,
}

impl<G: Game> MatchLog<G> {
    pub fn open(path: &Path, format: &GameFormat<G>) -> Result<Self> {
        let file = OutputFile::new(path, file_kind(format))?.append_after("\n\n")?;
        let metadata = file.metadata()?;
        let mut log = Self {
            path: path.to_owned(),
            file: Mutex::new(file),
            format: format.clone(),
            first_line: first_line(format),
            note: None,
            already_added: HashSet::new(),
        };
        if metadata.is_file() {
            let note = path.canonicalize()?.with_added_extension("unfinished");
            let start = write_note(&note, metadata.len())?;
            log.already_added = games_from(path, start, &log.first_line)?;
            log.note = Some(note);
        }
        Ok(log)
    }

    /// Adds each leg of a game. The first `random_plies` moves are marked as not to be learnt from.
    pub fn append(&self, played: &Played<G>, [player, opponent]: [&str; 2], random_plies: usize) -> Result<()> {
        for (seat, leg) in &played.legs {
            let names = if seat.index() == 0 { [player, opponent] } else { [opponent, player] };
            let mut leg = leg.clone().tagged("Event", EVENT).tagged("Round", played.number + 1);
            for (side, name) in self.format.sides.into_iter().zip(names) {
                leg = leg.tagged(side, name);
            }
            leg.no_target.extend(0..random_plies.min(leg.moves.len()));
            if let Some(cause) = &played.forfeit {
                leg = leg.tagged("Termination", "rules infraction").tagged("Forfeit", cause);
            }

            let text = (self.format.write)(&leg) + "\n";
            if text.strip_prefix(&self.first_line).is_some_and(|rest| self.already_added.contains(rest)) {
                continue;
            }
            let mut file = self.file.lock().unwrap_or_else(PoisonError::into_inner);
            file.write_all(text.as_bytes()).with_context(|| format!("cannot write {}", self.path.display()))?;
        }
        Ok(())
    }

    /// From now on, the same command adds its games again.
    pub fn finish(self) {
        if let Some(note) = self.note {
            // Another match that adds to the same file may have removed it.
            fs::remove_file(note).ok();
        }
    }
}

/// Notes where this command's games begin, and gives that byte. It is the end of the file, unless there is a note
/// already.
fn write_note(note: &Path, file_length: u64) -> Result<u64> {
    let output = OutputFile::new(note, FileKind::beginning_with("the note of an unfinished match", NOTE_PREFIX))?;
    let start = noted_start(note).map_or(file_length, |start| start.min(file_length));
    output.replace(format!("{NOTE_PREFIX}{start}\n").as_bytes())?;
    Ok(start)
}

fn noted_start(note: &Path) -> Option<u64> {
    fs::read_to_string(note).ok()?.strip_prefix(NOTE_PREFIX)?.trim().parse().ok()
}

fn first_line<G: Game>(format: &GameFormat<G>) -> String {
    let any_game = Transcript::new(G::start(&G::Setup::default(), &mut seeded(&[]))).tagged("Event", EVENT);
    (format.write)(&any_game).lines().next().unwrap_or_default().to_owned()
}

fn games_from(path: &Path, start: u64, first_line: &str) -> Result<HashSet<String>> {
    let mut file = File::open(path)?;
    file.seek(SeekFrom::Start(start))?;
    let mut bytes = Vec::new();
    file.read_to_end(&mut bytes)?;
    Ok(String::from_utf8_lossy(&bytes).split(first_line).map(str::to_owned).collect())
}
