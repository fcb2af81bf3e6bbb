//! A search that its caller drives step by step, as a UCI engine needs.

use std::time::Duration;

use evaluator::EvaluatorError;
use game_rules::{Game, Random, Transcript, seeded};
use mcts::{Decision, GraphSearch, Search, SearchConfig};
use web_time::Instant;

use crate::MctsPlayer;
use crate::helper_threads::HelperThreads;
use crate::inference::Inference;
use crate::player::open_ended;

/// A step goes on for at least this long, so that whatever its caller does between steps costs little.
const STEP_TIME: Duration = Duration::from_micros(500);
const IS_GRAPH: &str = "an open-ended search of a game that hides nothing is a graph search";

/// A graph search of one game, which goes on a step at a time for as long as its caller likes. It keeps its graph from
/// move to move.
pub struct SearchSession<G: Game> {
    player: MctsPlayer<G>,
    inference: Inference<G>,
    helpers: HelperThreads<G>,
    config: SearchConfig,
    search: Search<G>,
    random: Random,
    /// The game that the graph belongs to.
    game: Option<Transcript<G>>,
    /// The root's visits from earlier searches.
    inherited_visits: u64,
}

impl<G: Game> SearchSession<G> {
    /// Loads the model on this thread, and on as many others as make `threads`. Any noise follows from `seed`, but only
    /// a search on one thread repeats exactly.
    pub fn new(player: &MctsPlayer<G>, threads: usize, seed: u64) -> Result<Self, EvaluatorError> {
        if G::HIDDEN {
            return Err(EvaluatorError::Failed(
                "only a game that hides nothing can be searched step by step".to_owned(),
            ));
        }
        let config = open_ended(player.search.clone());
        let search = Search::try_new(config.clone()).map_err(|error| EvaluatorError::Failed(error.to_string()))?;
        Ok(Self {
            player: player.clone(),
            inference: Inference::new(player)?,
            helpers: HelperThreads::new(player, threads.saturating_sub(1))?,
            config,
            search,
            random: seeded(&[seed]),
            game: None,
            inherited_visits: 0,
        })
    }

    /// The model and the settings that it searches with.
    pub fn player(&self) -> &MctsPlayer<G> {
        &self.player
    }

    /// Drops the graph, and frees its memory.
    pub fn forget(&mut self) -> Result<(), EvaluatorError> {
        self.pause()?;
        self.search = Search::new(self.config.clone());
        self.game = None;
        Ok(())
    }

    /// Starts to search the last position of `game`, which must be a seat's turn, and makes a first simulation. Only
    /// the moves in `among` are considered, unless that is empty.
    pub fn start(&mut self, game: &Transcript<G>, among: &[G::Move]) -> Result<(), EvaluatorError> {
        self.player.check(&game.start)?;
        self.pause()?;
        if let Some(earlier) = &self.game
            && earlier.start == game.start
            && let Some(new_moves) = game.moves.strip_prefix(&earlier.moves[..])
        {
            for &played in new_moves {
                self.search.advance(played);
            }
        }
        self.game = Some(game.clone());

        self.graph_mut().start_among(&game.end(), among);
        self.inherited_visits = self.graph().visits();
        self.inference.spend_budget(&mut self.search, &mut self.random)
    }

    /// Searches for a moment, in which this thread makes at most `most` simulations. Any other threads search on until
    /// [`pause`](Self::pause).
    pub fn step(&mut self, most: u64) -> Result<(), EvaluatorError> {
        self.helpers.start(self.search.graph().expect(IS_GRAPH));
        let began = Instant::now();
        let mut left = most;
        while left > 0 && began.elapsed() < STEP_TIME && !self.graph().is_proven() {
            let simulations = left.min(self.graph().batch_size().into());
            self.graph_mut().extend(simulations as u32);
            self.inference.spend_budget(&mut self.search, &mut self.random)?;
            left -= simulations;
        }
        Ok(())
    }

    /// Waits until the other threads have stopped searching.
    pub fn pause(&mut self) -> Result<(), EvaluatorError> {
        self.helpers.stop()
    }

    /// Makes sure that `count` moves of the root have a value, by giving one simulation each to the unvisited moves
    /// with the highest priors.
    pub fn visit_at_least(&mut self, count: usize) -> Result<(), EvaluatorError> {
        let root_moves = self.decide(0.0).moves;
        let (visited, mut unvisited): (Vec<_>, Vec<_>) =
            root_moves.into_iter().partition(|root_move| root_move.visits > 0);
        unvisited.sort_by(|one, other| other.prior.total_cmp(&one.prior));
        unvisited.truncate(count.saturating_sub(visited.len()));

        // A search that was proven at its start still has its first simulation to make, which must not go astray.
        self.search.stop();
        for root_move in unvisited {
            self.graph_mut().focus(Some(root_move.chosen));
            self.graph_mut().extend(1);
            self.inference.spend_budget(&mut self.search, &mut self.random)?;
        }
        self.graph_mut().focus(None);
        Ok(())
    }

    /// The simulations of all threads since the start.
    pub fn simulations(&self) -> u64 {
        self.graph().visits() - self.inherited_visits
    }

    /// The search so far.
    pub fn graph(&self) -> &GraphSearch<G> {
        self.search.graph().expect(IS_GRAPH)
    }

    fn graph_mut(&mut self) -> &mut GraphSearch<G> {
        self.search.graph_mut().expect(IS_GRAPH)
    }

    /// What it would play now at this temperature, as in [`Search::decide`].
    ///
    /// # Panics
    /// If [`start`](Self::start) has not been called since [`new`](Self::new) or [`forget`](Self::forget).
    pub fn decide(&mut self, temperature: f32) -> Decision<G::Move> {
        self.search.decide(temperature, &mut self.random)
    }
}
