use evaluator::EvaluatorError;
use game_rules::RulesError;
use mcts::InvalidSetting;

use crate::UnknownName;

/// Why a game cannot give what was asked of it.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum GameError {
    /// No game, encoder or bot has this name.
    #[error(transparent)]
    Unknown(#[from] UnknownName),
    /// A bot's depth or number of simulations is missing or out of its range. The message says what is allowed.
    #[error("{0}")]
    Bot(String),
    /// A setting of the search is out of its range.
    #[error(transparent)]
    Setting(#[from] InvalidSetting),
    /// The game's preset cannot be read.
    #[error("the preset {game}: {cause}")]
    Preset {
        /// The game.
        game: &'static str,
        /// What is wrong with its preset.
        cause: String,
    },
    /// The game was registered without a model.
    #[error("{0} has no built-in model; name a model file or a run")]
    NoBuiltInModel(&'static str),
    /// The game was registered without a format for files of whole games.
    #[error("{0} has no format for files of games, such as PGN")]
    NoGameFormat(&'static str),
    /// A model cannot be read, or is damaged.
    #[error("{model}: {cause}")]
    Unreadable {
        /// The model's name.
        model: String,
        /// What went wrong.
        cause: String,
    },
    /// A model is of another game.
    #[error("{model} plays {plays}, not {wanted}")]
    WrongGame {
        /// The model's name.
        model: String,
        /// The model's game.
        plays: String,
        /// The game that it was asked to play.
        wanted: &'static str,
    },
    /// A model reads an encoder that is not registered.
    #[error("{model} needs version {version} of the encoder `{encoder}`, which this Tabula lacks")]
    MissingEncoder {
        /// The model's name.
        model: String,
        /// The encoder's name.
        encoder: String,
        /// The encoder's version.
        version: u32,
    },
    /// A position is not written in the game's notation, or cannot occur.
    #[error(transparent)]
    Position(#[from] RulesError),
    /// A position has no move to choose, because the game has ended.
    #[error("the game is over")]
    GameOver,
    /// A position has no move to choose, because dice are rolled or cards are dealt next.
    #[error("no seat is to move: a chance event comes first")]
    ChanceEvent,
    /// The network failed.
    #[error(transparent)]
    Evaluator(#[from] EvaluatorError),
}

impl GameError {
    /// Whether the request was wrong. Otherwise it was sound, and a file or a device failed.
    pub fn is_usage(&self) -> bool {
        !matches!(self, Self::Unreadable { .. } | Self::MissingEncoder { .. } | Self::Evaluator(_))
    }
}
