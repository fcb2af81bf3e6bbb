//! What an experiment consists of. Its folder keeps this, so that it can go on from that alone.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use game_rules::Game;
use games::Registration;
use network::Device;
use pipeline::{Config, Layer, TorchNeed, read_text};
use serde::{Deserialize, Serialize};

use crate::error::UsageError;
use crate::output_file::{FileKind, OutputFile};

pub(super) const FORMAT: u32 = 1;
/// The most models that are rated together. The fit's time grows with the cube of their number.
pub(super) const MAX_MODELS: usize = 1024;
const FILE_NAME: &str = "experiment.json";
const MAX_FILE_BYTES: u64 = 1 << 26;

#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Plan {
    #[serde(rename = "tabula_experiment")]
    pub(super) format: u32,
    #[serde(skip)]
    pub(super) folder: PathBuf,
    pub(super) game: String,
    /// Whether the runs are on a GPU, and then its number.
    pub(super) gpu: Option<usize>,
    /// The search threads of each run.
    pub(super) threads: usize,
    pub(super) first_seed: u64,
    pub(super) seeds: u64,
    /// The models of each run that are rated, at the ends of as many equal parts of its budget.
    pub(super) stages: u32,
    /// The games of each match between models, and the simulations for each of their moves.
    pub(super) games: u64,
    pub(super) simulations: u32,
    /// The first is the baseline.
    pub(super) variants: Vec<Variant>,
}

/// One combination of the varied settings.
#[derive(Clone, Serialize, Deserialize)]
pub(super) struct Variant {
    pub label: String,
    /// All its settings, in RON.
    pub settings: String,
}

/// One run of the experiment.
#[derive(Clone)]
pub(super) struct Task {
    /// Its index in [`Plan::variants`].
    pub variant: usize,
    pub seed: u64,
    pub run: PathBuf,
}

impl Variant {
    pub fn layer(&self) -> Result<Layer> {
        Ok(Layer::from_ron(&format!("the settings of {}", self.label), &self.settings)?)
    }

    pub fn config<G: Game>(&self, game: &Registration<G>, device: Device) -> Result<Config<G::Setup>> {
        Ok(Config::resolve(game, &[self.layer()?], device)?)
    }
}

impl Plan {
    /// The plan in a folder, unless there is nothing there yet. A folder that holds anything else is refused.
    pub(super) fn find(folder: &Path) -> Result<Option<Self>> {
        let path = folder.join(FILE_NAME);
        if !path.exists() {
            check_empty(folder)?;
            return Ok(None);
        }
        let read = || -> Result<Self> { Ok(serde_json::from_str(&read_text(&path, MAX_FILE_BYTES)?)?) };
        let plan = read().with_context(|| format!("cannot read {}", path.display()))?;
        if plan.format != FORMAT {
            return Err(UsageError::of(format!(
                "{} has format {}, which needs a newer Tabula",
                path.display(),
                plan.format
            )));
        }
        Ok(Some(Self { folder: folder.to_owned(), ..plan }))
    }

    pub(super) fn store(&self) -> Result<()> {
        std::fs::create_dir_all(&self.folder).with_context(|| format!("cannot make {}", self.folder.display()))?;
        let is_plan = |head: &[u8]| game_rules::text::decode(head).contains("\"tabula_experiment\"");
        let file = OutputFile::new(&self.folder.join(FILE_NAME), FileKind::new("an experiment's plan", is_plan))?;
        file.replace(&serde_json::to_vec_pretty(self)?)
    }

    pub(super) fn check_size(&self) -> Result<()> {
        let (variants, seeds, stages) = (self.variants.len(), self.seeds, self.stages);
        let models = variants as f64 * seeds as f64 * f64::from(stages);
        if (1.0..=MAX_MODELS as f64).contains(&models) {
            return Ok(());
        }
        Err(UsageError::of(format!(
            "{variants} combinations with {seeds} seeds and {stages} models each (store.models_per_budget) make \
             {models} models, and an experiment rates 1 to {MAX_MODELS}"
        )))
    }

    pub(super) fn device(&self) -> Device {
        self.gpu.map_or(Device::Cpu, Device::Cuda)
    }

    /// All runs, seed by seed. So whatever else the machine does falls on all variants alike, and more seeds only add
    /// to the list.
    pub(super) fn tasks(&self) -> Vec<Task> {
        let mut tasks = Vec::new();
        for seed in (0..self.seeds).map(|number| self.first_seed.wrapping_add(number)) {
            for variant in 0..self.variants.len() {
                let run = self.folder.join("runs").join(format!("{}-seed-{seed}", variant + 1));
                tasks.push(Task { variant, seed, run });
            }
        }
        tasks
    }

    /// What any of its runs needs libtorch for, if anything.
    pub fn torch_need<G: Game>(&self, game: &Registration<G>) -> Result<Option<TorchNeed>> {
        let mut need = None;
        for variant in &self.variants {
            need = need.or(variant.config(game, self.device())?.torch_need_to_train(self.device()));
        }
        Ok(need)
    }
}

fn check_empty(folder: &Path) -> Result<()> {
    let refusal = |cause: String| UsageError::of(format!("--out {}: {cause}", folder.display()));
    if pipeline::runs::as_url(folder).is_some() {
        return Err(refusal("an experiment needs a folder".to_owned()));
    }
    if !folder.exists() {
        return Ok(());
    }
    for entry in folder.read_dir().map_err(|error| refusal(error.to_string()))? {
        let name = entry?.file_name().to_string_lossy().into_owned();
        if !name.starts_with('.') {
            return Err(refusal(format!("it is not an experiment, and is not empty: it holds `{name}`")));
        }
    }
    Ok(())
}
