//! The tests of `encoding`, in one binary so that they are linked once.

mod blob;
mod chess;
mod connect_four;
mod square_boards;

use std::collections::HashSet;

use encoding::conformance::check;
use encoding::{
    BlobEncoder, BlobProspectEncoder, BlobStakesEncoder, BlobTokenEncoder, ChessEncoder, ChessFeatureEncoder,
    ChessPieceEncoder, ConnectFourEncoder, ConnectFourPatternEncoder, DiceRaceEncoder, Encoder, GoEncoder,
    OthelloEncoder, OthelloPatternEncoder, PolicyIndex,
};
use game_rules::blob::Setup;
use game_rules::{Game, NoSetup, random_move, seeded};

/// A set-up of Blob that deals most rounds at a random table.
fn any_table() -> Setup {
    let mut setup = Setup::default();
    setup.other_tables = 0.8;
    setup
}

/// The public features of a state, and the policy indices of `moves`.
fn encoded<G: Game>(
    encoder: &dyn Encoder<G>,
    state: &G,
    moves: &[G::Move],
    symmetry: usize,
) -> (Vec<i8>, Vec<PolicyIndex>) {
    let mut features = vec![0; encoder.spec().public_width()];
    let mut indices = Vec::new();
    encoder.encode(state, moves, symmetry, &mut features, &mut indices);
    (features, indices)
}

/// Where a move has several indices, conformance allows two moves to share them all, as two cards of Blob may.
#[test]
fn sparse_encoders_of_board_games_tell_every_two_moves_apart() {
    fn check<G: Game<Setup = NoSetup>>(encoder: &dyn Encoder<G>) {
        let indices_per_move = encoder.spec().indices_per_move;
        let random = &mut seeded(&[]);
        for _ in 0..30 {
            let mut state = G::start(&NoSetup {}, random);
            while let Some(chosen) = random_move(&state, random) {
                let moves = state.moves();
                let (_, indices) = encoded(encoder, &state, &moves, 0);
                let distinct: HashSet<_> = indices.chunks(indices_per_move).collect();
                assert_eq!(distinct.len(), moves.len(), "{state:?}");
                state.play(chosen);
            }
        }
    }
    check(&ChessFeatureEncoder);
    check(&ConnectFourPatternEncoder);
    check(&OthelloPatternEncoder);
}

#[test]
fn built_in_encoders_conform() {
    check(&BlobEncoder, &any_table(), 300).unwrap();
    check(&BlobProspectEncoder, &any_table(), 1000).unwrap();
    let mut any_rules = any_table();
    any_rules.other_rules = 0.8;
    check(&BlobStakesEncoder, &any_rules, 300).unwrap();
    check(&BlobTokenEncoder, &any_table(), 300).unwrap();
    check(&ChessEncoder, &NoSetup {}, 40).unwrap();
    check(&ChessFeatureEncoder, &NoSetup {}, 100).unwrap();
    check(&ChessPieceEncoder, &NoSetup {}, 40).unwrap();
    check(&ConnectFourEncoder, &NoSetup {}, 200).unwrap();
    check(&ConnectFourPatternEncoder, &NoSetup {}, 200).unwrap();
    check(&DiceRaceEncoder, &NoSetup {}, 50).unwrap();
    check(&GoEncoder::new(9), &Default::default(), 10).unwrap();
    check(&GoEncoder::new(19), &game_rules::go::Setup::new(19, -361.0), 1).unwrap();
    check(&OthelloEncoder, &NoSetup {}, 30).unwrap();
    check(&OthelloPatternEncoder, &NoSetup {}, 100).unwrap();
}
