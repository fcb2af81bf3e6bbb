//! Go's rules and notation.

use game_rules::go::{Move, Setup};
use game_rules::{Game, Go, Notation, Seat, Status, Values, conformance, seeded};

/// Black has just taken a ko at C2.
const KO: &str = "size=5 B1 C1 A2 D2 B3 C3 pass B2 C2";
/// Black has the three left columns, and White the two right ones.
const WALLS: &str = "size=5 komi=0.5 C1 D1 C2 D2 C3 D3 C4 D4 C5 D5";

fn position(text: &str) -> Go {
    Go::parse_position(text).unwrap()
}

fn refusal(text: &str) -> String {
    Go::parse_position(text).unwrap_err().to_string()
}

#[test]
fn rules_conform_on_small_and_large_boards() {
    for (size, games) in [(5, 200), (9, 30), (19, 1)] {
        conformance::check::<Go>(&Setup::new(size, 7.0), games).unwrap();
    }
}

#[test]
fn ko_may_be_taken_back_only_after_the_board_has_changed() {
    assert!(refusal(&format!("{KO} B2")).contains("move 10: B2 is not legal: it would repeat"));
    assert_eq!(position(&format!("{KO} E5 E4 B2")).board().stones(Seat::new(0)).len(), 4);
}

/// Black gives up two stones and takes one back, which would bring back the board of three moves ago with the other
/// side to move. Only positional superko forbids that.
#[test]
fn superko_forbids_a_longer_cycle() {
    let two_given_up = "size=5 A1 A2 C2 B2 D1 pass B1 C1";
    assert_eq!(position(two_given_up).board().stones(Seat::new(0)).len(), 2);

    let repeated = "size=5 B1 A2 C2 B2 D1 pass A1 C1 B1";
    assert!(refusal(repeated).contains("move 9: B1 is not legal: it would repeat"));
    // With another board before the two stones, the same capture is legal.
    assert!(Go::parse_position(&format!("{two_given_up} B1")).is_ok());
}

#[test]
fn suicide_is_forbidden_unless_it_captures() {
    assert!(refusal("A2 E5 B1 A1").contains("suicide"));
    assert!(refusal("A2 A1 B2 E5 C1 B1").contains("suicide"));
    assert_eq!(position("A2 A3 B1 B2 E5 C1 E6 A1").board().stones(Seat::new(0)).len(), 2);
}

#[test]
fn area_is_stones_and_the_regions_that_only_they_touch() {
    let end = position(&format!("{WALLS} pass pass"));
    assert_eq!((end.status(), end.lead()), (Status::Over, 4.5));
    assert_eq!(end.result(), Values::win(Seat::new(0), 2));
    assert_eq!(end.with_komi(5.0).unwrap().result(), Values::default());

    // A stone that nobody has captured is alive, and its region is nobody's.
    assert_eq!(position(&format!("{WALLS} pass A1")).lead(), -6.5);
}

#[test]
fn reward_grows_with_the_margin() {
    let end = position(&format!("{WALLS} pass pass"));
    let rewards = [5.5, 5.0, 4.5, -20.0].map(|komi| end.with_komi(komi).unwrap().reward()[Seat::new(0)]);
    assert!(rewards[0] < -0.8 && rewards[1] == 0.0 && 0.8 < rewards[2] && rewards[2] < rewards[3] && rewards[3] < 1.0);
}

#[test]
fn second_pass_is_a_winning_move_only_when_all_is_claimed() {
    assert_eq!(position(&format!("{WALLS} A1 pass")).winning_move(), Some(Move::Pass));
    assert_eq!(position(&format!("{WALLS} pass")).winning_move(), None);
    assert_eq!(position("C3 G7 C4 pass").winning_move(), None);
}

#[test]
fn self_play_varies_the_komi_and_matches_do_not() {
    let mut setup = Setup::default();
    setup.other_komis = 1.0;
    let random = &mut seeded(&[]);
    let starts: Vec<Go> = (0..200).map(|_| Go::start(&setup, random)).collect();
    assert!(starts.iter().any(|start| start.komi() == -0.5) && starts.iter().any(|start| start.komi() == 15.5));
    assert!(starts.iter().all(|start| start.rules_unlike(&setup).is_empty()));
    assert_eq!(Go::series(&setup, random)[0].start.komi(), 7.5);
    assert_eq!(position("komi=6.5").rules_unlike(&Setup::default()), ["komi is 6.5 and not 7.5"]);
}

#[test]
fn position_is_read_however_it_is_written() {
    for text in ["e5 c3 PASS", "E5,C3, pass", "size=9 komi=7.5 E5 C3 pass # a remark"] {
        assert_eq!(position(text), position("E5 C3 pass"), "{text}");
    }
    assert_eq!(position("start"), Go::default());
    let corner = position("size=19 T19");
    assert_eq!(corner.move_text(corner.last_move().unwrap()), "T19");
}

#[test]
fn faulty_position_is_refused_by_cause() {
    for (text, cause) in [
        ("E5 E5", "move 2: E5 is not legal: a stone is there"),
        ("I5", "no column I"),
        ("K10", "A1 to J9"),
        ("E0", "A1 to J9"),
        ("pass pass E5", "ended the game"),
        ("size=4", "5 to 19"),
        ("size=300", "5 to 19"),
        ("komi=7.3", "halves"),
        ("komi=NaN", "halves"),
        ("handicap=2", "not a setting"),
    ] {
        assert!(refusal(text).contains(cause), "{text}: {}", refusal(text));
    }
}
