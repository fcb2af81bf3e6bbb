//! What is said to an engine, in whichever protocol.

use std::time::Duration;

use game_rules::{Game, Notation, Transcript};

use super::config::EngineConfig;
use crate::Clock;

/// How long an engine has to answer its greeting, or to get ready.
pub(crate) const READY_TIMEOUT: Duration = Duration::from_secs(20);
/// How long an engine may overrun its time before it is taken to hang.
const TIME_GRACE: Duration = Duration::from_secs(5);
/// How long an engine has for a move if no time limits it.
const DEFAULT_MOVE_TIMEOUT: Duration = Duration::from_secs(60);

/// An error says what the engine did, in words that follow its name.
pub(crate) trait Dialogue<G: Game>: Send {
    /// Opens the protocol. Returns the name that the engine gives, if it gives one.
    fn greet(&mut self) -> Result<Option<String>, String>;

    /// Sets the engine's options, and waits until it is ready.
    fn configure(&mut self, config: &EngineConfig) -> Result<(), String>;

    /// Announces a game, and waits until the engine is ready for it.
    fn new_game(&mut self, start: &G, config: &EngineConfig) -> Result<(), String>;

    /// The move as the engine writes it, or `None` if it resigns.
    fn ask_for_move(&mut self, request: &Request<G>) -> Result<Option<String>, String>;

    /// Where a game stands, in words such as `at move 12`.
    fn place_in(&self, game: &Transcript<G>) -> String;
}

/// A request for the move that follows those of `game`.
pub(crate) struct Request<'a, G: Game> {
    pub game: &'a Transcript<G>,
    /// How many of the game's moves the engine has been told or has made.
    pub known_plies: usize,
    /// The engine's clock and its opponent's, if it plays on one.
    pub clocks: Option<[Clock; 2]>,
    pub config: &'a EngineConfig,
}

impl<G: Notation> Request<'_, G> {
    /// The game's moves as its protocols write them.
    pub fn move_texts(&self) -> Vec<String> {
        let mut state = self.game.start.clone();
        let mut texts = Vec::new();
        for &chosen in &self.game.moves {
            texts.push(state.move_text(chosen));
            state.play(chosen);
        }
        texts
    }

    /// The time after which the engine is taken to hang.
    pub fn timeout(&self) -> Duration {
        let milliseconds = |count: u32| Duration::from_millis(count.into());
        let allowed = self.clocks.map(|[own, _]| own.left).or(self.config.movetime.map(milliseconds));
        let default = allowed.map_or(DEFAULT_MOVE_TIMEOUT, |time| time + TIME_GRACE);
        self.config.timeout.map_or(default, milliseconds)
    }
}
