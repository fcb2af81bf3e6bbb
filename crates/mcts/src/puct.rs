//! Selection by `Q + c * prior * sqrt(visits) / (1 + move's visits)` (Silver et al., 2017).
//!
//! A visit in flight counts as a visit that came back worse than the parent: that is virtual loss.

use game_rules::{Game, Scoring};

use crate::SearchConfig;
use crate::tree::{Edge, Tree};

impl<G: Game> Tree<G> {
    /// The index of the edge to follow from `node`. `priors` replaces those on its edges.
    #[inline]
    pub fn select(&self, node: u32, priors: Option<&[f32]>, config: &SearchConfig) -> usize {
        let parent = self.node(node);
        let edges = &self.edges[parent.edges()];
        let value = self.utility(&parent.values, parent.mover);
        let in_flight: u32 = edges.iter().map(|edge| u32::from(edge.in_flight)).sum();
        let reach = config.exploration * ((parent.visits + in_flight).max(1) as f32).sqrt();
        let (unvisited, virtual_value) = (value - config.first_play_reduction, value - config.virtual_loss);
        let mut best = (0, f32::NEG_INFINITY);
        for (index, edge) in edges.iter().enumerate() {
            let (visits, flying) = (edge.visits as f32, f32::from(edge.in_flight));
            let q = match (edge.visits, edge.in_flight) {
                (0, 0) => unvisited,
                (_, 0) => edge.q,
                _ => (edge.q * visits + virtual_value * flying) / (visits + flying),
            };
            let prior = priors.map_or(edge.prior, |priors| priors[index]);
            let score = q + reach * prior / (1.0 + visits + flying) + 1e6 * f32::from(Self::verdict(edge));
            if score > best.1 {
                best = (index, score);
            }
        }
        parent.first_edge as usize + best.0
    }

    /// 1 for a move that is proven to win, -1 for one proven to lose, and otherwise 0.
    #[inline]
    pub fn verdict(edge: &Edge<G::Move>) -> i8 {
        if edge.proven && G::SCORING == Scoring::WinLoss { edge.q as i8 } else { 0 }
    }
}
