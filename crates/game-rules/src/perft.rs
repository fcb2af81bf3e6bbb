use crate::Game;

/// Counts the sequences of `depth` moves from `state`, which is the usual check of a move generator.
///
/// A line ends where the game has no [`Game::continuations`].
pub fn perft<G: Game>(state: &G, depth: u32) -> u64 {
    count(state, depth, &mut Vec::new())
}

fn count<G: Game>(state: &G, depth: u32, stack: &mut Vec<G::Move>) -> u64 {
    if depth == 0 {
        return 1;
    }
    let base = stack.len();
    state.continuations(stack);
    let total = if depth == 1 {
        (stack.len() - base) as u64
    } else {
        (base..stack.len())
            .map(|index| {
                let mut next = state.clone();
                next.play(stack[index]);
                count(&next, depth - 1, stack)
            })
            .sum()
    };
    stack.truncate(base);
    total
}
