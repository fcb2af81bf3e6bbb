//! Which game, run and configuration a `train` command means.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use replay::{Item, RunStore};

use crate::arguments::Train;
use crate::{App, Layer, UsageError};

pub(crate) struct Origin {
    pub game: String,
    pub folder: PathBuf,
    /// The preset that was named, or else the game's.
    pub preset: String,
    pub file: Option<Layer>,
    /// Whether the command named a preset or a file.
    pub named: bool,
    /// The run's newest configuration and its revision, if the run exists.
    pub stored: Option<(u32, Layer)>,
}

impl Origin {
    pub fn find(app: &App, arguments: &Train) -> Result<Self> {
        let presets = app.preset_names();
        let source = arguments.source.as_deref().or(presets.first().copied()).context("no game is registered")?;
        let path = Path::new(source);
        let is_file = !presets.contains(&source) && (path.is_file() || path.extension().is_some());
        let file = is_file.then(|| Layer::from_file(path)).transpose()?;
        let name = if is_file { path.file_stem().unwrap_or_default() } else { path.as_os_str() };
        let folder = arguments.run.clone().unwrap_or_else(|| Path::new("runs").join(name));
        let stored = stored_config(&folder)?;

        let stored_game = game_of_run(&folder)?;
        let stored_game = stored_game.as_deref();
        let game = match &file {
            Some(file) => file.text("game").or(stored_game).ok_or_else(|| {
                UsageError::of(format!(
                    "{source} must name its game, as in (game: \"{}\")",
                    presets.first().unwrap_or(&"")
                ))
            })?,
            None => stored_game
                .filter(|_| arguments.source.is_none())
                .map_or_else(|| app.find_preset(source).map(|game| game.name()), Ok)?,
        };
        if let Some(other) = stored_game.filter(|other| *other != game) {
            return Err(UsageError::of(format!(
                "{} is a run of the game {other}, not {game}; name another with --run",
                folder.display()
            )));
        }
        let preset = if is_file || arguments.source.is_none() { game } else { source }.to_owned();
        Ok(Self { game: game.to_owned(), folder, preset, file, named: arguments.source.is_some(), stored })
    }
}

/// The game that a folder is a run of, by its configuration or else by what was imported into it.
pub(crate) fn game_of_run(folder: &Path) -> Result<Option<String>> {
    if let Some((_, layer)) = stored_config(folder)? {
        return Ok(layer.text("game").map(str::to_owned));
    }
    if !folder.exists() {
        return Ok(None);
    }
    let store = RunStore::open(folder)?;
    Ok(store.workers()?.into_iter().find_map(|worker| store.imported_game(worker).transpose()).transpose()?)
}

fn stored_config(folder: &Path) -> Result<Option<(u32, Layer)>> {
    if folder.to_str().is_some_and(|address| address.contains("://")) {
        return Err(UsageError::of(format!("{}: a run must be a folder", folder.display())));
    }
    if !folder.exists() {
        return Ok(None);
    }
    let store = RunStore::open(folder)?;
    let Some(&revision) = store.configs()?.last() else { return Ok(None) };
    let text = store.read(Item::Config(revision))?.unwrap_or_default();
    Ok(Some((revision, Layer::from_ron(&store.address_of(Item::Config(revision)), &String::from_utf8_lossy(&text))?)))
}
