//! The play that a search expects, and the short wins that the rules alone can find.

use game_rules::{Game, Status, Values};

use crate::tree::{Edge, Kind, NONE, Tree};

impl<G: Game> Tree<G> {
    /// The principal variation from the root's move `first`. `state` is the root's.
    pub fn line(&self, mut state: G, first: G::Move) -> Vec<G::Move> {
        let (mut line, mut plies_left) = (Vec::new(), 0);
        let mut next = self.edges_of(0).iter().find(|edge| edge.chosen == first);
        while let Some(edge) = next {
            line.push(edge.chosen);
            state.play(edge.chosen);
            plies_left = if edge.proven { self.plies_to_end(edge) - 1 } else { 0 };
            let replies = if edge.child == NONE { &[] } else { self.edges_of(edge.child) };
            let exact = edge.proven && edge.child != NONE && self.node(edge.child).kind != Kind::Chance;
            let rank =
                |reply: &&Edge<G::Move>| (Self::verdict(reply), self.haste(reply), exact && reply.proven, reply.visits);
            next = replies.iter().filter(|reply| reply.visits > 0).max_by_key(rank);
        }
        // The last two plies of a proof may have come from the rules, and so have no nodes.
        while (1..=2).contains(&plies_left) && matches!(state.status(), Status::Turn(_)) {
            let chosen = state.winning_move().unwrap_or_else(|| state.moves()[0]);
            line.push(chosen);
            state.play(chosen);
            plies_left -= 1;
        }
        line
    }
}

/// The result if, whatever the reply to `chosen`, its mover then has a [`Game::winning_move`].
pub(crate) fn wins_in_two<G: Game>(state: &G, chosen: G::Move, replies: &mut Vec<G::Move>) -> Option<Values> {
    let mut next = state.clone();
    next.play(chosen);
    if !matches!(next.status(), Status::Turn(_)) {
        return None;
    }
    replies.clear();
    next.legal_moves(replies);
    replies.iter().try_fold(None, |_, &reply| {
        let mut last = next.clone();
        last.play(reply);
        (last.status() == state.status()).then_some(())?;
        last.play(last.winning_move()?);
        Some(Some(last.result()))
    })?
}
