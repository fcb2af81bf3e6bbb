//! The legal moves and results of Othello and Go agree with OpenSpiel's.

use game_rules::{Go, Notation, Othello, Seat, Status};
use serde_json::Value;
use system_tests::{count, note, number, peers, text};

const SCRIPT: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/system/open_spiel_games.py");

/// Compares random games from `start`, and gives the number that were compared to their ends. `is_known_difference`
/// says which of OpenSpiel's moves may be illegal here. A game is compared only until such a move is played.
fn compare<G: Notation>(name: &str, start: &str, games: usize, is_known_difference: fn(&G, &str) -> bool) -> usize {
    let mut whole_games = 0;
    'games: for line in peers::python(&[SCRIPT, name, &games.to_string()]).lines() {
        let game: Value = serde_json::from_str(line).unwrap();
        let mut state = G::parse_position(start).unwrap();
        for turn in game["turns"].as_array().unwrap() {
            assert_eq!(state.status(), Status::Turn(Seat::new(count(&turn["mover"]) as usize)), "{state:?}");
            let mut ours: Vec<String> =
                state.moves().iter().map(|&chosen| state.move_text(chosen).to_lowercase()).collect();
            ours.sort();
            let theirs = turn["legal"].as_array().unwrap().iter().map(text);
            let is_common = |name: &&str| ours.iter().any(|own| own == name) || !is_known_difference(&state, name);
            assert_eq!(ours, theirs.filter(is_common).collect::<Vec<_>>(), "{state:?}");

            let Ok(chosen) = state.parse_move(text(&turn["played"])) else { continue 'games };
            state.play(chosen);
        }
        assert_eq!(state.status(), Status::Over, "{state:?}");
        assert_eq!(f64::from(state.result()[Seat::new(0)]), number(&game["returns"][0]), "{state:?}");
        whole_games += 1;
    }
    whole_games
}

#[test]
fn othello_agrees() {
    if peers::has_python_module("pyspiel") {
        assert_eq!(compare::<Othello>("othello", "start", 1000, |_, _| false), 1000);
    }
}

/// OpenSpiel allows a move that repeats a board, other than by a simple ko, and calls the game a draw.
fn repeats_board(state: &Go, name: &str) -> bool {
    state.parse_move(name).is_err_and(|error| error.to_string().contains("repeat"))
}

#[test]
fn go_agrees_apart_from_superko() {
    if !peers::has_python_module("pyspiel") {
        return;
    }
    for (size, komi, games) in [(9, 7.5, 1000), (5, 0.0, 200), (19, 7.5, 4)] {
        // By default OpenSpiel stops a game after twice as many moves as the board has points.
        let name = format!("go(board_size={size},komi={komi:?},max_game_length=10000)");
        let whole_games = compare(&name, &format!("size={size} komi={komi}"), games, repeats_board);
        note(&format!("{whole_games} of {games} games of {size}x{size} Go had no repeated board"));
        assert!(10 * whole_games > 9 * games, "{whole_games}");
    }
}
