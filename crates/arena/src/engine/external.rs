//! Another engine as a player.

use std::collections::HashMap;
use std::sync::{Mutex, MutexGuard, PoisonError};

use game_rules::text::excerpt;
use game_rules::{Game, Notation, Transcript};

use super::config::EngineConfig;
use super::dialogue::{Dialogue, Request};
use super::process::Process;
use crate::{Clock, Program, TimeControl};

/// Why an engine cannot play at all.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{0}")]
pub struct EngineError(String);

/// Begins to talk to a process that has been started.
pub(crate) type Connect<G> = fn(Process) -> Box<dyn Dialogue<G>>;

/// An external engine. It runs a process for each thread that needs one, and replaces a process that fails.
pub struct ExternalEngine<G: Game> {
    config: EngineConfig,
    connect: Connect<G>,
    name: String,
    /// The instances that are not thinking, by the index of the thread that used each last. A game stays on one thread,
    /// and so keeps its instance.
    idle: Mutex<HashMap<usize, Instance<G>>>,
}

impl<G: Notation> ExternalEngine<G> {
    /// Starts the engine, and checks that it has the configured options and takes their values.
    pub(crate) fn start(config: EngineConfig, connect: Connect<G>) -> Result<Self, EngineError> {
        let instance = Instance::launch(&config, connect).map_err(EngineError)?;
        let name = instance.name.clone();
        Ok(Self { config, connect, name, idle: Mutex::new(HashMap::from([(0, instance)])) })
    }

    /// What the engine calls itself.
    pub fn name(&self) -> &str {
        &self.name
    }

    fn idle(&self) -> MutexGuard<'_, HashMap<usize, Instance<G>>> {
        self.idle.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Calls `work` with this thread's instance, once that is ready to move in `game`.
    fn with_instance<T>(
        &self,
        game: &Transcript<G>,
        work: impl FnOnce(&mut Instance<G>) -> Result<T, String>,
    ) -> Result<T, String> {
        let thread = rayon::current_thread_index().unwrap_or(0);
        let idle_instance = self.idle().remove(&thread);
        let mut instance = match idle_instance {
            Some(instance) => instance,
            None => Instance::launch(&self.config, self.connect)?,
        };

        // An instance that fails is not put back. Dropping it ends its process.
        let outcome = instance.turn_to(game, &self.config).and_then(|()| work(&mut instance));
        let result = outcome.map_err(|cause| format!("{} {cause}", self.name))?;
        self.idle().insert(thread, instance);
        Ok(result)
    }
}

impl<G: Notation> Program<G> for ExternalEngine<G> {
    fn time_control(&self) -> Option<TimeControl> {
        self.config.clock
    }

    fn prepare(&self, game: &Transcript<G>) -> Result<(), String> {
        self.with_instance(game, |_| Ok(()))
    }

    fn choose(&self, game: &Transcript<G>, clocks: Option<[Clock; 2]>) -> Result<Option<G::Move>, String> {
        self.with_instance(game, |instance| instance.choose(game, clocks, &self.config))
    }
}

/// One running process of an engine.
struct Instance<G: Game> {
    dialogue: Box<dyn Dialogue<G>>,
    name: String,
    /// The game that it is playing, up to and including its own last move.
    game: Option<Transcript<G>>,
    /// How many of that game's moves it has been told or has made.
    known_plies: usize,
}

impl<G: Notation> Instance<G> {
    /// Starts a process, sets its options, and waits until it is ready to play.
    fn launch(config: &EngineConfig, connect: Connect<G>) -> Result<Self, String> {
        let path = config.path.display();
        let process =
            Process::start(&config.path, &config.arguments).map_err(|error| format!("cannot run {path}: {error}"))?;
        let mut dialogue = connect(process);
        let given_name = dialogue.greet().map_err(|cause| format!("{path} {cause}"))?;
        let name = given_name.unwrap_or_else(|| path.to_string());
        dialogue.configure(config).map_err(|cause| format!("{name} {cause}"))?;
        Ok(Self { dialogue, name, game: None, known_plies: 0 })
    }

    /// Tells it of a new game, unless `game` is its own with at most the opponent's reply added.
    fn turn_to(&mut self, game: &Transcript<G>, config: &EngineConfig) -> Result<(), String> {
        let goes_on = self.game.as_ref().is_some_and(|own| {
            let new_moves = game.moves.strip_prefix(&own.moves[..]);
            own.start == game.start && new_moves.is_some_and(|new_moves| new_moves.len() <= 1)
        });
        if !goes_on {
            self.dialogue.new_game(&game.start, config)?;
            self.game = Some(game.clone());
            self.known_plies = 0;
        }
        Ok(())
    }

    fn choose(
        &mut self,
        game: &Transcript<G>,
        clocks: Option<[Clock; 2]>,
        config: &EngineConfig,
    ) -> Result<Option<G::Move>, String> {
        self.game = None;
        let request = Request { game, known_plies: self.known_plies, clocks, config };
        let Some(answer) = self.dialogue.ask_for_move(&request)? else { return Ok(None) };
        let Ok(chosen) = game.end().parse_move(&answer) else {
            return Err(format!("played `{}`, which is not legal {}", excerpt(&answer), self.dialogue.place_in(game)));
        };

        let mut played = game.clone();
        played.moves.push(chosen);
        self.known_plies = played.moves.len();
        self.game = Some(played);
        Ok(Some(chosen))
    }
}
