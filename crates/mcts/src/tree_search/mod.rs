//! The search that grows a tree in each world. It serves every method but graph and rollout.

mod decide;
mod prefetch;
mod root_stats;

use game_rules::{Game, Random, Seat, Status, Values};

use self::root_stats::RootStats;
use crate::distribution::{apply_temperature, finite_log, softmax_at};
use crate::gumbel::SequentialHalving;
use crate::proof::{UNDECIDED, wins_in_two};
use crate::selection::Selected;
use crate::tree::{Branch, NONE, NodeKind, ROOT, Tree};
use crate::{Evaluation, Leaf, Method, SearchConfig, noise};

#[derive(Clone, Copy, Debug, PartialEq)]
enum Stage {
    /// The root has no priors yet.
    RootUnevaluated,
    /// The root has its priors, but its noise has not been drawn.
    RootEvaluated,
    /// The simulations are under way, or all done.
    Simulating,
}

/// One way that the hidden cards may lie, or the real position if nothing is hidden.
struct World<G> {
    /// The position at the root of this world's tree.
    state: G,
    /// The simulations that have started in this world.
    started: u32,
    /// Those of them that wait for evaluations.
    in_flight: u32,
    /// Whether a simulation has run into a pending leaf. If so, the world waits for its evaluations.
    collided: bool,
}

impl<G> World<G> {
    fn new(state: G) -> Self {
        Self { state, started: 0, in_flight: 0, collided: false }
    }
}

/// The methods that are not explained here are those of [`Search`](crate::Search).
pub(crate) struct TreeSearch<G: Game> {
    config: SearchConfig,
    tree: Tree<G>,
    /// A reused subtree is copied here, and then the two trees are swapped.
    spare_tree: Tree<G>,
    worlds: Vec<World<G>>,
    stage: Stage,
    /// The simulations that this search may start, over all worlds.
    budget: u32,
    /// The simulations that it has started.
    started: u32,
    /// The leaves that wait for evaluations, in the order that they were gathered.
    pending: Vec<u32>,
    /// The node that the moves since the last search lead to, if its subtree may be reused.
    next_root: Option<u32>,

    /// The index of a root move that the rules know to win. Every simulation then takes it.
    winning_move: Option<usize>,
    /// Under Gumbel, which root moves are simulated next.
    halving: SequentialHalving,
    /// Under PUCT, the root's priors at their temperature, with their Dirichlet noise.
    noisy_priors: Vec<f32>,

    /// The root's moves until the simulations begin, and then those of the latest leaf.
    moves: Vec<G::Move>,
    // These two are only buffers, which are kept to avoid allocation.
    replies: Vec<G::Move>,
    probabilities: Vec<f32>,
}

/// Starting a search.
impl<G: Game> TreeSearch<G> {
    pub fn new(config: SearchConfig) -> Self {
        Self {
            config,
            tree: Tree::new(),
            spare_tree: Tree::new(),
            worlds: Vec::new(),
            stage: Stage::Simulating,
            budget: 0,
            started: 0,
            pending: Vec::new(),
            next_root: None,
            winning_move: None,
            halving: SequentialHalving::default(),
            noisy_priors: Vec::new(),
            moves: Vec::new(),
            replies: Vec::new(),
            probabilities: Vec::new(),
        }
    }

    pub fn start(&mut self, state: &G, random: &mut Random) {
        self.start_with(state, self.config.budget(1) > 0, random);
    }

    /// Unless it `may_simulate`, it only fetches the policy.
    pub fn start_with(&mut self, state: &G, may_simulate: bool, random: &mut Random) {
        let Status::Turn(mover) = state.status() else { panic!("search starts on a seat's turn") };
        self.moves.clear();
        state.legal_moves(&mut self.moves);
        let is_forced = self.moves.len() == 1;
        let will_search = !is_forced && may_simulate;

        // This compares `state` with the last search's world, so it must come before the worlds are replaced.
        let reused_root = self.reusable_root(state);
        let may_reuse_next = self.config.reuse_tree && !G::HIDDEN && !self.config.method.is_one_ply();
        self.next_root = may_reuse_next.then_some(ROOT);

        self.make_worlds(state, will_search, random);
        self.budget = if will_search { self.full_budget() } else { 0 };
        self.started = 0;
        self.pending.clear();

        if let Some(root) = reused_root {
            self.spare_tree.copy_subtree(&self.tree, root);
            std::mem::swap(&mut self.tree, &mut self.spare_tree);
        } else {
            let kind = if is_forced { NodeKind::Decision } else { NodeKind::Pending };
            self.tree.clear(state.seats());
            self.add_roots(kind, mover, will_search);
        }
        let has_priors = reused_root.is_some() || is_forced;
        self.stage = if has_priors { Stage::RootEvaluated } else { Stage::RootUnevaluated };

        self.winning_move = if will_search { self.find_short_win(state) } else { None };
    }

    /// The node of the last search's tree that stands for `state`, if it has a subtree to reuse.
    fn reusable_root(&self, state: &G) -> Option<u32> {
        let root = self.next_root.filter(|&node| node != ROOT)?;
        let node = self.tree.node(root);
        let is_expanded = node.kind != NodeKind::Pending && node.edge_count > 0;
        (is_expanded && self.worlds[0].state == *state).then_some(root)
    }

    fn make_worlds(&mut self, state: &G, will_search: bool, random: &mut Random) {
        self.worlds.clear();
        if !will_search || self.config.method == Method::OnePlyRealDeal {
            self.worlds.push(World::new(state.clone()));
            return;
        }
        let count = if G::HIDDEN { self.config.worlds } else { 1 };
        for _ in 0..count {
            self.worlds.push(World::new(state.sample_world(random)));
        }
    }

    fn full_budget(&self) -> u32 {
        let worlds = self.worlds.len() as u32;
        if self.config.method.is_one_ply() { worlds * self.moves.len() as u32 } else { self.config.budget(worlds) }
    }

    /// Adds a root for each world to the empty tree.
    fn add_roots(&mut self, kind: NodeKind, mover: Seat, will_search: bool) {
        for world in &self.worlds {
            let root = self.tree.add(None, kind, mover, self.moves.iter().map(|&chosen| (chosen, 1.0)));
            if will_search {
                self.tree.rule_out_losses(root, &world.state);
            }
        }
    }

    /// The index of a root move that wins at once, or else in two, however unlikely the network finds it. A win in two
    /// is also added to the tree as a proof.
    fn find_short_win(&mut self, state: &G) -> Option<usize> {
        let winning = self.win_in_every_world();
        let win_in_one = self.moves.iter().position(|&chosen| Some(chosen) == winning);
        if win_in_one.is_some() || G::HIDDEN || !self.config.wins_in_two {
            return win_in_one;
        }

        for (index, &chosen) in self.moves.iter().enumerate() {
            if let Some(result) = wins_in_two(state, chosen, &mut self.replies) {
                // The opponent's reply and the winning move remain.
                let plies_left = 2;
                self.tree.add_proven(self.tree.branch(ROOT, index), result, plies_left);
                return Some(index);
            }
        }
        None
    }

    /// This asks the sampled worlds, since the real state would answer from cards that the mover cannot see.
    fn win_in_every_world(&self) -> Option<G::Move> {
        let (first, others) = self.worlds.split_first()?;
        let winning = first.state.winning_move()?;
        others.iter().all(|world| world.state.winning_move() == Some(winning)).then_some(winning)
    }
}

/// Running simulations.
impl<G: Game> TreeSearch<G> {
    pub fn gather(&mut self, limit: usize, random: &mut Random, mut sink: impl FnMut(Leaf<G>)) -> usize {
        match self.stage {
            Stage::RootUnevaluated => return self.gather_root(limit, sink),
            Stage::RootEvaluated => self.begin_simulating(random),
            Stage::Simulating => {}
        }

        let pending_before = self.pending.len();
        while self.started < self.budget && self.pending.len() - pending_before < limit {
            let Some(branch) = self.next_root_branch() else { break };
            self.simulate(branch, random, &mut sink);
        }
        self.pending.len() - pending_before
    }

    /// The policy reads only what the mover can see, so one evaluation serves the root of every world.
    fn gather_root(&mut self, limit: usize, mut sink: impl FnMut(Leaf<G>)) -> usize {
        if limit == 0 || !self.pending.is_empty() {
            return 0;
        }
        sink(Leaf { state: &self.worlds[0].state, moves: &self.moves, wants_values: self.wants_root_values() });
        self.pending.push(ROOT);
        1
    }

    fn wants_root_values(&self) -> bool {
        if self.budget == 0 { self.config.always_value } else { !self.config.method.is_one_ply() }
    }

    /// Draws the root's noise. It is kept outside the tree, so a reused subtree inherits none and gets its own.
    fn begin_simulating(&mut self, random: &mut Random) {
        self.stage = Stage::Simulating;
        match self.config.method {
            Method::Puct | Method::Graph => self.begin_puct(random),
            Method::Gumbel => self.begin_halving(random),
            Method::OnePly | Method::OnePlyRealDeal | Method::Rollout => {}
        }
    }

    fn begin_puct(&mut self, random: &mut Random) {
        self.noisy_priors.clear();
        self.noisy_priors.extend(self.tree.edges_of(ROOT).iter().map(|edge| edge.prior));
        if self.config.root_temperature != 1.0 {
            apply_temperature(&mut self.noisy_priors, self.config.root_temperature);
        }
        if self.config.noise {
            let SearchConfig { dirichlet_alpha: alpha, dirichlet_share: share, .. } = self.config;
            noise::add_dirichlet(&mut self.noisy_priors, alpha, share, &mut self.probabilities, random);
        }
    }

    fn begin_halving(&mut self, random: &mut Random) {
        let edges = self.tree.edges_of(ROOT);
        self.halving.scores.clear();
        for edge in edges {
            let noise = if self.config.noise { noise::gumbel(random) } else { 0.0 };
            self.halving.scores.push(finite_log(edge.prior) / self.config.root_temperature + noise);
        }

        // Only the moves with the best proven result take part.
        let stats = RootStats::new(&self.tree, self.worlds.len());
        let best_result = (0..edges.len()).map(|index| stats.proven_result(index)).max().unwrap_or(UNDECIDED);
        let candidates = (0..edges.len()).filter(|&index| stats.proven_result(index) == best_result);
        self.halving.begin(candidates, self.config.gumbel_moves, self.budget);
        if self.config.early_stop && self.halving.remaining.len() == 1 {
            self.budget = 1;
        }
    }

    /// The world's root and the edge that the next simulation starts with, unless it must wait for evaluations.
    fn next_root_branch(&mut self) -> Option<Branch> {
        match self.config.method {
            Method::Puct | Method::Graph | Method::Rollout => self.next_puct_branch(),
            Method::Gumbel => self.next_gumbel_branch(),
            Method::OnePly | Method::OnePlyRealDeal => {
                let world = self.started as usize % self.worlds.len();
                let move_index = self.started as usize / self.worlds.len();
                Some(self.tree.branch(world as u32, move_index))
            }
        }
    }

    fn next_puct_branch(&self) -> Option<Branch> {
        let count = self.worlds.len() as u32;
        let root = (0..count).find(|&index| {
            let world = &self.worlds[index as usize];
            let has_room = world.in_flight < self.config.leaves && !world.collided;
            // The budget is shared equally, and the first worlds get the remainder.
            has_room && world.started < (self.budget + (count - 1 - index)) / count
        })?;
        Some(match self.winning_move {
            Some(move_index) => self.tree.branch(root, move_index),
            None => self.tree.select_by_puct(root, Some(&self.noisy_priors), &self.config),
        })
    }

    fn next_gumbel_branch(&mut self) -> Option<Branch> {
        let count = self.worlds.len();
        if self.halving.is_round_over() && self.pending.is_empty() {
            let stats = RootStats::new(&self.tree, count);
            self.halving.halve(stats.gumbel_bonus(self.config.q_scale));
        }

        // Every move meets the worlds in the same order, so moves are compared on the same cards.
        let (move_index, visits) = self.halving.next()?;
        let world = visits as usize % count;
        let is_batch_full = self.pending.len() >= self.config.leaves as usize * count;
        if is_batch_full || self.worlds[world].collided {
            return None;
        }
        Some(self.tree.branch(world as u32, self.winning_move.unwrap_or(move_index)))
    }

    /// Runs one simulation from a root's branch, and gives its leaf to `sink` if that needs an evaluation.
    #[inline]
    fn simulate(&mut self, branch: Branch, random: &mut Random, sink: &mut impl FnMut(Leaf<G>)) {
        let world = &mut self.worlds[branch.node as usize];
        let mut state = world.state.clone();
        match self.tree.select_leaf(branch, &mut state, &mut self.moves, &self.config, random) {
            Selected::Collision => {
                world.collided = true;
                return;
            }
            Selected::Leaf(leaf) => {
                // A one-ply search never goes below its leaves, so it needs no policy there.
                let moves: &[G::Move] = if self.config.method.is_one_ply() { &[] } else { &self.moves };
                sink(Leaf { state: &state, moves, wants_values: true });
                self.pending.push(leaf);
                world.in_flight += 1;
            }
            Selected::BackedUp => {}
        }

        world.started += 1;
        self.started += 1;
        if self.config.method == Method::Gumbel {
            self.halving.advance();
        }
    }

    pub fn absorb<'a>(&mut self, evaluations: impl IntoIterator<Item = Evaluation<'a>>) {
        let grows_tree = self.budget > 0 && !self.config.method.is_one_ply();
        let temperature = if grows_tree { self.config.prior_temperature } else { 1.0 };

        let mut evaluations = evaluations.into_iter();
        for index in 0..self.pending.len() {
            let evaluation = evaluations.next().expect("every leaf has an evaluation");
            self.probabilities.clear();
            self.probabilities.extend_from_slice(evaluation.logits);
            softmax_at(&mut self.probabilities, temperature);

            if self.stage == Stage::RootUnevaluated {
                let values = self.wants_root_values().then_some(evaluation.values);
                for root in 0..self.worlds.len() as u32 {
                    self.complete_node(root, values);
                }
                self.stage = Stage::RootEvaluated;
            } else {
                self.complete_node(self.pending[index], Some(evaluation.values));
            }
        }
        self.clear_pending();
    }

    /// Gives a pending node `self.probabilities` as its priors, and backs up its values, which start with the mover's.
    #[inline]
    fn complete_node(&mut self, node: u32, relative_values: Option<&[f32]>) {
        for (edge, &prior) in self.tree.edges_of_mut(node).iter_mut().zip(&self.probabilities) {
            edge.prior = prior;
        }
        self.tree.node_mut(node).kind = NodeKind::Decision;
        if let Some(relative_values) = relative_values {
            let values = Values::from_relative(relative_values, self.tree.node(node).mover, self.tree.seats);
            self.tree.back_up(node, values, 1);
        }
    }

    fn clear_pending(&mut self) {
        self.pending.clear();
        for world in &mut self.worlds {
            world.in_flight = 0;
            world.collided = false;
        }
    }
}

/// Steering a search.
impl<G: Game> TreeSearch<G> {
    pub fn stop(&mut self) {
        if self.stage == Stage::RootUnevaluated {
            let uniform_prior = 1.0 / self.moves.len() as f32;
            for edge in &mut self.tree.edges {
                edge.prior = uniform_prior;
            }
        } else {
            for &leaf in &self.pending {
                let world = self.tree.root_of(leaf) as usize;
                self.tree.cancel_leaf(leaf);
                self.worlds[world].started -= 1;
                self.started -= 1;
            }
        }
        self.clear_pending();
        self.budget = self.started;
        self.stage = Stage::Simulating;
    }

    pub fn advance(&mut self, played: G::Move) {
        self.next_root = match self.next_root {
            Some(node) if self.is_done() => self.child_after(node, played),
            _ => None,
        };
        if self.next_root.is_some() {
            self.worlds[0].state.play(played);
        }
    }

    fn child_after(&self, node: u32, played: G::Move) -> Option<u32> {
        let edge = self.tree.edges_of(node).iter().find(|edge| edge.chosen == played)?;
        (edge.child != NONE).then_some(edge.child)
    }
}

/// Reading a search's progress.
impl<G: Game> TreeSearch<G> {
    pub fn is_done(&self) -> bool {
        self.stage != Stage::RootUnevaluated && self.started >= self.budget && self.pending.is_empty()
    }

    pub fn simulations(&self) -> u32 {
        self.started
    }

    pub fn virtual_visits(&self) -> usize {
        self.tree.edges.iter().map(|edge| usize::from(edge.in_flight)).sum()
    }

    fn root_stats(&self) -> RootStats<'_, G> {
        RootStats::new(&self.tree, self.worlds.len())
    }
}
