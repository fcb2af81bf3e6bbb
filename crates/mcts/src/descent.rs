//! One simulation's way down a tree.
//!
//! Chance events and forced moves are passed through with no evaluation, so every leaf is a real decision.

use game_rules::{Game, Random, Seat, Status, Values, draw_weighted};

use crate::SearchConfig;
use crate::tree::{Kind, NONE, Tree};

/// The nodes that one descent may add, which bounds it in a game that can cycle through forced moves or dice.
const LONGEST_CHAIN: usize = 256;

pub(crate) enum Reached {
    /// A new node to evaluate. The state is at it, and the list holds its moves.
    Leaf(u32),
    /// A node whose values needed no evaluation, and are backed up.
    Known,
    /// A leaf that is already out. The tree is unchanged.
    Collision,
}

impl<G: Game> Tree<G> {
    /// Follows `edge` from `node`, whose position is `state`, and goes on until the simulation ends.
    pub fn descend(
        &mut self,
        (mut node, mut edge): (u32, usize),
        state: &mut G,
        moves: &mut Vec<G::Move>,
        config: &SearchConfig,
        random: &mut Random,
    ) -> Reached {
        let mut added = 0;
        loop {
            let mut child = self.edges[edge].child;
            if child == NONE {
                state.play(self.edges[edge].chosen);
                added += 1;
                child = self.expand((node, edge), state, moves);
                if self.node(child).kind == Kind::Waiting {
                    self.mark_in_flight(child, 1);
                    return Reached::Leaf(child);
                }
            } else if matches!(self.node(child).kind, Kind::Choice | Kind::Chance) {
                state.play(self.edges[edge].chosen);
            }
            node = child;
            edge = match self.node(node).kind {
                Kind::Waiting => return Reached::Collision,
                Kind::Proven(_) => break,
                _ if added >= LONGEST_CHAIN => break,
                Kind::Choice => self.select(node, None, config),
                Kind::Chance => {
                    let probabilities = self.edges_of(node).iter().map(|edge| edge.prior);
                    self.node(node).first_edge as usize + draw_weighted(probabilities, random)
                }
            };
        }
        self.back_up(node, self.node(node).values, 0);
        Reached::Known
    }

    fn expand(&mut self, link: (u32, usize), state: &G, moves: &mut Vec<G::Move>) -> u32 {
        match state.status() {
            Status::Over => self.add_proven(link, state.result(), 0),
            Status::Chance => {
                let outcomes = state.chance_outcomes();
                let total: f32 = outcomes.iter().map(|outcome| outcome.1).sum();
                let edges = outcomes.iter().map(|&(outcome, weight)| (outcome, weight / total));
                self.add(Some(link), Kind::Chance, Seat::default(), edges)
            }
            Status::Turn(mover) => {
                if let Some(winning) = state.winning_move() {
                    let mut won = state.clone();
                    won.play(winning);
                    return self.add_proven(link, won.result(), 1);
                }
                moves.clear();
                state.legal_moves(moves);
                if moves.iter().all(|&chosen| state.loses_at_once(chosen)) {
                    let mut lost = state.clone();
                    lost.play(moves[0]);
                    lost.winning_move().into_iter().for_each(|winning| lost.play(winning));
                    return self.add_proven(link, lost.result(), 2);
                }
                let node = self.add(Some(link), Kind::Waiting, mover, moves.iter().map(|&chosen| (chosen, 1.0)));
                if self.rule_out_losses(node, state) == 1 {
                    self.nodes[node as usize].kind = Kind::Choice;
                }
                node
            }
        }
    }

    /// Marks the moves of `node` that lose at once as proven, without making their children, and counts the others.
    #[inline]
    pub fn rule_out_losses(&mut self, node: u32, state: &G) -> usize {
        let edges = self.node(node).edges();
        let mut left = edges.len();
        for edge in self.edges[edges].iter_mut().filter(|edge| state.loses_at_once(edge.chosen)) {
            (edge.prior, edge.q, edge.proven) = (0.0, -1.0, true);
            left -= 1;
        }
        left
    }

    pub fn add_proven(&mut self, link: (u32, usize), values: Values, plies: u16) -> u32 {
        let node = self.add(Some(link), Kind::Proven(plies), Seat::default(), std::iter::empty());
        self.nodes[node as usize].values = values;
        node
    }

    /// Adds or takes back a visit in flight on every edge above `node`.
    pub fn mark_in_flight(&mut self, mut node: u32, change: i16) {
        while self.node(node).parent != NONE {
            let edge = self.node(node).edge as usize;
            self.edges[edge].in_flight = self.edges[edge].in_flight.wrapping_add_signed(change);
            node = self.node(node).parent;
        }
    }
}
