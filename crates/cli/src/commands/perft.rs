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
    let Some(below) = arguments.depth.checked_sub(1) else { return Ok(print(1)?) };
    let (mut moves, mut total) = (Vec::new(), 0);
    state.continuations(&mut moves);
    for chosen in moves {
        let mut next = state.clone();
        next.play(chosen);
        let count = game_rules::perft(&next, below);
        print(format!("{}: {count}", state.move_text(chosen)))?;
        total += count;
    }
    Ok(print(total)?)
}
