//! Counts move sequences, to check a move generator.

use crate::Game;

/// Counts the sequences of `depth` moves from `state`, which is the usual check of a move generator.
///
/// A line ends where the game has no [`Game::continuations`]. It then counts only under
/// [`Game::PERFT_COUNTS_SHORT_GAMES`].
pub fn perft<G: Game>(state: &G, depth: u32) -> u64 {
    count(state, depth, &mut Vec::new())
}

/// `stack` holds the moves of every ply of the current line, so that one allocation serves them all.
fn count<G: Game>(state: &G, depth: u32, stack: &mut Vec<G::Move>) -> u64 {
    if depth == 0 {
        return 1;
    }
    let first = stack.len();
    state.continuations(stack);
    let own_moves = first..stack.len();

    if own_moves.is_empty() {
        return G::PERFT_COUNTS_SHORT_GAMES.into();
    }

    let mut total = 0;
    if depth == 1 {
        total = own_moves.len() as u64;
    } else {
        for index in own_moves {
            let mut next = state.clone();
            next.play(stack[index]);
            total += count(&next, depth - 1, stack);
        }
    }
    stack.truncate(first);
    total
}
