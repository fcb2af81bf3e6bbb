//! A check that an encoder keeps the promises of [`Encoder`], for that encoder's own tests.

use std::collections::HashSet;

use game_rules::conformance::Violation;
use game_rules::{Game, Status, random_move, seeded};

use crate::Encoder;

/// Encodes every turn of `games` random games under every symmetry, and gives the first fault.
pub fn check<G: Game>(encoder: &dyn Encoder<G>, setup: &G::Setup, games: u64) -> Result<(), Violation> {
    let spec = encoder.spec();
    for game in 0..games {
        let random = &mut seeded(&[game]);
        let mut state = G::start(setup, random);
        while let Some(chosen) = random_move(&state, random) {
            for symmetry in (0..spec.symmetries).filter(|_| state.status() != Status::Chance) {
                let public = |state: &G, moves: &[G::Move]| {
                    let (mut features, mut indices) = (vec![0; spec.public_width()], Vec::new());
                    encoder.encode(state, moves, symmetry, &mut features, &mut indices);
                    (features, indices)
                };
                encoder.encode_hidden(&state, symmetry, &mut vec![0; spec.width() - spec.public_width()]);
                let moves = state.moves();
                let seen = public(&state, &moves);
                let distinct: HashSet<_> = seen.1.iter().filter(|index| index.index() < spec.policy_size()).collect();
                let promises = [
                    (state.seats() <= spec.seats, "there is a value for every seat"),
                    (distinct.len() == moves.len() && seen.1.len() == moves.len(), "each move has its own index"),
                    (public(&state, &[]).0 == seen.0, "features do not depend on whether a policy is wanted"),
                    (public(&state.sample_world(random), &moves) == seen, "public inputs show nothing hidden"),
                ];
                if let Some((_, promise)) = promises.iter().find(|(kept, _)| !kept) {
                    return Err(Violation::new(promise, &state));
                }
            }
            state.play(chosen);
        }
    }
    Ok(())
}
