//! The public face of a search, which passes each call to the tree search, the graph search or the rollout search.

use game_rules::{Game, Random};

use crate::rollout::RolloutSearch;
use crate::tree_search::TreeSearch;
use crate::{Decision, Evaluation, GraphSearch, InvalidSetting, Leaf, Method, PlayedOut, SearchConfig};

#[expect(clippy::large_enum_variant, reason = "self-play has trees, and a pointer to them would cost a cache miss")]
enum Kind<G: Game> {
    Tree(TreeSearch<G>),
    Graph(Box<GraphSearch<G>>),
    Rollout(Box<RolloutSearch<G>>),
}

/// Makes the same call on whichever kind of search this is.
macro_rules! dispatch {
    ($kind:expr, $search:ident => $call:expr) => {
        match $kind {
            Kind::Tree($search) => $call,
            Kind::Graph($search) => $call,
            Kind::Rollout($search) => $call,
        }
    };
}

/// The search for one move at a time. Keep it for a whole game or longer, and it stops allocating.
///
/// [`start`](Self::start) it, then [`gather`](Self::gather) and [`absorb`](Self::absorb) in turn until it
/// [`is_done`](Self::is_done), then [`decide`](Self::decide).
pub struct Search<G: Game>(Kind<G>);

impl<G: Game> From<GraphSearch<G>> for Search<G> {
    fn from(search: GraphSearch<G>) -> Self {
        Self(Kind::Graph(Box::new(search)))
    }
}

impl<G: Game> Search<G> {
    /// Makes a search with no position yet. It fails if the settings fail [`SearchConfig::check`].
    pub fn try_new(config: SearchConfig) -> Result<Self, InvalidSetting> {
        config.check()?;
        // With no simulations the policy plays alone, which the tree search does for every method.
        let kind = match config.method {
            _ if config.budget(1) == 0 => Kind::Tree(TreeSearch::new(config)),
            Method::Graph if !G::HIDDEN => Kind::Graph(Box::new(GraphSearch::new(config))),
            Method::Rollout => Kind::Rollout(Box::new(RolloutSearch::new(config))),
            _ => Kind::Tree(TreeSearch::new(config)),
        };
        Ok(Self(kind))
    }

    /// Like [`try_new`](Self::try_new), for settings that are written in the program or have been checked.
    ///
    /// # Panics
    /// If a setting is out of its range. The message names it.
    pub fn new(config: SearchConfig) -> Self {
        Self::try_new(config).unwrap_or_else(|error| panic!("the search's {error}"))
    }

    /// Starts on a position, and forgets any pending leaves. If the moves given to [`advance`](Self::advance)
    /// lead to this position, their subtree is kept.
    ///
    /// # Panics
    /// If it is not a seat's turn.
    pub fn start(&mut self, state: &G, random: &mut Random) {
        dispatch!(&mut self.0, search => search.start(state, random))
    }

    /// Like [`start`](Self::start), but a tree search makes no simulations this time, so that the policy plays alone.
    pub fn start_without_simulations(&mut self, state: &G, random: &mut Random) {
        match &mut self.0 {
            Kind::Tree(search) => search.start_with(state, false, random),
            _ => self.start(state, random),
        }
    }

    /// The graph search, if this is one.
    pub fn graph(&self) -> Option<&GraphSearch<G>> {
        if let Kind::Graph(search) = &self.0 { Some(search) } else { None }
    }

    /// The graph search, if this is one, for steering it.
    pub fn graph_mut(&mut self) -> Option<&mut GraphSearch<G>> {
        if let Kind::Graph(search) = &mut self.0 { Some(search) } else { None }
    }

    /// The last round of playouts of a finished search by the method `rollout`. Any other search has none.
    ///
    /// Without `early_stop`, and with as many `simulations` as there are moves, that round has every move in all worlds.
    pub fn playouts(&self) -> Vec<PlayedOut<'_, G>> {
        if let Kind::Rollout(search) = &self.0 { search.playouts() } else { Vec::new() }
    }

    /// Tells a finished search of a move or chance outcome that was played, so that the next can reuse its tree.
    pub fn advance(&mut self, played: G::Move) {
        match &mut self.0 {
            Kind::Tree(search) => search.advance(played),
            Kind::Graph(search) => search.advance(played),
            Kind::Rollout(_) => {}
        }
    }

    /// Whether the search has ended and every evaluation is back. A forced move is done at once.
    #[inline]
    pub fn is_done(&self) -> bool {
        dispatch!(&self.0, search => search.is_done())
    }

    /// The simulations since [`start`](Self::start). Reused visits are not among them.
    #[inline]
    pub fn simulations(&self) -> u32 {
        dispatch!(&self.0, search => search.simulations())
    }

    /// The visits in flight on all edges, which is 0 whenever no leaf is pending.
    #[doc(hidden)]
    pub fn virtual_visits(&self) -> usize {
        match &self.0 {
            Kind::Tree(search) => search.virtual_visits(),
            Kind::Graph(search) => search.virtual_visits(),
            Kind::Rollout(_) => 0,
        }
    }

    /// Runs simulations and gives their leaves to `sink`, until it has given `limit` or must wait for evaluations.
    /// Returns the number of leaves, which are then pending until [`absorb`](Self::absorb).
    ///
    /// If no leaf is pending and `limit` is above 0, it gives at least one leaf or finishes the search.
    #[inline]
    pub fn gather(&mut self, limit: usize, random: &mut Random, sink: impl FnMut(Leaf<G>)) -> usize {
        dispatch!(&mut self.0, search => search.gather(limit, random, sink))
    }

    /// Takes an evaluation for each pending leaf, in the order that they were gathered.
    ///
    /// # Panics
    /// If there are too few evaluations, or one has too few values.
    #[inline]
    pub fn absorb<'a>(&mut self, evaluations: impl IntoIterator<Item = Evaluation<'a>>) {
        dispatch!(&mut self.0, search => search.absorb(evaluations))
    }

    /// Asks the processor to fetch what the next absorb and gather will read, and returns at once.
    ///
    /// With many searches on a thread, each has left the processor's cache by its next turn. Call this on the next
    /// search while working on the current one.
    #[inline]
    pub fn prefetch(&self) {
        if let Kind::Tree(search) = &self.0 {
            search.prefetch();
        }
    }

    /// Ends the search early with what it has, and cancels the pending leaves.
    pub fn stop(&mut self) {
        dispatch!(&mut self.0, search => search.stop())
    }

    /// Chooses a move. At a `temperature` of 0 it is the search's best, and above 0 it is drawn from the policy.
    /// Either way a proven win is taken, and a proven loss only if every move is one.
    ///
    /// # Panics
    /// If the search was never started.
    pub fn decide(&self, temperature: f32, random: &mut Random) -> Decision<G::Move> {
        dispatch!(&self.0, search => search.decide(temperature, random))
    }
}
