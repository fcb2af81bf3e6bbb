//! A model with a search, which answers positions that are given as text.

use std::sync::Arc;

use encoding::Encoder;
use evaluator::{Engine, LeafBatch, Port};
use game_rules::{Notation, RulesError, seeded};
use mcts::{Search, SearchConfig};

use crate::{Analysis, GameError, TrainedRules, parse_turn};

/// A model that chooses moves and analyses positions.
///
/// It searches on the calling thread, and stays on the thread that made it. Each position is searched afresh, so the
/// same position always gets the same answer.
pub struct Agent {
    game: &'static str,
    search: SearchConfig,
    seed: u64,
    rules: Option<TrainedRules>,
    searcher: Box<dyn SearchText>,
}

impl Agent {
    /// The engine's model, which reads `encoder`, under this search.
    pub fn new<G: Notation>(
        encoder: Arc<dyn Encoder<G>>,
        engine: &Engine,
        search: SearchConfig,
    ) -> Result<Self, GameError> {
        search.check()?;
        let searcher = Searcher { port: engine.port()?, encoder, batch_size: engine.config().batch_size };
        Ok(Self { game: G::NAME, search, seed: 0, rules: None, searcher: Box::new(searcher) })
    }

    /// Sets the simulations for each move, over all sampled worlds. With 0 the agent plays its policy alone.
    pub fn simulations(mut self, simulations: u32) -> Self {
        self.search.total_simulations = Some(simulations);
        self
    }

    /// Sets the seed that hidden cards and chance events are sampled from.
    pub fn seed(self, seed: u64) -> Self {
        Self { seed, ..self }
    }

    /// Says which rules the model was trained on, so that an analysis can warn of others.
    pub fn trained_on(self, rules: TrainedRules) -> Self {
        Self { rules: Some(rules), ..self }
    }

    /// The name of its game.
    pub fn game(&self) -> &'static str {
        self.game
    }

    /// How it searches.
    pub fn search(&self) -> &SearchConfig {
        &self.search
    }

    /// The move that it plays in a position. The search may end early once that move is clear.
    pub fn best_move(&mut self, position: &str) -> Result<String, GameError> {
        let analysis = self.searcher.search(position, self.search.clone(), self.seed, None)?;
        Ok(analysis.best)
    }

    /// Every legal move of a position with its prior, visits and value, as `tabula analyze` gives them.
    pub fn analyze(&mut self, position: &str) -> Result<Analysis, GameError> {
        let mut search = self.search.clone();
        search.early_stop = false;
        self.searcher.search(position, search, self.seed, self.rules.as_ref())
    }
}

/// Hides the type of the game, so that one `Agent` type serves all games.
trait SearchText {
    fn search(
        &mut self,
        position: &str,
        config: SearchConfig,
        seed: u64,
        rules: Option<&TrainedRules>,
    ) -> Result<Analysis, GameError>;
}

struct Searcher<G: Notation> {
    port: Port,
    encoder: Arc<dyn Encoder<G>>,
    batch_size: usize,
}

impl<G: Notation> SearchText for Searcher<G> {
    fn search(
        &mut self,
        position: &str,
        config: SearchConfig,
        seed: u64,
        rules: Option<&TrainedRules>,
    ) -> Result<Analysis, GameError> {
        let state: G = parse_turn(position)?;
        self.encoder.check(&state).map_err(RulesError::Position)?;
        let mut search = Search::try_new(config)?;
        let mut leaves = LeafBatch::new(self.encoder.clone(), self.batch_size);
        let mut random = seeded(&[seed]);
        search.start(&state, &mut random);
        leaves.finish_search(&mut search, &mut self.port, &mut random)?;

        let mut analysis = Analysis::new(&state, &search.decide(0.0, &mut random));
        analysis.warning = rules.and_then(|rules| rules.warning(&state));
        Ok(analysis)
    }
}
