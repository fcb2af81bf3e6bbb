//! Selection and expansion: one simulation's way from the root to a leaf.
//!
//! Chance events and forced moves are passed through with no evaluation, so every leaf is a real decision.

use game_rules::{Game, Random, Seat, Status, draw_weighted};

use crate::SearchConfig;
use crate::proof::{PLIES_OF_IMMEDIATE_LOSS, result_of_losing_move, result_of_winning_move};
use crate::tree::{Branch, NONE, NodeKind, Tree};

/// The most nodes that one simulation may add. Without a limit, it would never end in a game that can cycle through
/// forced moves or dice.
const MAX_NEW_NODES: usize = 256;

/// Where a simulation ended.
pub(crate) enum Selected {
    /// At this new node, which needs an evaluation.
    Leaf(u32),
    /// At a node that needs no evaluation. Its values have been backed up.
    BackedUp,
    /// At a leaf that already waits for its evaluation. The tree is unchanged.
    Collision,
}

impl<G: Game> Tree<G> {
    /// Follows `branch`, and goes on down the tree until the simulation ends.
    ///
    /// `state` starts as the position that `branch` leaves. If the result is a [`Selected::Leaf`], `state` is then the
    /// leaf's position and `moves` holds its legal moves.
    pub fn select_leaf(
        &mut self,
        mut branch: Branch,
        state: &mut G,
        moves: &mut Vec<G::Move>,
        config: &SearchConfig,
        random: &mut Random,
    ) -> Selected {
        let mut new_nodes = 0;
        let last = loop {
            let chosen = self.edges[branch.edge].chosen;
            let mut node = self.edges[branch.edge].child;
            if node == NONE {
                state.play(chosen);
                node = self.expand(branch, state, moves);
                new_nodes += 1;
                if self.node(node).kind == NodeKind::Pending {
                    self.add_virtual_visits(node, 1);
                    return Selected::Leaf(node);
                }
            } else if matches!(self.node(node).kind, NodeKind::Decision | NodeKind::Chance) {
                // At the other kinds of node the simulation ends, and does not need the position.
                state.play(chosen);
            }

            branch = match self.node(node).kind {
                NodeKind::Pending => return Selected::Collision,
                NodeKind::Proven(_) => break node,
                _ if new_nodes >= MAX_NEW_NODES => break node,
                NodeKind::Decision => self.select_by_puct(node, None, config),
                NodeKind::Chance => {
                    let probabilities = self.edges_of(node).iter().map(|edge| edge.prior);
                    self.branch(node, draw_weighted(probabilities, random))
                }
            };
        };
        self.back_up(last, self.node(last).values, 0);
        Selected::BackedUp
    }

    /// Adds the node for `state` under the branch that leads to it.
    fn expand(&mut self, under: Branch, state: &G, moves: &mut Vec<G::Move>) -> u32 {
        match state.status() {
            Status::Over => self.add_proven(under, state.reward(), 0),
            Status::Chance => {
                let outcomes = state.chance_outcomes();
                let total: f32 = outcomes.iter().map(|&(_, weight)| weight).sum();
                let probabilities = outcomes.iter().map(|&(outcome, weight)| (outcome, weight / total));
                self.add(Some(under), NodeKind::Chance, Seat::default(), probabilities)
            }
            Status::Turn(mover) => self.expand_turn(under, state, mover, moves),
        }
    }

    /// A turn needs no evaluation if the rules can see that it is won or lost, or that only one move is safe.
    #[inline]
    fn expand_turn(&mut self, under: Branch, state: &G, mover: Seat, moves: &mut Vec<G::Move>) -> u32 {
        if let Some(result) = result_of_winning_move(state) {
            return self.add_proven(under, result, 1);
        }

        moves.clear();
        state.legal_moves(moves);
        if moves.iter().all(|&chosen| state.loses_at_once(chosen)) {
            return self.add_proven(under, result_of_losing_move(state, moves[0]), PLIES_OF_IMMEDIATE_LOSS);
        }

        let node = self.add(Some(under), NodeKind::Pending, mover, moves.iter().map(|&chosen| (chosen, 1.0)));
        let safe_moves = self.rule_out_losses(node, state);
        if safe_moves == 1 {
            self.node_mut(node).kind = NodeKind::Decision;
        }
        node
    }

    /// Undoes the selection of a leaf whose evaluation will not come. Its node stays in memory, but is cut off.
    pub fn cancel_leaf(&mut self, leaf: u32) {
        self.add_virtual_visits(leaf, -1);
        let parent_edge = self.node(leaf).parent_edge as usize;
        self.edges[parent_edge].child = NONE;
    }

    /// Changes the number of simulations in flight on every edge above `node`.
    fn add_virtual_visits(&mut self, mut node: u32, change: i16) {
        while self.node(node).parent != NONE {
            let parent_edge = self.node(node).parent_edge as usize;
            let edge = &mut self.edges[parent_edge];
            edge.in_flight = edge.in_flight.wrapping_add_signed(change);
            node = self.node(node).parent;
        }
    }
}
