//! Exact results. They start at finished games and at short wins that the rules can see, and spread towards the root.

use game_rules::{Game, Scoring, Seat, Status, Values};

use crate::tree::{Branch, Edge, NONE, NodeKind, Tree};

/// The [`Tree::proven_result`] of a move that is not known to win or to lose.
pub(crate) const UNDECIDED: i8 = 0;

/// A move that loses at once ends the game in two plies: the move itself and the winning reply.
pub(crate) const PLIES_OF_IMMEDIATE_LOSS: u16 = 2;

impl<G: Game> Tree<G> {
    /// 1 for a move that is proven to win, -1 for one that is proven to lose, and otherwise [`UNDECIDED`].
    #[inline]
    pub fn proven_result(edge: &Edge<G::Move>) -> i8 {
        if edge.proven && G::SCORING == Scoring::WinLoss { edge.q as i8 } else { UNDECIDED }
    }

    /// The plies within which the game ends after a proven move, counting that move.
    pub fn plies_to_end(&self, proven: &Edge<G::Move>) -> u16 {
        let child = self.nodes.get(proven.child as usize);
        match child.map(|child| child.kind) {
            Some(NodeKind::Proven(plies)) => plies.saturating_add(1),
            // The only moves that are proven without a proven child are those that lose at once.
            _ => PLIES_OF_IMMEDIATE_LOSS,
        }
    }

    /// Ranks moves that have the same proven result. The quickest win and the slowest loss rank highest.
    pub fn distance_rank(&self, edge: &Edge<G::Move>) -> i32 {
        match Self::proven_result(edge) {
            UNDECIDED => 0,
            result => -i32::from(result) * i32::from(self.plies_to_end(edge)),
        }
    }

    /// Adds a node with exact `values`, from which the game ends within `plies`.
    pub fn add_proven(&mut self, under: Branch, values: Values, plies: u16) -> u32 {
        let node = self.add(Some(under), NodeKind::Proven(plies), Seat::default(), std::iter::empty());
        self.node_mut(node).values = values;
        node
    }

    /// Marks the moves of `node` that lose at once as proven, without making their children. Returns the number of
    /// the other moves.
    #[inline]
    pub fn rule_out_losses(&mut self, node: u32, state: &G) -> usize {
        let edges = self.edges_of_mut(node);
        let mut safe_moves = edges.len();
        for edge in edges {
            if state.loses_at_once(edge.chosen) {
                edge.prior = 0.0;
                edge.q = -1.0;
                edge.proven = true;
                safe_moves -= 1;
            }
        }
        safe_moves
    }

    /// Marks `node` as proven if its mover has a proven win, or if all its children are proven.
    pub fn try_to_prove(&mut self, node: u32) {
        let edges = self.edges_of(node);
        let proof = match self.node(node).kind {
            NodeKind::Chance => self.prove_chance(edges),
            _ => self.prove_decision(edges),
        };
        if let Some((values, plies)) = proof {
            let node = self.node_mut(node);
            node.values = values;
            node.kind = NodeKind::Proven(plies);
        }
    }

    /// The expected values of a chance event and the most plies to the end, if all its outcomes are proven.
    fn prove_chance(&self, outcomes: &[Edge<G::Move>]) -> Option<(Values, u16)> {
        if !outcomes.iter().all(|edge| edge.proven) {
            return None;
        }
        let mut expected = Values::default();
        for edge in outcomes {
            expected.add_weighted(&self.node(edge.child).values, edge.prior);
        }
        let plies = outcomes.iter().map(|edge| self.plies_to_end(edge)).max().unwrap_or(0);
        Some((expected, plies))
    }

    /// The values of the best move and its plies to the end, if it is certain which move is best.
    fn prove_decision(&self, moves: &[Edge<G::Move>]) -> Option<(Values, u16)> {
        let is_settled =
            moves.iter().all(|edge| edge.proven) || moves.iter().any(|edge| Self::proven_result(edge) > UNDECIDED);
        if !is_settled {
            return None;
        }
        let rank = |edge: &Edge<G::Move>| (edge.q, self.distance_rank(edge));
        let candidates = moves.iter().filter(|edge| edge.proven && edge.child != NONE);
        let best = candidates.reduce(|best, edge| if rank(edge) > rank(best) { edge } else { best })?;
        Some((self.node(best.child).values, self.plies_to_end(best)))
    }
}

/// The game's result after the mover's [`Game::winning_move`], if there is one.
#[inline]
pub(crate) fn result_of_winning_move<G: Game>(state: &G) -> Option<Values> {
    let winning = state.winning_move()?;
    let mut won = state.clone();
    won.play(winning);
    Some(won.reward())
}

/// The game's result after a move that [loses at once](Game::loses_at_once).
pub(crate) fn result_of_losing_move<G: Game>(state: &G, losing: G::Move) -> Values {
    let mut lost = state.clone();
    lost.play(losing);
    result_of_winning_move(&lost).unwrap_or_else(|| lost.reward())
}

/// The game's result if, whatever the reply to `chosen`, the mover then has a [`Game::winning_move`].
/// `replies` is only a buffer.
pub(crate) fn wins_in_two<G: Game>(state: &G, chosen: G::Move, replies: &mut Vec<G::Move>) -> Option<Values> {
    let mut after_move = state.clone();
    after_move.play(chosen);
    if !matches!(after_move.status(), Status::Turn(_)) {
        return None;
    }

    replies.clear();
    after_move.legal_moves(replies);
    let mut result = None;
    for &reply in replies.iter() {
        let mut after_reply = after_move.clone();
        after_reply.play(reply);
        let is_movers_turn_again = after_reply.status() == state.status();
        if !is_movers_turn_again {
            return None;
        }
        result = Some(result_of_winning_move(&after_reply)?);
    }
    result
}
