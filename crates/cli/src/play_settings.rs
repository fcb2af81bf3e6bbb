//! The settings that models play and analyse under.
//!
//! From the weakest to the strongest, they come from the game's preset, a run's stored configuration, the command's own
//! defaults and the user's flags. A flag that would have no effect is refused, so that no one measures the wrong thing.

use std::time::{SystemTime, UNIX_EPOCH};

use anyhow::Result;
use arena::{Match, MctsPlayer, Pace};
use game_rules::Game;
use games::Registration;
use mcts::{Method, SearchConfig};
use network::Device;
use pipeline::{Change, Config, Layer, LoadedModel};
use replay::RunStore;

use crate::arguments::Settings;
use crate::device::choose_device;
use crate::error::UsageError;
use crate::output::{log, warn};

// The settings that only some commands read. Each command lists those that it reads.
pub(crate) const RULES: &str = "rules.";
pub(crate) const OPENINGS: &str = "strength.opening_plies";
pub(crate) const OPPONENTS: &str = "strength.opponents";
pub(crate) const TREE_REUSE: &str = "play.reuse_tree";

/// What a command lays over the preset and the run.
#[derive(Clone, Default)]
pub(crate) struct Overrides {
    /// The command's own defaults, which take the place of the preset's and a run's.
    pub defaults: Vec<Layer>,
    /// The user's flags.
    pub changes: Vec<Layer>,
    /// Each model's simulations over all worlds, in place of `play.simulations`.
    pub simulations: Option<u32>,
    /// Each model's time, in place of any simulations.
    pub pace: Option<Pace>,
}

impl Overrides {
    pub fn new(settings: &Settings, simulations: Option<u32>) -> Result<Self> {
        let changes = [settings.changes()?, settings.machine()].concat();
        Ok(Self { defaults: Vec::new(), changes, simulations, pace: None })
    }

    /// Adds the settings of the flags for rules. They come first, so that `--set` can change a named set.
    pub fn add_rules(&mut self, rules: Vec<Layer>) {
        self.changes.splice(..0, rules);
    }

    /// Whether the user gave this setting.
    pub fn sets(&self, path: &str) -> bool {
        self.changes.iter().any(|layer| layer.sets(path))
    }
}

pub(crate) struct PlaySettings<'a, G: Game> {
    game: &'a Registration<G>,
    pub config: Config<G::Setup>,
    pub device: Device,
    pub overrides: Overrides,
    /// The configuration before the user's flags.
    before_flags: Config<G::Setup>,
}

impl<'a, G: Game> PlaySettings<'a, G> {
    /// `run` is the one whose settings hold, if the command names any.
    pub fn new(game: &'a Registration<G>, run: Option<&RunStore>, overrides: Overrides) -> Result<Self> {
        let device = choose_device(&overrides.changes)?;
        let base = match run {
            Some(run) => Config::for_play(game, run, device)?,
            None => Config::resolve(game, &[], device)?,
        };
        Self::with_overrides(base, game, device, overrides)
    }

    fn with_overrides(
        base: Config<G::Setup>,
        game: &'a Registration<G>,
        device: Device,
        overrides: Overrides,
    ) -> Result<Self> {
        let before_flags = base.with_layers(game, &overrides.defaults, device)?;
        let config = before_flags.clone().with_layers(game, &overrides.changes, device)?;
        Ok(Self { game, config, device, overrides, before_flags })
    }

    /// The settings of a command that has one model.
    pub fn of_model(game: &'a Registration<G>, model: &LoadedModel, overrides: Overrides) -> Result<Self> {
        Self::new(game, model.run_of(game)?, overrides)
    }

    /// A player for games under these settings' rules. It warns if the model was trained on others.
    pub fn player(&self, model: LoadedModel) -> Result<MctsPlayer<G>> {
        if let Some(warning) = model.rules.warning_for_setup::<G>(&self.config.rules) {
            warn(warning);
        }
        self.player_for_positions(model)
    }

    /// A player for positions that bring their own rules.
    pub fn player_for_positions(&self, model: LoadedModel) -> Result<MctsPlayer<G>> {
        let encoder = model.encoder(self.game)?;
        let mut config = self.config.clone();
        if self.overrides.pace.is_some() && !self.overrides.sets("evaluation.batch_size") {
            // A search with a time has the batch to itself, and is quickest if all its leaves fit.
            config.evaluation.batch_size = config.evaluation.batch_size.max(config.play.leaves as usize);
        }
        let engine = config.play_engine(model.model, self.device)?;
        let player = MctsPlayer::new(encoder, engine, self.search());
        let Some(pace) = self.overrides.pace else { return Ok(player) };
        self.check_search_can_be_timed()?;
        Ok(player.with_pace(pace))
    }

    pub fn check_search_can_be_timed(&self) -> Result<()> {
        if G::HIDDEN {
            return Err(UsageError::of("movetime and clock are for games that hide nothing; give simulations instead"));
        }
        if self.overrides.sets("play.method") && self.config.play.method != Method::Graph {
            return Err(UsageError::of(
                "play.method must be graph here, as no other search can be stopped at any time",
            ));
        }
        Ok(())
    }

    /// A match of at least `games`, in which the player has every seat equally often.
    pub fn balanced_match(&self, games: u64) -> Match<G> {
        self.config.balanced_match(games, self.device)
    }

    /// For games against people, which should differ from one start to the next unless a seed is given.
    pub fn seed_or_clock(&self) -> u64 {
        if self.overrides.sets("seed") {
            return self.config.seed;
        }
        // Six digits are few enough to type again.
        let now = SystemTime::now().duration_since(UNIX_EPOCH).unwrap_or_default();
        now.as_millis() as u64 % 1_000_000
    }

    /// How a model searches under these settings.
    pub fn search(&self) -> SearchConfig {
        let mut search = self.config.play.clone();
        search.total_simulations = self.overrides.simulations;
        if self.overrides.pace.is_some() {
            search.method = Method::Graph;
            search.total_simulations = Some(mcts::MAX_SIMULATIONS);
        }
        search
    }

    /// The settings for one player. A run's model searches as that run does, and a model file as `self` says.
    /// `options` are the player's own, and are refused if its search would not read them.
    pub fn for_player(&self, model: &LoadedModel, mut options: Overrides) -> Result<Self> {
        let Self { game, device, .. } = *self;
        let mut base = self.before_flags.clone();
        if let Some(run) = model.run_of(game)? {
            let stored = Config::for_play(game, run, device)?;
            base.play = stored.play;
            base.evaluation = stored.evaluation;
        }
        let shared = Self::with_overrides(base, game, device, self.overrides.clone())?.config;

        options.simulations = options.simulations.or(self.overrides.simulations);
        let own = Self::with_overrides(shared, game, device, options)?;
        own.refuse_unused(&[TREE_REUSE], &[&own.search()])?;
        Ok(own)
    }

    /// Refuses any setting of the user's that would have no effect, and logs those that come from a run.
    ///
    /// `reads` lists which of [`RULES`], [`OPENINGS`], [`OPPONENTS`] and [`TREE_REUSE`] the command reads, and
    /// `searches` are those of its models.
    pub fn check_overrides(&self, reads: &[&str], searches: &[&SearchConfig]) -> Result<()> {
        self.refuse_unused(reads, searches)?;
        self.log_settings_from_run(reads, searches)
    }

    /// Names the settings in which the run differs from the preset, where they affect play.
    fn log_settings_from_run(&self, reads: &[&str], searches: &[&SearchConfig]) -> Result<()> {
        let preset = Config::resolve(self.game, &[], self.device)?;
        let preset = preset.with_layers(self.game, &self.overrides.defaults, self.device)?;
        let mut from_run = Vec::new();
        for Change { path, new, .. } in preset.changes(&self.before_flags) {
            let affects_play = !path.starts_with("evaluation.") && self.why_unused(&path, reads, searches).is_none();
            if affects_play && !self.overrides.sets(&path) {
                from_run.push(format!("{path} = {new}"));
            }
        }
        if !from_run.is_empty() {
            log(format!("The run's own settings hold: {}.", from_run.join(", ")));
        }
        Ok(())
    }

    /// For a command that searches one position at a time.
    pub fn refuse_threads(&self) -> Result<()> {
        if self.config.threads > 1 {
            return Err(UsageError::of("threads would have no effect here: a position is searched on one thread"));
        }
        Ok(())
    }

    fn refuse_unused(&self, reads: &[&str], searches: &[&SearchConfig]) -> Result<()> {
        for Change { path, .. } in self.before_flags.changes(&self.config) {
            if let Some(reason) = self.why_unused(&path, reads, searches) {
                return Err(UsageError::of(format!("{path} would have no effect here: {reason}")));
            }
        }
        Ok(())
    }

    /// Why the setting at `path` would have no effect, or `None` if it has one.
    fn why_unused(&self, path: &str, reads: &[&str], searches: &[&SearchConfig]) -> Option<&'static str> {
        let is_listed = reads.iter().any(|listed| path.starts_with(listed));
        let (section, name) = path.split_once('.').unwrap_or((path, ""));
        match section {
            "seed" | "threads" => None,
            "device" if self.device == Device::Cpu || !searches.is_empty() => None,
            "device" | "play" | "evaluation" if searches.is_empty() => Some("no model plays"),
            "evaluation" if name == "cache" => Some("outside self-play it is evaluation.play_cache"),
            "evaluation" => None,
            "play" if path == TREE_REUSE && !is_listed => Some("each position is searched afresh"),
            "play" => {
                // It is read if any one model's search reads it.
                let reasons: Option<Vec<_>> = searches.iter().map(|search| search.why_unused::<G>(name)).collect();
                reasons?.pop()
            }
            _ if self.game.setup_rules().training_only.contains(&path) => Some("it is a setting of training"),
            _ if is_listed => None,
            _ if section == "rules" || path == OPENINGS => Some("no game is played from its start"),
            _ if path == OPPONENTS => Some("it names only a tournament's default anchor"),
            _ => Some("it is a setting of training"),
        }
    }
}
