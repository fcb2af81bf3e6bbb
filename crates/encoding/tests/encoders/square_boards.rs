//! The encoders of Go and Othello.

use encoding::{Encoder, GoEncoder, OthelloEncoder, OthelloPatternEncoder, read_active_features};
use game_rules::{Go, Notation, Othello};

use crate::encoded;

fn targets<G: Notation>(encoder: &dyn Encoder<G>, state: &G, end: &G, symmetry: usize) -> Vec<f32> {
    let mut targets = vec![0.0; encoder.spec().extra_outputs()];
    encoder.encode_targets(state, end, symmetry, &mut targets);
    targets
}

/// The features in any order, the index of a move, and the extra targets.
fn view<G: Notation>(encoder: &dyn Encoder<G>, [played, next]: [&str; 2], symmetry: usize) -> impl PartialEq + use<G> {
    let state = G::parse_position(played).unwrap();
    let (features, indices) = encoded(encoder, &state, &[state.parse_move(next).unwrap()], symmetry);
    let mut numbers: Vec<i32> = features.iter().map(|&byte| byte.into()).collect();
    if encoder.spec().is_sparse() {
        numbers = read_active_features(&features).map(i32::from).collect();
        numbers.sort_unstable();
    }
    (numbers, indices, targets(encoder, &state, &state, symmetry))
}

#[test]
fn symmetry_shows_the_mirrored_game() {
    let go = GoEncoder::new(9);
    let game = ["B3 A3 A2 G5", "A4"];
    assert!(view(&go, game, 1) == view(&go, ["B7 A7 A8 G5", "A6"], 0));
    assert!(view(&go, game, 4) == view(&go, ["C2 C1 B1 E7", "D1"], 0));
    assert!(view(&go, game, 2) != view(&go, game, 0));

    for othello in [&OthelloEncoder as &dyn Encoder<Othello>, &OthelloPatternEncoder] {
        assert!(view(othello, ["f5d6c3", "d3"], 4) == view(othello, ["e6f4c3", "c4"], 0));
        assert!(view(othello, ["f5d6c3", "d3"], 3) == view(othello, ["c4e3f6", "e6"], 0));
    }
}

#[test]
fn extra_targets_are_seen_from_the_mover() {
    let position = |text: &str| Go::parse_position(&format!("size=5 komi=0 {text}")).unwrap();
    let end = position("C1 D1 C2 D2 C3 D3 C4 D4 C5 D5 pass pass");
    let for_black = targets(&GoEncoder::new(5), &position(""), &end, 0);
    assert_eq!(for_black[..25], [1.0, 1.0, 1.0, -1.0, -1.0].repeat(5));
    assert_eq!(for_black[25], 0.5_f32.tanh());

    let for_white = targets(&GoEncoder::new(5), &position("C1"), &end, 0);
    assert!(for_white.iter().zip(for_black).all(|(white, black)| *white == -black));
}

#[test]
fn encoder_of_go_refuses_another_board() {
    let refusal = GoEncoder::new(13).check(&Go::default()).unwrap_err();
    assert_eq!(refusal, "the network is for a 13x13 board, and this one is 9x9");
}
