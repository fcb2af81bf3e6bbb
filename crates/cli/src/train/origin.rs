//! Which game, run and configuration a `train` command means.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use replay::RunStore;

use crate::arguments::Train;
use crate::runs::find_run;
use crate::{App, Layer, UsageError};

pub(crate) struct Origin {
    pub game: String,
    pub address: PathBuf,
    /// The run, if it exists.
    pub store: Option<RunStore>,
    /// The preset that was named, or else the game's.
    pub preset: String,
    pub file: Option<Layer>,
    /// Whether the command named a preset or a file.
    pub named: bool,
}

impl Origin {
    pub fn find(app: &App, arguments: &Train) -> Result<Self> {
        let presets = app.preset_names();
        let source = arguments.source.as_deref().or(presets.first().copied()).context("no game is registered")?;
        let source = app.preset_named(source).filter(|_| !Path::new(source).is_file()).unwrap_or(source);
        let path = Path::new(source);
        let is_file = !presets.contains(&source) && (path.is_file() || path.extension().is_some());
        let file = is_file.then(|| Layer::from_file(path)).transpose()?;
        let name = if is_file { path.file_stem().unwrap_or_default() } else { path.as_os_str() };
        let address = arguments.run.clone().unwrap_or_else(|| Path::new("runs").join(name));

        let named_game = match &file {
            Some(file) => file
                .text("game")
                .map(|name| app.find_game(name).map(|game| game.name()).map_err(|error| file.refusal("game", error)))
                .transpose()?,
            None => arguments.source.as_ref().map(|_| app.find_preset(source)).transpose()?.map(|game| game.name()),
        };
        let store = find_run(&address, named_game)?;
        let game = match named_game.or(store.as_ref().map(RunStore::game)) {
            Some(game) => game.to_owned(),
            None if is_file => {
                return Err(UsageError::of(format!("{source} must name its game, as in (game: \"{}\")", presets[0])));
            }
            None => app.find_preset(source)?.name().to_owned(),
        };
        let preset = if is_file || arguments.source.is_none() { &game } else { source }.to_owned();
        Ok(Self { game, address, store, preset, file, named: arguments.source.is_some() })
    }
}
