//! `tabula import`: adds recorded games to a run as shards, for training to start from.

use std::path::Path;

use anyhow::{Result, ensure};
use game_rules::Game;
use games::{GameFormat, Registration};
use pipeline::runs::find_run;
use replay::{GameRecord, ImportedGames, RunStore, Shard, ShardWriter};
use serde_json::json;

use crate::arguments::Import;
use crate::game_files::for_each_game;
use crate::lines::{is_stream, open};
use crate::output::{counted, grouped, log, print, warn};
use crate::shell::{invocation, quoted};
use crate::signals;

/// The samples in a shard. Training draws on the whole replay buffer, so this only sets how often the buffer moves on.
const SHARD_SAMPLES: usize = 16_384;

/// `named_run` is the run that `--run` names, if that exists.
pub(crate) fn import<G: Game>(game: &Registration<G>, named_run: Option<RunStore>, arguments: &Import) -> Result<()> {
    let format = game.game_format()?;
    let folder = arguments.run.clone().unwrap_or(Path::new("runs").join(G::NAME));
    let run = match named_run {
        Some(run) if run.game() == G::NAME => Some(run),
        _ => find_run(&folder, Some(G::NAME))?,
    };
    // A wrong name is refused before any game is stored.
    for path in arguments.files.iter().filter(|path| !is_stream(path)) {
        open(path)?;
    }
    let earlier = run.map(|run| run.imported_games::<G>()).transpose()?.unwrap_or_default();
    // A pipe may keep a read waiting, or end in the middle of a game when Ctrl-C ends its writer. The signal then
    // ends this process at once, which costs nothing, as each shard is stored whole.
    if !arguments.files.iter().any(|path| is_stream(path)) {
        signals::watch_signals();
    }

    let mut importer = Importer::<G>::new(&folder, earlier);
    let imported = import_files(format, arguments, &mut importer);
    importer.finish()?;
    ensure!(imported.is_ok() || !signals::signalled(), "interrupted; the same command adds the games that are left");
    let total = imported?;
    ensure!(total.games + total.already_imported > 0, "there is no game to import");
    total.report(None, arguments.json)?;
    if total.games > 0 {
        let run = quoted(&folder.display().to_string());
        log(format!("`{} train --run {run}` learns from them before it plays.", invocation()));
    }
    Ok(())
}

fn import_files<G: Game>(format: &GameFormat<G>, arguments: &Import, importer: &mut Importer<G>) -> Result<Counts> {
    let mut total = Counts::default();
    for path in &arguments.files {
        let counts = import_file(format, path, importer)?;
        if arguments.files.len() > 1 {
            // The import goes on if nobody reads this.
            counts.report(Some(path), arguments.json).ok();
        }
        total.add(&counts);
    }
    Ok(total)
}

fn import_file<G: Game>(format: &GameFormat<G>, path: &Path, importer: &mut Importer<G>) -> Result<Counts> {
    let mut counts = Counts::default();
    let mut empty = 0;
    let unreadable = for_each_game(format, path, open(path)?, |game| {
        let record = GameRecord::from_transcript(&game);
        if record.samples() == 0 {
            empty += 1;
            return Ok(());
        }
        let was_imported = importer.earlier.take(&record)?;
        if was_imported {
            counts.already_imported += 1;
        } else {
            counts.games += 1;
            counts.samples += record.samples() as u64;
            importer.add(record)?;
        }
        Ok(())
    })?;
    if empty > 0 {
        warn(format!("skipped {empty} of the games in {}, with no move to learn from", path.display()));
    }
    counts.skipped = unreadable + empty;
    Ok(counts)
}

#[derive(Default)]
struct Counts {
    /// The games that were added, and their samples.
    games: u64,
    samples: u64,
    skipped: u64,
    already_imported: u64,
}

impl Counts {
    fn add(&mut self, other: &Self) {
        self.games += other.games;
        self.samples += other.samples;
        self.skipped += other.skipped;
        self.already_imported += other.already_imported;
    }

    /// The line for a file, or for all of them.
    fn report(&self, file: Option<&Path>, json: bool) -> std::io::Result<()> {
        let Self { games, samples, skipped, already_imported } = *self;
        let file = file.map(|path| path.display().to_string());
        if json {
            return print(json!({
                "file": file,
                "games": games,
                "samples": samples,
                "skipped": skipped,
                "already_imported": already_imported,
            }));
        }
        let mut line = format!(
            "{}: {}, {}, {} skipped",
            file.as_deref().unwrap_or("In all"),
            counted(games as f64, "game"),
            counted(samples as f64, "sample"),
            grouped(skipped as f64)
        );
        if already_imported > 0 {
            line += &format!(", {} already imported", grouped(already_imported as f64));
        }
        print(line)
    }
}

/// Gathers games into shards. It touches the folder only once it has a game to store.
struct Importer<'a, G: Game> {
    folder: &'a Path,
    /// The run's games from earlier imports, less those that this one has met again.
    earlier: ImportedGames,
    writer: Option<ShardWriter>,
    shard: Shard<G>,
    samples: usize,
}

impl<'a, G: Game> Importer<'a, G> {
    fn new(folder: &'a Path, earlier: ImportedGames) -> Self {
        Self { folder, earlier, writer: None, shard: Shard::new(Vec::new()), samples: 0 }
    }

    fn add(&mut self, record: GameRecord<G>) -> Result<()> {
        self.samples += record.samples();
        self.shard.games.push(record);
        if self.samples >= SHARD_SAMPLES { self.flush() } else { Ok(()) }
    }

    fn flush(&mut self) -> Result<()> {
        if self.samples == 0 {
            return Ok(());
        }
        self.samples = 0;
        let writer = match &mut self.writer {
            Some(writer) => writer,
            None => self.writer.insert(ShardWriter::join_as_import(RunStore::create(self.folder, G::NAME)?)?),
        };
        writer.write(&self.shard)?;
        self.shard.games.clear();
        Ok(())
    }

    /// Stores what is left, and tells the trainer that no more will come.
    fn finish(mut self) -> Result<()> {
        self.flush()?;
        if let Some(writer) = self.writer {
            writer.leave::<G>()?;
        }
        Ok(())
    }
}
