//! Othello's rules, notation and files.

use game_rules::othello::{Move, records};
use game_rules::{Game, NoSetup, Notation, Othello, ReadError, Seat, Status, Transcript, Values};
use game_rules::{conformance, perft, random_move, seeded};

/// Black takes every disc with its fifth move.
const SHORTEST_GAME: &str = "e6f4e3f6g5d6e7f5c5";
/// After these moves Black must pass.
const BEFORE_PASS: &str = "d3c3b3b2f5a3a1c1";

fn position(text: &str) -> Othello {
    Othello::parse_position(text).unwrap()
}

fn read(text: &str) -> Vec<Result<Transcript<Othello>, ReadError>> {
    records::Reader::new(text.as_bytes()).collect()
}

#[test]
fn rules_conform() {
    conformance::check::<Othello>(&NoSetup {}, 200).unwrap();
}

/// The counts are Aart Bik's.
#[test]
fn perft_agrees_with_the_published_counts() {
    let counts = [4, 12, 56, 244, 1396, 8200, 55_092, 390_216, 3_005_288, 24_571_284, 212_258_800];
    for (depth, count) in (1..).zip(counts) {
        assert_eq!(perft(&Othello::default(), depth), count, "depth {depth}");
    }
}

#[test]
fn winner_is_given_the_empty_squares() {
    let end = position(SHORTEST_GAME);
    assert_eq!((end.status(), end.scores()), (Status::Over, [64, 0]));
    assert_eq!(end.result(), Values::win(Seat::new(0), 2));
}

#[test]
fn pass_is_legal_only_when_forced_and_may_be_left_out() {
    assert_eq!(position(BEFORE_PASS).moves(), [Move::PASS]);
    for pass in ["pass", "PA", " -- ", "ps"] {
        assert_eq!(position(&format!("{BEFORE_PASS}{pass}e3")), position(&format!("{BEFORE_PASS}e3")));
    }
    assert!(Othello::parse_position("f5 pass").unwrap_err().to_string().contains("move 2"));
}

#[test]
fn position_is_read_however_it_is_written() {
    let expected = position("f5d6c3");
    let board = expected.board_text();
    assert_eq!(&board[16..48], "--X--------XX------OXX-----O----");
    let others = [board.clone(), format!("{board}; White to move"), board.to_lowercase().replace('-', ".")];
    for text in ["F5D6C3", "f5 d6 c3", "1. f5 d6 2. c3!", "f5, d6, c3 # the tiger"]
        .into_iter()
        .chain(others.iter().map(|text| &**text))
    {
        assert_eq!(position(text), expected, "{text}");
    }
}

#[test]
fn faulty_position_is_refused_by_cause() {
    let board = Othello::default().board_text();
    for (text, cause) in [
        ("f5a1", "move 2: `a1` is not a legal move"),
        ("f5d", "move 2: `d` does not begin with a square"),
        ("f5i9", "a1 to h8"),
        (&format!("{SHORTEST_GAME}a1"), "already over"),
        (&board[..64], "side to move"),
        (&board.replacen('-', "Z", 1), "'Z' is not a square"),
    ] {
        let error = Othello::parse_position(text).unwrap_err().to_string();
        assert!(error.contains(cause), "{text}: {error}");
    }
}

#[test]
fn games_are_read_back_as_they_were_written() {
    let random = &mut seeded(&[]);
    let mut games = Vec::new();
    for (start, length) in [("start", 200), ("f5d6", 200), ("start", 7), ("start", 0)].into_iter().cycle().take(100) {
        let mut game = Transcript::new(position(start)).tagged("Black", "A \"B\" [C] {D}");
        while let Some(chosen) = random_move(&game.end(), random).filter(|_| game.moves.len() < length) {
            game.moves.push(chosen);
        }
        game.no_target.extend(0..game.moves.len().min(2));
        game.result = Some(if length == 200 { game.end().result() } else { Values::win(Seat::new(1), 2) });
        games.push(game);
    }
    let text = games.iter().map(records::write).collect::<Vec<_>>().join("\n");
    assert_eq!(read(&text).into_iter().map(Result::unwrap).collect::<Vec<_>>(), games);
}

#[test]
fn faulty_game_is_named_and_the_others_are_read() {
    let text = "\u{feff}# Three games\r\nf5d6c3\r\nf5a1\r\n\r\n[Black \"A\"]\r\n[Result \"20-44\"]\r\n1. F5 D6\r\n2. C3 D3\r\n";
    let games = read(text);
    assert_eq!(games.len(), 3);
    assert_eq!(games[0].as_ref().unwrap().end(), position("f5d6c3"));
    assert!(games[1].as_ref().unwrap_err().to_string().starts_with("line 3: move 2"));
    let last = games[2].as_ref().unwrap();
    assert_eq!((last.end(), last.result), (position("f5d6c3d3"), Some(Values::win(Seat::new(1), 2))));
}
