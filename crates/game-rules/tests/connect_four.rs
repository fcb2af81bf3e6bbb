//! Connect Four's rules and notation.

use game_rules::{ConnectFour, Game, Notation, Seat, Status, Values, perft, random_move, seeded};
use proptest::prelude::*;

#[test]
fn perft_stops_at_full_columns_and_wins() {
    assert_eq!([6, 7, 8].map(|depth| perft(&ConnectFour::default(), depth)), [117_649, 823_536, 5_673_234]);
}

#[test]
fn full_board_is_a_draw_unless_the_last_stone_wins() {
    let (mut draws, mut wins) = (0, 0);
    for seed in 0..20_000 {
        let (mut state, random, mut plies) = (ConnectFour::default(), &mut seeded(&[seed]), 0);
        let mut could_win = false;
        while let Some(column) = random_move(&state, random) {
            could_win = state.winning_move().is_some();
            state.play(column);
            plies += 1;
        }
        if plies == 42 {
            assert_eq!(state.result(), if could_win { Values::win(Seat::new(1), 2) } else { Values::default() });
            *(if could_win { &mut wins } else { &mut draws }) += 1;
        }
    }
    assert!(draws > 0 && wins > 0);
}

#[test]
fn bad_positions_are_refused_by_move() {
    for (text, cause) in [("48", "move 2: '8'"), ("1111111", "column 1 is full"), ("12121213", "already over")] {
        assert!(ConnectFour::parse_position(text).unwrap_err().to_string().contains(cause), "{text}");
    }
    assert_eq!(ConnectFour::parse_position("44 -3 x"), ConnectFour::parse_position("44"));
}

proptest! {
    #[test]
    fn move_loses_at_once_exactly_when_the_reply_can_win(seed: u64) {
        let (mut state, random) = (ConnectFour::default(), &mut seeded(&[seed]));
        while let Some(column) = random_move(&state, random) {
            let loses = state.loses_at_once(column);
            state.play(column);
            prop_assert_eq!(loses, state.status() != Status::Over && state.winning_move().is_some());
        }
    }

    #[test]
    fn winning_move_is_found_whenever_there_is_one(seed: u64) {
        let (mut state, random) = (ConnectFour::default(), &mut seeded(&[seed]));
        while let Some(column) = random_move(&state, random) {
            let wins = |&column: &_| {
                let mut next = state.clone();
                next.play(column);
                next.status() == Status::Over && next.result() != Values::default()
            };
            prop_assert_eq!(state.winning_move(), state.moves().into_iter().find(wins));
            state.play(column);
        }
    }
}
