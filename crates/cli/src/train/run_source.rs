//! Which game, run and configuration a `train` command means.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use game_rules::Game;
use games::Registration;
use pipeline::runs::find_run;
use pipeline::{Layer, Training};
use replay::RunStore;

use crate::arguments::Train;
use crate::catalog::Catalog;
use crate::error::UsageError;

#[derive(Clone)]
pub(crate) struct RunSource {
    pub game: String,
    pub address: PathBuf,
    /// The run, if it exists.
    pub store: Option<RunStore>,
    /// The preset that the command names, if it names one.
    pub preset: Option<&'static str>,
    /// The file of settings that the command names, if it names one.
    pub file: Option<Layer>,
}

impl RunSource {
    /// The game is that of the preset or the file, or else that of the run, or else the program's first.
    pub fn find(catalog: &Catalog, arguments: &Train) -> Result<Self> {
        Self::for_run(catalog, arguments, arguments.run.clone())
    }

    /// The same for the run at `address`, whatever `--run` says.
    pub fn for_run(catalog: &Catalog, arguments: &Train, address: Option<PathBuf>) -> Result<Self> {
        let default = *catalog.presets().first().context("no game is registered")?;
        let mut named_game = None;
        let mut preset = None;
        let mut file = None;
        let mut folder_name = Path::new(default.name).as_os_str();
        match arguments.source.as_deref() {
            None => {}
            Some(source) if is_file(catalog, source) => {
                let settings = Layer::from_file(Path::new(source))?;
                named_game = game_of_file(catalog, &settings)?;
                folder_name = Path::new(source).file_stem().unwrap_or_default();
                file = Some(settings);
            }
            Some(source) => {
                let found = catalog.find_preset(source)?;
                named_game = Some(found.game);
                folder_name = found.name.as_ref();
                preset = Some(found.name);
            }
        }

        let mut folder_name = folder_name.to_owned();
        if let Some(rules) = &arguments.rules {
            // Other rules get a run of their own, so that they do not retrain the usual one.
            folder_name.push("-");
            folder_name.push(Path::new(rules).file_stem().unwrap_or_default());
        }
        let address = address.unwrap_or_else(|| Path::new("runs").join(folder_name));
        let store = find_run(&address, named_game)?;
        let game = match (named_game.or(store.as_ref().map(RunStore::game)), &arguments.source) {
            (Some(game), _) => game.to_owned(),
            (None, None) => default.game.to_owned(),
            (None, Some(file)) => {
                return Err(UsageError::of(format!("{file} must name its game, as in (game: \"{}\")", default.game)));
            }
        };
        Ok(Self { game, address, store, preset, file })
    }

    /// Training in this run, from this preset or file.
    pub fn into_training<G: Game>(self, game: &Registration<G>) -> Training<'_, G> {
        let mut training = Training::new(game, self.address).opened(self.store);
        if let Some(preset) = self.preset {
            training = training.preset(preset);
        }
        if let Some(file) = self.file {
            training = training.file(file);
        }
        training
    }
}

/// A preset's exact name always means the preset. Otherwise a file that exists comes first, and a name with an
/// extension is taken for a file that is missing.
fn is_file(catalog: &Catalog, source: &str) -> bool {
    let path = Path::new(source);
    match catalog.find_preset(source) {
        Ok(preset) => preset.name != source && path.is_file(),
        Err(_) => path.is_file() || path.extension().is_some(),
    }
}

fn game_of_file(catalog: &Catalog, file: &Layer) -> Result<Option<&'static str>> {
    let Some(name) = file.text("game") else { return Ok(None) };
    let game = catalog.find_game(name).map_err(|error| file.refusal("game", error))?;
    Ok(Some(game))
}
