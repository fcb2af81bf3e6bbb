//! `advise`, and `review` of the games that it and `play` save.

use system_tests::{Sandbox, assert_contains, assert_lacks, number};

/// Three rounds of two cards, one and two, with a slip in nearly every kind of entry.
const FIRST_SITTING: &str =
    "Ann\nAnn, Bo, Cy\nDi\ncy\n7♠\nas\nas ks\n0\n0 2\n1 0\nas 10h ks\nas 2s 3s\n\n4s 5s\n2h\n9d\n";
const SECOND_SITTING: &str = "undo\n3d\n0 0 0\n4d 5d\n\n2c\n3h 4h\n1 0 0\nah 3h 5h\nkh 4h 6h\nas\nquit\n";

#[test]
fn whole_game_under_openspiels_rules_is_followed_resumed_and_reviewed() {
    let sandbox = Sandbox::new();
    let first = sandbox.run_with_input("advise --rules oh_hell --cards 2 --worlds 8", FIRST_SITTING);
    first.assert_status(0);
    assert_lacks(&first.log(), "not trained on these rules");
    for refusal in ["players, not 1", "`Di` is not one of", "has 2, and that is 1", "may not bid 2", "in your own hand"]
    {
        assert_contains(&first.out, refusal);
    }
    assert_contains(&first.out, "bid 2     12.0           100%");
    assert_contains(&first.out, "Ann takes the trick.");

    let second = sandbox.run_with_input("advise --worlds 8", SECOND_SITTING);
    second.assert_status(0);
    assert_contains(&second.out, "Took back: hand 9D.");
    let totals = second.out.lines().rfind(|line| line.starts_with("Total")).unwrap();
    assert_eq!(totals.split_whitespace().collect::<Vec<_>>(), ["Total", "22", "20", "13"]);
    assert_contains(&second.out, "Ann wins.");
    assert_contains(&second.out, "the game is over");

    let review = sandbox.ok("review blob-game.json --worlds 8");
    assert_contains(&review.out, "In round 1, this cost");
    assert_contains(&review.out, "You chose bid 0, for 2.0 points and a 0% chance");
    assert_contains(&review.out, "Better was bid 2, for 12.0 points and a 100% chance");
}

#[test]
fn saved_games_and_other_files_are_never_replaced() {
    let sandbox = Sandbox::new();
    sandbox.write("notes.json", "{}");
    sandbox.refused("advise notes.json", 2, "is not a saved game of Blob");
    sandbox.run_with_input("advise game.json", "Ann Bo Cy\nBo\n").assert_status(0);
    let saved = sandbox.read("game.json");
    sandbox.refused("advise game.json --cards 3", 2, "holds a game with rules of its own");
    sandbox.refused("play blob --save game.json", 2, "already holds a game");
    assert_eq!(sandbox.read("game.json"), saved);
}

#[test]
fn game_of_play_is_saved_with_its_rules_and_reviewed() {
    let sandbox = Sandbox::new();
    sandbox
        .write("ours.ron", "// Ours.\n(Points: (bonus: 20), Trumps: \"Turned\", rounds: [1, 1], forbidden_bid: false)");
    let played =
        sandbox.run_with_input("play blob --players 3 --rules ours.ron --simulations 0 --save g", "0\n\n0\n\n");
    played.assert_status(0);
    assert_contains(&played.log(), "points.bonus is 20 and not 10");
    assert_contains(&played.out, "is turned");
    assert_lacks(&played.out, "not a legal move");

    let decisions = sandbox.ok("review g --worlds 8 --json").json();
    assert_eq!(decisions.len(), 2);
    assert!(number(&decisions[0]["cost"]) >= number(&decisions[1]["cost"]));
    for decision in decisions {
        assert_eq!(decision["played"]["move"], "0");
        assert_eq!(decision["position"]["rules"]["points"]["bonus"], 20);
    }
}
