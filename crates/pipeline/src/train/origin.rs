//! The setting `from`: the model or run that a new run starts from. It is only ever read.

use std::path::Path;
use std::sync::Arc;

use game_rules::Game;
use games::Registration;
use network::{Architecture, ModelFile, Network};
use replay::{RunStore, Shard, ShardId, ShardWriter};

use crate::cancel::CancelToken;
use crate::config::{Config, Layer};
use crate::error::{PipelineError, Result};
use crate::event::Event;
use crate::event_channel::EventSender;
use crate::models::LoadedModel;
use crate::runs::read_games;

/// The model that `from` names.
pub(super) struct Origin {
    name: String,
    loaded: LoadedModel,
    file: Arc<ModelFile>,
}

/// What a new run takes over from its origin.
pub(super) enum Inheritance {
    Weights(Arc<ModelFile>),
    /// The old run, and its shards from the oldest on.
    Games(RunStore, Vec<ShardId>),
}

impl Origin {
    /// Reads the model that a configuration's `from` names.
    pub fn find<G: Game>(game: &Registration<G>, from: &str, warn: &dyn Fn(String)) -> Result<Self> {
        let in_setting = |error| PipelineError::usage(format!("from: {error}"));
        let loaded = LoadedModel::of_game(game, Path::new(from), warn).map_err(in_setting)?;
        loaded.encoder(game).map_err(in_setting)?;
        let file = Arc::new(ModelFile::from_bytes(&loaded.model.bytes)?);
        Ok(Self { name: from.to_owned(), loaded, file })
    }

    /// The changes that make room for the origin's weights in a network of the same body, which the user has left to
    /// the preset. Without them a short budget would choose a smaller network than the one that it starts from.
    pub fn make_room<G: Game>(&self, game: &Registration<G>, config: &Config<G::Setup>) -> Vec<Layer> {
        let old = self.file.network.architecture();
        let shows_rules = self.loaded.encoder(game).is_ok_and(|encoder| config.check_rules_with(&*encoder).is_ok());
        if old.body != config.network.body || !shows_rules {
            return Vec::new();
        }
        let mut network = old;
        network.blocks = old.blocks.max(config.network.blocks);
        let mut wider = network;
        wider.width = config.network.width;
        if wider.can_grow_from(old) {
            network = wider;
        }
        vec![Layer::of("network", network), Layer::of("encoder", &self.loaded.spec.name)]
    }

    /// What a new run at `address` takes over, and the remark that says so.
    pub fn pass_on<G: Game>(
        self,
        game: &Registration<G>,
        config: &Config<G::Setup>,
        address: &Path,
    ) -> Result<(Inheritance, Event)> {
        let name = &self.name;
        let old_run = self.loaded.run_of(game)?;
        if old_run.is_some() && is_within(address, Path::new(name)) {
            return Err(PipelineError::usage(format!(
                "from: the new run would lie in {name}; name another with --run"
            )));
        }

        let old = &self.file.network;
        let new = Network::new(game.find_encoder(&config.encoder)?.spec(), config.network)?;
        if new.spec() == old.spec() && config.network.can_grow_from(old.architecture()) {
            let remark = growth_remark(name, old.architecture(), config.network);
            return Ok((Inheritance::Weights(self.file), remark));
        }

        let mismatch = format!("{} cannot hold the weights of {name}, which is {}", describe(&new), describe(old));
        let shards = old_run.map(RunStore::all_shards).transpose()?.unwrap_or_default();
        match old_run {
            Some(run) if !shards.is_empty() => {
                let remark = Event::Notice(format!("The network {mismatch}. It first learns from that run's games."));
                Ok((Inheritance::Games(run.clone(), shards), remark))
            }
            _ => Err(PipelineError::usage(format!(
                "from: {mismatch}, and that has no stored games to learn from; name a run that has some, or add \
                 --set network={} --set encoder={}",
                old.architecture(),
                old.spec().name
            ))),
        }
    }
}

impl Inheritance {
    /// The model to take the first weights from, if there is one.
    pub fn model(&self) -> Option<Arc<ModelFile>> {
        if let Self::Weights(file) = self { Some(file.clone()) } else { None }
    }

    /// Imports the old run's games, if those are what is inherited, until it is cancelled. Games that an earlier call
    /// has imported are left out.
    pub fn import_games<G: Game>(&self, store: &RunStore, cancel: &CancelToken, events: &EventSender) -> Result<()> {
        let Self::Games(old_run, shards) = self else { return Ok(()) };
        let mut imported = store.imported_games::<G>()?;
        let mut writer = ShardWriter::join_as_import(store.clone())?;
        for &id in shards.iter().take_while(|_| !cancel.is_cancelled()) {
            let mut games = Vec::new();
            for game in read_games::<G, _>(old_run, id, &events.warner(), |(_, game)| Ok(game))? {
                let was_imported = imported.take(&game)?;
                if !was_imported {
                    games.push(game);
                }
            }
            writer.write(&Shard::new(games))?;
        }
        Ok(writer.leave::<G>()?)
    }
}

fn growth_remark(name: &str, old: Architecture, new: Architecture) -> Event {
    let growth = if old == new { String::new() } else { format!(", grown from {old} to {new}") };
    Event::Notice(format!("Starting from the weights of {name}{growth}."))
}

fn describe(network: &Network) -> String {
    format!("{} on the encoder `{}`", network.architecture(), network.spec().name)
}

/// Whether `path`, which need not exist, is `folder` or lies in it.
fn is_within(path: &Path, folder: &Path) -> bool {
    let Ok(folder) = folder.canonicalize() else { return path.starts_with(folder) };
    let whole = std::path::absolute(path).unwrap_or_default();
    let existing_part = whole.ancestors().find_map(|ancestor| ancestor.canonicalize().ok());
    existing_part.is_some_and(|part| part.starts_with(folder))
}
