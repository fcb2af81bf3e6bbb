use std::path::Path;

use anyhow::{Result, ensure};
use game_rules::Game;
use replay::{GameRecord, RunStore, Shard, ShardWriter};
use serde_json::json;

use crate::Registration;
use crate::arguments::Import;
use crate::lines::open;
use crate::output::{grouped, log, print};
use crate::runs::find_run;
use crate::shell::quoted;

/// Steps draw on the whole window, so this only sets how often it moves on.
const SHARD_SAMPLES: usize = 16_384;

pub(crate) fn import<G: Game>(game: &Registration<G>, arguments: &Import) -> Result<()> {
    let (format, folder) = (game.game_format()?, arguments.run.clone().unwrap_or(Path::new("runs").join(G::NAME)));
    find_run(&folder, Some(G::NAME))?;
    arguments.files.iter().try_for_each(|path| open(path).map(drop))?;

    let (mut writer, mut total) = (Writer::<G>::new(&folder), [0; 3]);
    for path in &arguments.files {
        let (mut games, mut samples, mut empty) = (0, 0, 0);
        let read = format.read_file(path, |game| {
            let record = GameRecord::from_transcript(&game);
            if record.samples() == 0 {
                empty += 1;
                return Ok(());
            }
            (games, samples) = (games + 1, samples + record.samples() as u64);
            writer.add(record)
        });
        let skipped = read.or_else(|error| writer.flush().and(Err(error)))? + empty;
        if empty > 0 {
            log(format!("warning: skipped {empty} of the games in {}, with no move to learn from", path.display()));
        }
        total = [total[0] + games, total[1] + samples, total[2] + skipped];
        if arguments.files.len() > 1 {
            report(Some(path), [games, samples, skipped], arguments.json).ok();
        }
    }
    writer.flush()?;
    writer.joined.map_or(Ok(()), ShardWriter::leave::<G>)?;
    ensure!(total[0] > 0, "there is no game to import");
    report(None, total, arguments.json)?;
    log(format!("`tabula train --run {}` learns from them before it plays.", quoted(&folder.display().to_string())));
    Ok(())
}

/// The line for a file, or for all of them.
fn report(file: Option<&Path>, [games, samples, skipped]: [u64; 3], json: bool) -> std::io::Result<()> {
    let file = file.map(|path| path.display().to_string());
    if json {
        return print(json!({ "file": file, "games": games, "samples": samples, "skipped": skipped }));
    }
    let [games, samples, skipped] = [games, samples, skipped].map(|count| grouped(count as f64));
    print(format!("{}: {games} games, {samples} samples, {skipped} skipped", file.as_deref().unwrap_or("In all")))
}

/// Gathers games into shards. It touches the folder only once it has a game to store.
struct Writer<'a, G: Game> {
    folder: &'a Path,
    joined: Option<ShardWriter>,
    shard: Shard<G>,
    samples: usize,
}

impl<'a, G: Game> Writer<'a, G> {
    fn new(folder: &'a Path) -> Self {
        Self { folder, joined: None, shard: Shard::new(Vec::new()), samples: 0 }
    }

    fn add(&mut self, record: GameRecord<G>) -> Result<()> {
        self.samples += record.samples();
        self.shard.games.push(record);
        if self.samples >= SHARD_SAMPLES { self.flush() } else { Ok(()) }
    }

    fn flush(&mut self) -> Result<()> {
        if std::mem::take(&mut self.samples) == 0 {
            return Ok(());
        }
        let writer = match &mut self.joined {
            Some(joined) => joined,
            None => self.joined.insert(ShardWriter::join_as_import(RunStore::create(self.folder, G::NAME)?)?),
        };
        writer.write(&self.shard)?;
        self.shard.games.clear();
        Ok(())
    }
}
