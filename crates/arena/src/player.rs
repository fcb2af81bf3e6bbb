//! The kinds of player that a match can have.

use std::sync::Arc;
use std::time::{Duration, Instant};

use encoding::Encoder;
use evaluator::{Engine, EvaluatorError};
use game_rules::rand::RngExt;
use game_rules::{Game, Random, Transcript};
use mcts::{Method, Search, SearchConfig};

use crate::{Clock, MoveTime, TimeControl};

/// A thread's searches may have this many simulations in all, which bounds the memory of their trees.
const MAX_SIMULATIONS_IN_FLIGHT: usize = 1_000_000;
/// A rollout search has many leaves out at once. For filling a batch, it counts as one leaf for this many worlds.
const ROLLOUT_WORLDS_PER_LEAF: u32 = 8;
/// A graph takes a mebibyte for this many simulations, at the most.
const SIMULATIONS_PER_MEBIBYTE: u32 = 1000;
/// What a model on a clock allows for the time of each move that goes by outside its search.
const MOVE_OVERHEAD: Duration = Duration::from_millis(2);

/// A player that needs no network.
pub trait Bot<G: Game>: Send + Sync {
    /// Chooses one of the legal `moves`. If the game hides anything, `state` is a sampled world, so no bot can peek.
    fn choose(&self, state: &G, moves: &[G::Move], random: &mut Random) -> G::Move;
}

/// A player outside this process, for a game that hides nothing. It can fail, and then forfeits the game.
pub trait Program<G: Game>: Send + Sync {
    /// Chooses a legal move to follow those of `game`, or resigns with `None`, or says what went wrong. Calls for
    /// different games come in any order. If it plays on a clock, `clocks` are its own and its opponent's.
    fn choose(&self, game: &Transcript<G>, clocks: Option<[Clock; 2]>) -> Result<Option<G::Move>, String>;

    /// Its time for a game, if it plays on a clock.
    fn time_control(&self) -> Option<TimeControl> {
        None
    }

    /// Gets ready to choose in `game`, before its clock starts.
    fn prepare(&self, _game: &Transcript<G>) -> Result<(), String> {
        Ok(())
    }
}

/// Plays any legal move with equal probability.
#[derive(Clone, Copy, Debug, Default)]
pub struct RandomBot;

impl<G: Game> Bot<G> for RandomBot {
    fn choose(&self, _: &G, moves: &[G::Move], random: &mut Random) -> G::Move {
        moves[random.random_range(0..moves.len())]
    }
}

/// A time that limits a model's search, in place of a number of simulations.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Pace {
    /// This time for each move.
    PerMove(Duration),
    /// A clock for the whole game. The player loses if it runs out.
    Clock(TimeControl),
}

/// A model with a search.
#[derive(Clone)]
pub struct MctsPlayer<G: Game> {
    pub(crate) encoder: Arc<dyn Encoder<G>>,
    pub(crate) engine: Arc<Engine>,
    pub(crate) search: SearchConfig,
    pace: Option<Pace>,
}

impl<G: Game> MctsPlayer<G> {
    /// A player that searches with the engine's model. `encoder` must be the one that the model was trained with.
    pub fn new(encoder: Arc<dyn Encoder<G>>, engine: Arc<Engine>, search: SearchConfig) -> Self {
        Self { encoder, engine, search, pace: None }
    }

    /// The same player with a time in place of its simulations, for a game that hides nothing. It searches by
    /// [`Method::Graph`], and each thread has one search at a time.
    pub fn with_pace(self, pace: Pace) -> Self {
        Self { search: open_ended(self.search), pace: Some(pace), ..self }
    }

    /// The same player with other settings for its search.
    pub fn with_search(self, search: SearchConfig) -> Self {
        let search = if self.pace.is_some() { open_ended(search) } else { search };
        Self { search, ..self }
    }

    /// Its time, if that is what limits its search.
    pub fn pace(&self) -> Option<Pace> {
        self.pace
    }

    /// How it searches.
    pub fn search(&self) -> &SearchConfig {
        &self.search
    }

    /// The most simulations for a move, over all worlds.
    pub fn simulations(&self) -> u32 {
        self.search.total_for::<G>()
    }

    /// Refuses a game that its network cannot be shown, such as one on a board of another size.
    pub fn check(&self, state: &G) -> Result<(), EvaluatorError> {
        self.encoder.check(state).map_err(EvaluatorError::Setting)
    }

    /// The number of searches that a thread runs at once. It is enough to fill a batch, if memory allows.
    pub(crate) fn searches_in_flight(&self) -> usize {
        if self.pace.is_some() {
            return 1;
        }
        let simulations = self.simulations() as usize;
        let is_rollout = self.search.method == Method::Rollout && simulations > 0;
        let leaves_per_search = if is_rollout { (self.search.worlds / ROLLOUT_WORLDS_PER_LEAF).max(1) } else { 1 };

        let to_fill_batch = self.engine.config().batch_size / leaves_per_search as usize;
        let memory_limit = MAX_SIMULATIONS_IN_FLIGHT / simulations.max(1);
        to_fill_batch.min(memory_limit).max(1)
    }

    /// A search with no position yet. Many of a fixed size are in flight at once, so each gets only the memory it needs.
    pub(crate) fn new_search(&self) -> Search<G> {
        let mut config = self.search.clone();
        if self.pace.is_none() {
            config.memory = config.memory.min(1 + self.simulations() / SIMULATIONS_PER_MEBIBYTE);
        }
        Search::new(config)
    }

    /// The time of a search that starts now. Without a `clock`, a player that has one is at the start of its game.
    pub(crate) fn start_timer(&self, clock: Option<Clock>) -> Timer {
        let allowed = self.pace.map(|pace| match pace {
            Pace::PerMove(time) => MoveTime::fixed(time),
            Pace::Clock(control) => MoveTime::on_clock(clock.unwrap_or(control.into()), MOVE_OVERHEAD),
        });
        Timer { began: Instant::now(), allowed }
    }
}

/// The time of one search.
#[derive(Clone, Copy)]
pub(crate) struct Timer {
    pub began: Instant,
    /// There is none if simulations limit the search.
    allowed: Option<MoveTime>,
}

impl Timer {
    /// Whether the search is over. If it has time left, this gives it more simulations.
    pub fn has_finished<G: Game>(&self, search: &mut Search<G>) -> bool {
        // A search that is done without a simulation has a forced move, or a proof.
        let waits_for_more = search.is_done() && search.simulations() > 0;
        if waits_for_more
            && let Some(allowed) = self.allowed
            && let Some(graph) = search.graph_mut()
            && self.began.elapsed() < allowed.for_search(graph)
        {
            graph.extend(graph.batch_size());
        }
        search.is_done()
    }
}

/// The settings of a search that its caller extends step by step.
pub(crate) fn open_ended(mut config: SearchConfig) -> SearchConfig {
    config.method = Method::Graph;
    config.worlds = 1;
    config.total_simulations = Some(1);
    config
}

/// One side of a match.
#[derive(Clone)]
#[non_exhaustive]
pub enum Player<G: Game> {
    /// A fixed rule.
    Bot(Arc<dyn Bot<G>>),
    /// A model, which plays its search's best move.
    Model(MctsPlayer<G>),
    /// Another program, such as a chess engine.
    Program(Arc<dyn Program<G>>),
}

impl<G: Game> Player<G> {
    /// Its time for a game, if it plays on a clock.
    pub fn time_control(&self) -> Option<TimeControl> {
        match self {
            Self::Model(MctsPlayer { pace: Some(Pace::Clock(control)), .. }) => Some(*control),
            Self::Program(program) => program.time_control(),
            _ => None,
        }
    }
}
