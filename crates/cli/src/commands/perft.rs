//! `tabula perft`: counts the sequences of legal moves, to check the rules against known counts.

use anyhow::Result;
use game_rules::{Notation, seeded};

use crate::arguments::{Perft, read_position};
use crate::output::print;

/// Prints the count under each first move, and then the whole.
pub(crate) fn perft<G: Notation>(arguments: &Perft) -> Result<()> {
    let state = match &arguments.position {
        Some(text) => read_position(text)?,
        None => G::start(&G::Setup::default(), &mut seeded(&[])),
    };
    let Some(remaining_depth) = arguments.depth.checked_sub(1) else { return Ok(print(1)?) };

    let mut moves = Vec::new();
    state.continuations(&mut moves);
    if moves.is_empty() {
        return Ok(print(game_rules::perft(&state, arguments.depth))?);
    }
    let mut total = 0;
    for chosen in moves {
        let mut next = state.clone();
        next.play(chosen);
        let count = game_rules::perft(&next, remaining_depth);
        print(format!("{}: {count}", state.move_text(chosen)))?;
        total += count;
    }
    Ok(print(total)?)
}
