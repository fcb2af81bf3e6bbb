//! Carries values, and proofs, from a leaf to its root.

use game_rules::{Game, Values};

use crate::tree::{Edge, Kind, NONE, Tree};

impl<G: Game> Tree<G> {
    /// Counts a visit worth `values` at `node` and above, and takes back `landed` visits in flight on the way.
    pub fn back_up(&mut self, mut node: u32, mut values: Values, landed: u16) {
        let mut from_proof = false;
        loop {
            if from_proof && !matches!(self.node(node).kind, Kind::Proven(_)) {
                self.try_proof(node);
            }
            let current = &mut self.nodes[node as usize];
            current.visits += 1;
            from_proof = matches!(current.kind, Kind::Proven(_));
            if from_proof {
                values = current.values;
            } else {
                current.values.blend(&values, 1.0 / current.visits as f32);
            }
            let (parent, edge, mean) = (current.parent, current.edge as usize, current.values);
            if parent == NONE {
                return;
            }
            let q = self.utility(&mean, self.node(parent).mover);
            let edge = &mut self.edges[edge];
            (edge.q, edge.proven) = (q, from_proof);
            edge.visits += 1;
            edge.in_flight -= landed;
            node = parent;
        }
    }

    /// A node is proven when its mover has a proven win, or when all its children are proven.
    fn try_proof(&mut self, node: u32) {
        let edges = self.edges_of(node);
        let chance = self.node(node).kind == Kind::Chance;
        if !(edges.iter().all(|edge| edge.proven) || !chance && edges.iter().any(|edge| Self::verdict(edge) > 0)) {
            return;
        }
        let (values, plies) = if chance {
            let mut mean = Values::default();
            edges.iter().for_each(|edge| mean.add_weighted(&self.node(edge.child).values, edge.prior));
            (mean, edges.iter().map(|edge| self.plies_to_end(edge)).max().unwrap_or(0))
        } else {
            let rank = |edge: &Edge<G::Move>| (edge.q, self.haste(edge));
            let proven = edges.iter().filter(|edge| edge.proven && edge.child != NONE);
            let Some(best) = proven.reduce(|best, edge| if rank(edge) > rank(best) { edge } else { best }) else {
                return;
            };
            (self.node(best.child).values, self.plies_to_end(best))
        };
        let node = &mut self.nodes[node as usize];
        (node.values, node.kind) = (values, Kind::Proven(plies));
    }

    pub fn plies_to_end(&self, proven: &Edge<G::Move>) -> u16 {
        match self.nodes.get(proven.child as usize).map(|child| child.kind) {
            Some(Kind::Proven(plies)) => plies.saturating_add(1),
            // It loses at once.
            _ => 2,
        }
    }

    /// Ranks moves with the same proven result: the quickest win and the slowest loss are best.
    pub fn haste(&self, edge: &Edge<G::Move>) -> i32 {
        match Self::verdict(edge) {
            0 => 0,
            verdict => -i32::from(verdict) * i32::from(self.plies_to_end(edge)),
        }
    }
}
