//! The search for play: PUCT on a graph in which each position has one node, however it is reached.

mod backup;
mod estimate;
mod node;
mod pass;
mod position;
mod root;
mod selection;
mod table;

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use game_rules::{Game, Random};

use self::estimate::Estimate;
use self::node::Node;
use self::pass::{Context, Pass};
use self::position::Position;
use self::table::Table;
use crate::distribution::{apply_temperature, softmax_at};
use crate::{Decision, Evaluation, Leaf, SearchConfig, noise};

/// The best move's share of the visits at which a search takes its usual time.
const USUAL_BEST_SHARE: f32 = 0.6;

#[derive(Clone, Copy, Debug, PartialEq)]
enum Stage {
    /// The root has no priors yet.
    RootUnevaluated,
    /// The root waits for its evaluation.
    RootPending,
    /// The root has its priors, but they have not had their temperature and noise.
    RootEvaluated,
    /// The simulations are under way, or all done.
    Simulating,
}

/// A search by [`Method::Graph`](crate::Method::Graph). A [`Search`](crate::Search) drives it as it does any other, and
/// [`graph_mut`](crate::Search::graph_mut) gives access to what only this kind can do.
///
/// It can go on for as long as its caller likes, in bounded memory and on several threads.
pub struct GraphSearch<G: Game> {
    config: SearchConfig,
    table: Arc<Table<G>>,
    root: Arc<Mutex<Node<G>>>,
    /// The root's position, once the search has been started.
    position: Option<Position<G>>,
    /// Where the moves that have been played since then lead.
    reached: Option<Position<G>>,
    /// The network's priors of the root's moves.
    priors: Vec<f32>,
    /// The visits that each of them has from earlier searches.
    inherited_visits: Vec<u64>,
    stage: Stage,
    /// The simulations that it has yet to make.
    budget: u32,
    /// The simulations that it has made, not counting those of its helpers.
    simulations: u32,
    /// The index of the root's edge that every simulation takes.
    focus: Option<usize>,
    /// Whether the root was proven at the end of the last pass.
    is_proven: bool,
    /// The visits that the next pass may have.
    batch_size: u32,
    pass: Pass<G>,
}

fn lock<G: Game>(root: &Mutex<Node<G>>) -> MutexGuard<'_, Node<G>> {
    root.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Starting a search.
impl<G: Game> GraphSearch<G> {
    pub(crate) fn new(config: SearchConfig) -> Self {
        let table = Arc::new(Table::new(config.memory));
        let root = Arc::new(Mutex::new(Node::new(None, std::iter::empty())));
        Self::sharing(config, table, root, None)
    }

    fn sharing(
        config: SearchConfig,
        table: Arc<Table<G>>,
        root: Arc<Mutex<Node<G>>>,
        position: Option<Position<G>>,
    ) -> Self {
        Self {
            config,
            table,
            root,
            position,
            reached: None,
            priors: Vec::new(),
            inherited_visits: Vec::new(),
            stage: Stage::Simulating,
            budget: 0,
            simulations: 0,
            focus: None,
            is_proven: false,
            batch_size: 1,
            pass: Pass::new(),
        }
    }

    /// A search for another thread, which adds to the same graph from the same root once it is
    /// [`extend`](Self::extend)ed. Make it after this search has made a simulation, and drop it before the next start.
    pub fn helper(&self) -> Self {
        let mut helper =
            Self::sharing(self.config.clone(), self.table.clone(), self.root.clone(), self.position.clone());
        helper.priors.clone_from(&self.priors);
        helper.inherited_visits.clone_from(&self.inherited_visits);
        helper
    }

    pub(crate) fn start(&mut self, state: &G, _: &mut Random) {
        self.move_to(state, false);
        let moves = state.moves();
        self.make_root(&moves);
        if moves.len() == 1 {
            self.stop();
        }
    }

    /// Starts on a seat's turn, and considers only those of `moves` that are legal, or every legal move if none is.
    ///
    /// Unlike [`Search::start`](crate::Search::start) it searches a forced move too. In a game that has
    /// [keys](Game::position_key) it also keeps the graph whatever the position, as after a move is taken back.
    pub fn start_among(&mut self, state: &G, moves: &[G::Move]) {
        self.move_to(state, state.position_key().is_some());
        let mut legal = state.moves();
        if legal.iter().any(|chosen| moves.contains(chosen)) {
            legal.retain(|chosen| moves.contains(chosen));
        }
        self.make_root(&legal);
    }

    /// Takes `state` as the position. The graph is kept if the moves since the last search lead there, or `always`.
    fn move_to(&mut self, state: &G, always: bool) {
        self.stop();
        let reached = self.reached.take().filter(|reached| reached.state == *state);
        let keeps_graph = self.config.reuse_tree && (always || reached.is_some());
        if !keeps_graph && self.position.is_some() {
            self.table = Arc::new(Table::new(self.config.memory));
        }
        self.position = Some(reached.unwrap_or_else(|| Position::new(state.clone())));
    }

    fn make_root(&mut self, moves: &[G::Move]) {
        let Some(position) = &self.position else { return };
        let root = root::new_root(position, moves, &Context { table: &self.table, config: &self.config });
        self.priors = root.edges.iter().map(|edge| edge.prior).collect();
        self.inherited_visits = root.edges.iter().map(|edge| edge.visits).collect();
        self.is_proven = root.estimate.proven.is_some();
        self.batch_size = 1;
        self.root = Arc::new(Mutex::new(root));
        self.stage = Stage::RootUnevaluated;
        self.budget = self.config.budget(1);
        self.simulations = 0;
        self.focus = None;
    }

    pub(crate) fn advance(&mut self, played: G::Move) {
        let before = self.reached.as_ref().or(self.position.as_ref());
        self.reached = before.map(|position| position.after(played));
    }
}

/// Running simulations.
impl<G: Game> GraphSearch<G> {
    pub(crate) fn gather(&mut self, limit: usize, random: &mut Random, mut sink: impl FnMut(Leaf<G>)) -> usize {
        if limit == 0 || self.stage == Stage::RootPending || self.pass.pending() > 0 {
            return 0;
        }
        if self.stage == Stage::RootUnevaluated {
            return self.gather_root(sink);
        }
        if self.stage == Stage::RootEvaluated {
            self.begin_simulating(random);
        }

        while !self.is_done() && self.pass.pending() == 0 {
            self.go_down(limit, &mut sink);
            if self.pass.pending() == 0 && self.come_back_up() == 0 {
                // Every visit has run into a leaf of another thread, so there is nothing to do for now.
                self.budget = 0;
            }
        }
        self.pass.pending()
    }

    fn gather_root(&mut self, mut sink: impl FnMut(Leaf<G>)) -> usize {
        let Some(position) = &self.position else { return 0 };
        let moves: Vec<G::Move> = lock(&self.root).edges.iter().map(|edge| edge.chosen).collect();
        sink(Leaf { state: &position.state, moves: &moves, wants_values: true });
        self.stage = Stage::RootPending;
        1
    }

    fn begin_simulating(&mut self, random: &mut Random) {
        let Some(position) = &self.position else { return };
        let mut priors = self.priors.clone();
        apply_temperature(&mut priors, self.config.root_temperature);
        if self.config.noise {
            let SearchConfig { dirichlet_alpha: alpha, dirichlet_share: share, .. } = self.config;
            noise::add_dirichlet(&mut priors, alpha, share, &mut Vec::new(), random);
        }
        for (edge, prior) in lock(&self.root).edges.iter_mut().zip(priors) {
            edge.prior = prior + position.extra_prior(edge.chosen, &self.config);
        }
        self.stage = Stage::Simulating;
    }

    fn go_down(&mut self, limit: usize, sink: &mut impl FnMut(Leaf<G>)) {
        let Some(position) = &self.position else { return };
        let mut root = lock(&self.root);
        let visits = self.batch_size.min(self.budget).min(limit.try_into().unwrap_or(u32::MAX));
        self.pass.leave_root(&mut root, visits, self.focus, &self.config);
        drop(root);
        self.pass.descend(position, &Context { table: &self.table, config: &self.config }, sink);
    }

    /// Returns the simulations that the pass has completed.
    fn come_back_up(&mut self) -> u32 {
        self.pass.ascend(&Context { table: &self.table, config: &self.config });
        let mut root = lock(&self.root);
        let completed = self.pass.return_to_root(&mut root, &self.config);
        self.is_proven = root.estimate.proven.is_some();
        // The visits of a pass cannot learn from one another, so it has at most half the square root of those so far.
        self.batch_size = ((root.visits as f32).sqrt() as u32 / 2).clamp(1, self.config.leaves);
        self.budget = self.budget.saturating_sub(completed);
        self.simulations = self.simulations.saturating_add(completed);
        completed
    }

    pub(crate) fn absorb<'a>(&mut self, evaluations: impl IntoIterator<Item = Evaluation<'a>>) {
        let mut evaluations = evaluations.into_iter();
        if self.stage == Stage::RootPending {
            self.absorb_root(evaluations.next().expect("every leaf has an evaluation"));
        } else if self.pass.pending() > 0 {
            self.pass.absorb(evaluations, &Context { table: &self.table, config: &self.config });
            self.come_back_up();
        }
    }

    fn absorb_root(&mut self, evaluation: Evaluation) {
        self.priors.copy_from_slice(evaluation.logits);
        softmax_at(&mut self.priors, self.config.prior_temperature);
        self.stage = Stage::RootEvaluated;

        let mut root = lock(&self.root);
        let Some(mover) = root.mover else { return };
        root.own = Estimate::of_evaluation(mover.values(evaluation.values), evaluation.draw);
        root.own_visits = 1;
        root.update_estimate(&self.config);
    }
}

/// Steering a search.
impl<G: Game> GraphSearch<G> {
    /// Adds to the budget of a search that has been started, done or not, so that its caller can decide when it ends.
    pub fn extend(&mut self, simulations: u32) {
        if self.position.is_some() {
            self.budget = self.budget.saturating_add(simulations);
        }
    }

    /// Sends the next simulations through one move of the root, or with `None` lets the search choose again.
    pub fn focus(&mut self, root_move: Option<G::Move>) {
        self.focus = lock(&self.root).edges.iter().position(|edge| Some(edge.chosen) == root_move);
    }

    pub(crate) fn stop(&mut self) {
        self.come_back_up();
        self.budget = 0;
        self.stage = Stage::Simulating;
    }
}

/// Reading a search's progress.
impl<G: Game> GraphSearch<G> {
    pub(crate) fn is_done(&self) -> bool {
        let has_work = self.budget > 0 && (!self.is_proven || self.focus.is_some());
        self.stage == Stage::Simulating && self.pass.pending() == 0 && !has_work
    }

    pub(crate) fn simulations(&self) -> u32 {
        self.simulations
    }

    pub(crate) fn virtual_visits(&self) -> usize {
        lock(&self.root).edges.iter().map(|edge| edge.in_flight as usize).sum()
    }

    pub(crate) fn decide(&self, temperature: f32, random: &mut Random) -> Decision<G::Move> {
        let winning_move = self.position.as_ref().and_then(|position| position.state.winning_move());
        root::decide(&lock(&self.root), &self.priors, winning_move, temperature, random)
    }

    /// Whether the position's values are known exactly. The search then ends, whatever its budget.
    pub fn is_proven(&self) -> bool {
        self.is_proven
    }

    /// The simulations that the root's moves have had, with those of helpers and of earlier searches.
    pub fn visits(&self) -> u64 {
        lock(&self.root).visits
    }

    /// The simulations in its next batch, which grows with the graph up to `leaves`.
    pub fn batch_size(&self) -> u32 {
        self.batch_size
    }

    /// The share of its `memory` that the graph fills.
    pub fn fullness(&self) -> f32 {
        self.table.fullness()
    }

    /// How much longer than usual this search should take if it is on a clock. It is below 1 if the best move has most
    /// of the new visits, and above 1 while the choice is open.
    pub fn time_factor(&self) -> f32 {
        let root = lock(&self.root);
        let new_visits = |index: usize| root.edges[index].visits - self.inherited_visits[index];
        let all_new_visits: u64 = (0..root.edges.len()).map(new_visits).sum();
        let best_share = root.best_edge().map_or(0, new_visits) as f32 / all_new_visits.max(1) as f32;
        (self.config.time_flexibility * (USUAL_BEST_SHARE - best_share)).exp()
    }

    /// The chance of a draw after a move of the root, if that has been visited.
    pub fn draw_chance(&self, root_move: G::Move) -> Option<f32> {
        let root = lock(&self.root);
        let visited = root.edges.iter().find(|edge| edge.chosen == root_move && edge.visits > 0);
        visited.map(|edge| edge.estimate.draw)
    }

    /// The line of play that the search expects after a move of the root, beginning with that move.
    pub fn principal_variation(&self, first: G::Move) -> Vec<G::Move> {
        let edge = lock(&self.root).edges.iter().find(|edge| edge.chosen == first).copied();
        match (&self.position, edge) {
            (Some(position), Some(edge)) => root::principal_variation(position, edge, &self.table),
            _ => vec![first],
        }
    }
}
