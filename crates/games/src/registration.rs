//! All that Tabula needs to know of a game besides its rules.

use std::sync::Arc;

use arena::{AlphaBeta, Bot, Heuristic, RandomBot, RolloutMcts, Solved};
use encoding::{Encoder, Spec};
use game_rules::{Game, Notation, RulesError};

use crate::view::PlainView;
use crate::{GameError, GameFormat, SetupRules, UnknownName, View};

/// The greatest depth of the bot `alpha-beta`.
const MAX_DEPTH: u32 = 64;

/// Reads one line of a file of solved positions.
pub type ReadSolved<G> = fn(&str) -> Result<Solved<G>, RulesError>;

/// A game with its encoders, presets and bots. Only an encoder and a preset are required.
pub struct Registration<G: Game> {
    encoders: Vec<Arc<dyn Encoder<G>>>,
    presets: Vec<(&'static str, &'static str)>,
    bots: Vec<(&'static str, Arc<dyn Bot<G>>)>,
    heuristic: Heuristic<G>,
    solved: Option<ReadSolved<G>>,
    format: Option<GameFormat<G>>,
    model: Option<&'static [u8]>,
    setup: SetupRules<G::Setup>,
    view: Option<Box<dyn View<G>>>,
}

/// Building a registration.
impl<G: Game> Registration<G> {
    /// A game with its encoder and its preset, which is RON with the settings that differ from the defaults.
    pub fn new(encoder: impl Encoder<G> + 'static, preset: &'static str) -> Self {
        Self {
            encoders: vec![Arc::new(encoder)],
            presets: vec![(G::NAME, preset)],
            bots: vec![("random", Arc::new(RandomBot))],
            heuristic: |_, _| 0.0,
            solved: None,
            format: None,
            model: None,
            setup: SetupRules::default(),
            view: None,
        }
    }

    /// Adds an encoder that a configuration can name.
    pub fn encoder(mut self, encoder: impl Encoder<G> + 'static) -> Self {
        self.encoders.push(Arc::new(encoder));
        self
    }

    /// Adds a preset, as the settings that differ from the game's own preset.
    pub fn preset(mut self, name: &'static str, changes: &'static str) -> Self {
        self.presets.push((name, changes));
        self
    }

    /// Adds a player for matches and strength checks.
    pub fn bot(mut self, name: &'static str, bot: impl Bot<G> + 'static) -> Self {
        self.bots.push((name, Arc::new(bot)));
        self
    }

    /// Gives the bots `greedy` and `alpha-beta` a heuristic. Without one they see only the ends of games.
    pub fn heuristic(self, heuristic: Heuristic<G>) -> Self {
        Self { heuristic, ..self }
    }

    /// Gives `grade` a reader for one line of a file of solved positions.
    pub fn solved(self, read: ReadSolved<G>) -> Self {
        Self { solved: Some(read), ..self }
    }

    /// Gives `import`, `pgn`, `--pgn` and `--book` a format for files of whole games.
    pub fn format(self, format: GameFormat<G>) -> Self {
        Self { format: Some(format), ..self }
    }

    /// Builds in the bytes of a model file. The game's name then stands for that model.
    pub fn model(self, bytes: &'static [u8]) -> Self {
        self.model_if_any(Some(bytes))
    }

    pub(crate) fn model_if_any(self, model: Option<&'static [u8]>) -> Self {
        Self { model, ..self }
    }

    /// Says what is special about the game's own settings.
    pub fn setup(self, setup: SetupRules<G::Setup>) -> Self {
        Self { setup, ..self }
    }

    /// Sets how `play`, `analyze` and `report` show the game to people.
    pub fn view(self, view: impl View<G> + 'static) -> Self
    where
        G: Notation,
    {
        Self { view: Some(Box::new(view)), ..self }
    }
}

/// Reading a registration.
impl<G: Game> Registration<G> {
    /// The encoders. The first is the default.
    pub fn encoders(&self) -> &[Arc<dyn Encoder<G>>] {
        &self.encoders
    }

    /// The encoder with this name, in any case.
    pub fn find_encoder(&self, name: &str) -> Result<Arc<dyn Encoder<G>>, GameError> {
        let found = self.encoders.iter().find(|encoder| encoder.spec().name.eq_ignore_ascii_case(name));
        let names = self.encoders.iter().map(|encoder| encoder.spec().name);
        found.cloned().ok_or_else(|| UnknownName::new("encoder", name, names).into())
    }

    /// The encoder that a model with this `spec` reads. Errors call the model `model_name`.
    pub fn encoder_of_model(&self, spec: &Spec, model_name: &str) -> Result<Arc<dyn Encoder<G>>, GameError> {
        let model = model_name.to_owned();
        if spec.game != G::NAME {
            return Err(GameError::WrongGame { model, plays: spec.game.clone(), wanted: G::NAME });
        }
        match self.encoders.iter().find(|encoder| encoder.spec() == *spec) {
            Some(encoder) => Ok(encoder.clone()),
            None => Err(GameError::MissingEncoder { model, encoder: spec.name.clone(), version: spec.version }),
        }
    }

    /// Each preset's name and RON. The first has the game's name, and the others are changes to it.
    pub fn presets(&self) -> &[(&'static str, &'static str)] {
        &self.presets
    }

    /// The presets' names.
    pub fn preset_names(&self) -> Vec<&'static str> {
        self.presets.iter().map(|(name, _)| *name).collect()
    }

    /// The bot with this name: one that was added, or `random`, `greedy`, `alpha-beta:DEPTH` or `mcts:SIMULATIONS`.
    pub fn find_bot(&self, name: &str) -> Result<Arc<dyn Bot<G>>, GameError> {
        if let Some((_, bot)) = self.bots.iter().find(|(known, _)| known.eq_ignore_ascii_case(name)) {
            return Ok(bot.clone());
        }
        let lower_case = name.to_ascii_lowercase();
        let (kind, argument) = lower_case.split_once(':').unwrap_or((&lower_case, ""));
        let number_up_to = |most: u32, meaning: &str| match argument.trim().parse() {
            Ok(number) if (1..=most).contains(&number) => Ok(number),
            _ => Err(GameError::Bot(format!("`{name}` needs {meaning} from 1 to {most}, as in {kind}:4"))),
        };
        match kind {
            _ if lower_case == "greedy" => Ok(Arc::new(AlphaBeta::new(1, self.heuristic))),
            "alpha-beta" => Ok(Arc::new(AlphaBeta::new(number_up_to(MAX_DEPTH, "a depth")?, self.heuristic))),
            "mcts" => Ok(Arc::new(RolloutMcts::new(number_up_to(mcts::MAX_SIMULATIONS, "a number of simulations")?))),
            _ => {
                let added = self.bots.iter().map(|(known, _)| *known);
                let choices = added.chain(["greedy", "alpha-beta:DEPTH", "mcts:SIMULATIONS"]);
                Err(UnknownName::new(&format!("{} bot", G::NAME), name, choices).into())
            }
        }
    }

    /// The reader of solved positions, if the game has one.
    pub fn solved_reader(&self) -> Option<ReadSolved<G>> {
        self.solved
    }

    /// The format of files of whole games.
    pub fn game_format(&self) -> Result<&GameFormat<G>, GameError> {
        self.format.as_ref().ok_or(GameError::NoGameFormat(G::NAME))
    }

    /// The bytes of the built-in model.
    pub fn built_in_model(&self) -> Result<&'static [u8], GameError> {
        self.model.ok_or(GameError::NoBuiltInModel(G::NAME))
    }

    /// What is special about the game's own settings.
    pub fn setup_rules(&self) -> &SetupRules<G::Setup> {
        &self.setup
    }

    /// The game's view, or a plain one if it has none.
    pub fn game_view(&self) -> &dyn View<G> {
        self.view.as_deref().unwrap_or(&PlainView)
    }
}
