//! A check that an encoder keeps the promises of [`Encoder`], for that encoder's own tests.

use std::collections::HashSet;

use game_rules::conformance::Violation;
use game_rules::{Game, Random, Status, random_move, seeded};

use crate::{Encoder, PolicyIndex, Spec, read_active_features};

/// Encodes every turn of `games` random games under every symmetry, and gives the first fault.
pub fn check<G: Game>(encoder: &dyn Encoder<G>, setup: &G::Setup, games: u64) -> Result<(), Violation> {
    let spec = encoder.spec();
    for game in 0..games {
        let random = &mut seeded(&[game]);
        let mut state = G::start(setup, random);
        if encoder.check(&state).is_err() {
            return Err(Violation::new("the encoder can show the games of the set-up", &state));
        }
        let mut turns = Vec::new();
        while let Some(chosen) = random_move(&state, random) {
            if state.status() != Status::Chance {
                turns.push(state.clone());
                for symmetry in 0..spec.symmetries {
                    check_turn(encoder, &spec, &state, symmetry, random)?;
                }
            }
            state.play(chosen);
        }
        for turn in &turns {
            check_targets(encoder, &spec, turn, &state)?;
        }
    }
    Ok(())
}

fn check_targets<G: Game>(encoder: &dyn Encoder<G>, spec: &Spec, state: &G, end: &G) -> Result<(), Violation> {
    let limit = if spec.bounded { 1.0 } else { f32::MAX };
    for symmetry in 0..spec.symmetries {
        let mut targets = vec![0.0; spec.extra_outputs()];
        encoder.encode_targets(state, end, symmetry, &mut targets);
        if !targets.iter().all(|target| target.abs() <= limit) {
            return Err(Violation::new("extra targets are within the range of values", state));
        }
    }
    Ok(())
}

fn check_turn<G: Game>(
    encoder: &dyn Encoder<G>,
    spec: &Spec,
    state: &G,
    symmetry: usize,
    random: &mut Random,
) -> Result<(), Violation> {
    let require = |holds: bool, promise: &'static str| if holds { Ok(()) } else { Err(Violation::new(promise, state)) };
    let encode_public = |state: &G, moves: &[G::Move]| {
        let mut features = vec![0; spec.public_width()];
        let mut indices = Vec::new();
        encoder.encode(state, moves, symmetry, &mut features, &mut indices);
        (features, indices)
    };

    // All that can be checked of the hidden inputs is that they fit their part of the row, which panics if they do not.
    let mut hidden_features = vec![0; spec.width() - spec.public_width()];
    encoder.encode_hidden(state, symmetry, &mut hidden_features);
    require(state.seats() <= spec.seats, "there is a value for every seat")?;

    let moves = state.moves();
    let (features, indices) = encode_public(state, &moves);
    let indices_fit = indices.iter().all(|index| index.index() < spec.policy_size());
    let is_complete = indices.len() == moves.len() * spec.indices_per_move;
    // Several indices describe a move, and two moves may be alike. A single index names it.
    let distinct: HashSet<&PolicyIndex> = indices.iter().collect();
    let tells_moves_apart = spec.indices_per_move > 1 || distinct.len() == moves.len();
    require(indices_fit && is_complete && tells_moves_apart, "each move has its own index")?;

    for (input, list) in spec.inputs.iter().zip([&features, &hidden_features]) {
        let exists = |feature: u16| usize::from(feature) < input.size();
        require(input.sparse.is_none() || read_active_features(list).all(exists), "every active feature exists")?;
    }

    let (features_without_policy, _) = encode_public(state, &[]);
    require(features_without_policy == features, "features do not depend on whether a policy is wanted")?;

    let other_world = state.sample_world(random);
    require(encode_public(&other_world, &moves) == (features, indices), "public inputs show nothing hidden")
}
