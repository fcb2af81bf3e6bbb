//! The commands on Go and Othello: sizes of board, files of games, and reviews.

use system_tests::{Sandbox, TINY, assert_contains, count};

#[test]
fn model_plays_only_its_own_size_of_board() {
    let sandbox = Sandbox::new();
    sandbox.ok(&format!("train go --set rules.size=5 --iterations 1 --games-per-iter 20 {TINY}"));
    sandbox.ok("verify runs/go");
    sandbox.ok("match go runs/go,simulations=2 greedy --games 2");

    let mismatch = "the network is for a 5x5 board, and this one is 9x9";
    let answers = sandbox.run_with_input("analyze runs/go --positions - --json", "size=5 C3\nC3\n").json();
    assert!(answers[0]["best"].is_string());
    assert_eq!(answers[1]["error"], mismatch);
    sandbox.refused("play go --model runs/go --position start", 2, mismatch);
    sandbox.refused("inspect runs/go --position start", 2, mismatch);
    sandbox.refused(&format!("train go --run other --set opponent=runs/go {TINY}"), 2, mismatch);
    assert_contains(&sandbox.run("match go runs/go go --games 2").err, "is for a 9x9 board, and this one is 5x5");
    assert_contains(&sandbox.run_with_input("gtp runs/go", "genmove b\nshowboard").out, "A B C D E\n");
}

#[test]
fn imported_games_on_another_board_are_left_out_of_training() {
    let sandbox = Sandbox::new();
    sandbox.write("games.sgf", "(;SZ[9]RE[B+R];B[ee];W[cc])\n(;SZ[19]RE[W+R];B[pd];W[dp])\n(;SZ[9];B[zz])");
    let ran = sandbox.ok("import games.sgf --json");
    assert_contains(&ran.err, "games.sgf, line 3");
    assert_eq!(count(&ran.first_json()["games"]), 2);

    let ran = sandbox.ok(&format!("train go --iterations 1 --games-per-iter 4 {TINY}"));
    assert_contains(&ran.log(), "training leaves out 1 of the games");
    assert_contains(&sandbox.ok("sgf runs/go --last 1").out, "SZ[9]");
}

#[test]
fn review_of_go_marks_a_bad_move_and_keeps_comments_and_variations() {
    let sandbox = Sandbox::new();
    let game = "(;SZ[9]KM[7.5]PB[Ann]PW[Bo];B[ee]C[Tengen \\] first](;W[aa];B[ce])(;W[cc]C[Better]))";
    sandbox.write("game.sgf", format!("{game}(;SZ[19];B[pd])"));
    let ran = sandbox.ok("review game.sgf --simulations 50 --threads 1 --json");
    assert_contains(&ran.err, "skipped game 2: the network is for a 9x9 board");
    let white = &ran.json()[1];
    assert_eq!(white["player"], "Bo");
    assert!(white["mean_loss"].as_f64().unwrap() > 0.05, "{white}");

    let review = sandbox.read_text("game.reviewed.sgf");
    for part in ["C[Tengen \\] first\nTabula: ", "BM[", "(;W[cc]C[Better]"] {
        assert_contains(&review, part);
    }
    sandbox.ok("review game.reviewed.sgf --simulations 50 --threads 1 --out again.sgf");
    assert_eq!(sandbox.read_text("again.sgf").matches("Tabula: ").count(), 3);
    sandbox.refused("review again.sgf --out game.sgf", 2, "is not a review");
}

#[test]
fn review_of_othello_marks_the_move_that_loses_every_disc() {
    let sandbox = Sandbox::new();
    sandbox.write("games.txt", "e6f4e3f6g5d6e7f5c5\n");
    let players = sandbox.ok("review games.txt --simulations 500 --threads 1 --json").json();
    assert_eq!((&players[1]["player"], &players[1]["moves"]), (&"White".into(), &4.into()));
    assert_contains(&sandbox.read_text("games.reviewed.txt"), "f5?? {0% for the mover. Blunder: ");
    sandbox.ok("review games.reviewed.txt --simulations 5 --out again.txt");
}

#[test]
fn person_is_shown_the_board_and_told_why_a_move_is_refused() {
    let sandbox = Sandbox::new();
    let ran = sandbox.run_with_input("play go --simulations 0", "e5\ne5\nquit\n");
    assert_contains(&ran.out, "E5 is not legal: a stone is there");
    assert_contains(&ran.out, "   A B C D E F G H J");
    assert_contains(&sandbox.run_with_input("play othello --simulations 0", "F5\nquit\n").out, "4 . . + O X . . .");
}
