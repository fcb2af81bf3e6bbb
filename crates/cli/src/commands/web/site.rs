//! All the files of a site: the built page, the models, and the list of those.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Context, Result};
use game_rules::{Blob, Chess, ConnectFour, Game, Go, ModelVersion, Othello};
use pipeline::LoadedModel;
use pipeline::metrics::History;
use pipeline::runs::spaced_models;
use replay::RunStore;
use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_128;

use crate::error::UsageError;
use crate::output::warn;

pub(super) const MODEL_LIST: &str = "tabula-models.json";
pub(super) const INDEX: &str = "index.html";
/// Where the built page lies, from a folder above the program.
const PAGE_FOLDER: &str = "share/tabula/web";
/// The games whose rules and boards the page has.
const PAGE_GAMES: [&str; 5] = [Blob::NAME, Chess::NAME, ConnectFour::NAME, Go::NAME, Othello::NAME];

/// A model as the page lists it.
#[derive(Serialize, Deserialize)]
pub(super) struct ListedModel {
    game: String,
    /// The last part of its path. The rest is left out, since a site may be public.
    name: String,
    /// Its name in the site, which follows from its contents so that a browser can keep it.
    pub file: String,
    /// For one of a run's models, its number there.
    version: Option<ModelVersion>,
    /// For one of a run's models, how long the run had trained, if that is known.
    seconds: Option<f64>,
}

pub(super) struct Site {
    /// By their names. A site has no folders.
    pub files: BTreeMap<String, Arc<Vec<u8>>>,
    /// A game's first model is the one that the page starts with.
    models: Vec<ListedModel>,
}

impl Site {
    /// Each model comes with its path, unless it is built in. A run gives up to `most_of_run` of its models.
    pub fn new(models: Vec<(Option<PathBuf>, LoadedModel)>, most_of_run: usize) -> Result<Self> {
        let mut site = Self { files: BTreeMap::new(), models: Vec::new() };
        for (path, model) in models {
            let game = &model.spec.game;
            if !PAGE_GAMES.contains(&game.as_str()) {
                return Err(UsageError::of(format!("the page plays {}, and not {game}", PAGE_GAMES.join(", "))));
            }
            let name = path.as_deref().map_or("Built-in".to_owned(), last_part);
            match model.run() {
                Some(run) => site.add_run(&name, run, most_of_run)?,
                None => site.add_model(&name, &model, None),
            }
        }
        site.files.insert(MODEL_LIST.to_owned(), Arc::new(serde_json::to_vec(&site.models)?));
        site.add_page(&find_page()?)?;
        Ok(site)
    }

    fn add_run(&mut self, name: &str, run: &RunStore, most: usize) -> Result<()> {
        let mut history = History::default();
        history.update(run, &warn)?;
        for version in spaced_models(run, most)?.into_iter().rev() {
            if let Some(model) = LoadedModel::of_run(run, version, &warn)? {
                self.add_model(name, &model, Some(&history));
            }
        }
        Ok(())
    }

    /// `history` is that of the model's run, if it was named as one.
    fn add_model(&mut self, name: &str, loaded: &LoadedModel, history: Option<&History>) {
        let model = &loaded.model;
        let file = format!("{:032x}.safetensors", xxh3_128(&model.bytes));
        let is_new = self.files.insert(file.clone(), model.bytes.clone()).is_none();
        if is_new {
            self.models.push(ListedModel {
                game: loaded.spec.game.clone(),
                name: name.to_owned(),
                file,
                version: history.map(|_| model.version),
                seconds: history.and_then(|history| history.seconds_at(model.version)),
            });
        }
    }

    fn add_page(&mut self, folder: &Path) -> Result<()> {
        for entry in fs::read_dir(folder).with_context(|| format!("cannot read {}", folder.display()))? {
            let path = entry?.path();
            let contents = fs::read(&path).with_context(|| format!("cannot read {}", path.display()))?;
            self.files.insert(last_part(&path), Arc::new(contents));
        }
        Ok(())
    }
}

fn last_part(path: &Path) -> String {
    let whole = std::path::absolute(path).unwrap_or_default();
    whole.file_name().unwrap_or_default().to_string_lossy().into_owned()
}

/// The folder that `TABULA_WEB` names, or else the one that was built or installed with this program.
fn find_page() -> Result<PathBuf> {
    if let Some(folder) = std::env::var_os("TABULA_WEB").map(PathBuf::from) {
        anyhow::ensure!(folder.join(INDEX).is_file(), "TABULA_WEB: {} does not hold the page", folder.display());
        return Ok(folder);
    }
    // The program is in `bin`, `libexec/tabula` or `target/release`.
    let program = std::env::current_exe()?.canonicalize()?;
    let mut candidates = program.ancestors().skip(2).take(2).map(|root| root.join(PAGE_FOLDER));
    candidates.find(|folder| folder.join(INDEX).is_file()).context(
        "the page has not been built; run `cargo xtask web` in the checkout, and then `cargo xtask install` if this \
         program is an installed one",
    )
}
