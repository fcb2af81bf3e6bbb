//! Other engines, books, suites, PGN and ratings as a user meets them.

mod peers;
mod sandbox;

use std::fs;
use std::process::Command;

use game_rules::chess::pgn;
use game_rules::{Chess, Transcript};
use sandbox::{Sandbox, TINY};

const GAMES: &str = "\u{feff}[White \"A\"]\r\n\r\n1. e4 e5 2. Nf3 {best} Nc6 (2... d6) 3. Bc4 Bc5 4. 0-0 1-0\r\n\r\n\
    [Variant \"Atomic\"]\r\n\r\n1. e4 *\r\n\r\n[White \"B\"]\r\n\r\n1. f3 e5 2. g4 Qh4#\r\n";

fn games_in(sandbox: &Sandbox, file: &str) -> Vec<Transcript<Chess>> {
    let games: Vec<_> = pgn::Reader::new(fs::File::open(sandbox.path(file)).unwrap()).map(Result::unwrap).collect();
    let script = "import sys, chess.pgn\nfile = open(sys.argv[1])\nwhile game := chess.pgn.read_game(file):\n \
        print(game.errors, game.end().board().fen())";
    if let Some(theirs) = peers::python_chess(&["-c", script, sandbox.path(file).to_str().unwrap()]) {
        assert_eq!(theirs, games.iter().map(|game| format!("[] {}\n", game.end().fen())).collect::<String>());
    }
    games
}

#[cfg(unix)]
#[test]
fn engine_that_crashes_hangs_or_cheats_forfeits_each_game() {
    let sandbox = Sandbox::new();
    for (fault, cause) in [("exit", "ended before"), (":", "did not answer"), ("echo bestmove a1a1", "not legal")] {
        let answers = format!("uci) echo uciok;; isready) echo readyok;; go) {fault};; quit) exit;;");
        fs::write(sandbox.path("engine"), format!("while read word rest; do case $word in {answers} esac; done"))
            .unwrap();
        let ran = sandbox.ok("match chess random uci:/bin/sh,arg=engine,timeout=1000 --games 4 --json --pgn out.pgn");
        assert!(
            ran.json()[0]["score"] == 1.0 && ran.json()[0]["forfeits"] == 4 && ran.err.contains(cause),
            "{}",
            ran.err
        );
    }
    let games = games_in(&sandbox, "out.pgn");
    assert!(games.len() == 12 && games.iter().all(|game| game.result.is_some() && game.tag("Forfeit").is_some()));
    sandbox.refused("match chess random uci:absent", 2, "cannot run absent");
    sandbox.refused("match chess random uci:/bin/true", 2, "ended before it answered `uci`");
    sandbox.refused("match chess random uci:/bin/sh,arg=engine,Skill=3", 2, "no option `Skill`");
    sandbox.refused("match chess random uci:/bin/sh,depth=none", 2, "a whole number");
}

#[test]
fn each_opening_of_a_book_is_played_from_both_sides() {
    let sandbox = Sandbox::new();
    fs::write(sandbox.path("book.pgn"), GAMES).unwrap();
    let ran = sandbox.ok("match chess greedy random --games 4 --book book.pgn --book-plies 3 --pgn a.pgn");
    assert!(ran.err.contains("book.pgn, line 5: "), "{}", ran.err);
    let start = |game: &Transcript<Chess>| format!("{} {}", game.moves[2], game.tag("White").unwrap());
    let mut starts: Vec<_> = games_in(&sandbox, "a.pgn").iter().map(start).collect();
    starts.sort();
    assert_eq!(starts, ["g1f3 greedy", "g1f3 random", "g2g4 greedy", "g2g4 random"]);

    fs::write(sandbox.path("book.epd"), "\r\n4k3/8/8/8/8/8/4P3/4K3 b KQ e3 id \"a;b\";\r\nnonsense\r\n").unwrap();
    assert!(sandbox.ok("match chess greedy random --games 2 --book book.epd --pgn b.pgn").err.contains("line 3"));
    assert!(games_in(&sandbox, "b.pgn").iter().all(|game| game.start.fen().starts_with("4k3/8/8/8/8/8/4P3/4K3 b - -")));
    fs::write(sandbox.path("empty.epd"), "").unwrap();
    sandbox.refused("match chess random random --book empty.epd", 2, "no opening");
    sandbox.refused("match connect-four random random --pgn c.pgn", 2, "cannot be written as PGN");
}

#[test]
fn imported_games_are_learnt_from_and_self_play_exports() {
    let sandbox = Sandbox::new();
    fs::write(sandbox.path("games.pgn"), GAMES.repeat(100)).unwrap();
    let ran = sandbox.ok("import games.pgn --run taught --json");
    assert_eq!(["games", "samples", "skipped"].map(|field| ran.json()[0][field].clone()), [200, 1100, 100]);
    let flags = "--iterations 1 --games-per-iter 2 --epochs 8 --set training.warmup_steps=1 --json";
    assert_eq!(sandbox.ok(&format!("train --run taught {flags} {TINY}")).json()[1]["games"], 202);
    let answer = sandbox.fed("analyze taught --positions - --simulations 0 --json", b"start").json().remove(0);
    assert!(answer["best"] == "e2e4" || answer["best"] == "f2f3", "{answer}");

    let all = sandbox.ok("pgn taught").out;
    fs::write(sandbox.path("all.pgn"), &all).unwrap();
    let last = sandbox.ok("pgn taught --last 1").out;
    assert!(games_in(&sandbox, "all.pgn").len() == 2 && all.ends_with(&last) && last.matches("[Event").count() == 1);

    sandbox.train("connect-four");
    sandbox.refused("import games.pgn --run runs/connect-four", 2, "a run of the game connect-four");
    sandbox.refused("train blob --run taught", 2, "a run of the game chess");
    sandbox.refused("import games.pgn absent.pgn --run new", 2, "cannot read absent.pgn");
    sandbox.refused("import - --run new", 1, "no game to import");
    sandbox.refused("pgn new", 1, "not a run");
    assert!(!sandbox.path("new").exists());
}

#[test]
fn grade_takes_best_moves_avoided_moves_and_points() {
    let sandbox = Sandbox::new();
    sandbox.train("chess");
    let operations = ["bm Ra8#;", "am Ra8;", "0 1 bm Ra7; c8 \"10 3\"; c9 \"a1a7 a1a8\""];
    let suite = operations.map(|operations| format!("6k1/5ppp/8/8/8/8/8/R3K3 w - - {operations}\n")).concat();
    let grade = sandbox.fed("grade runs/chess --positions - --simulations 5 --json", suite.as_bytes()).json().remove(0);
    assert_eq!(["mistakes", "points", "most_points"].map(|field| grade[field].clone()), [2, 4, 12]);
}

#[test]
fn rate_stops_at_a_rung_that_it_cannot_pass_and_names_its_scale() {
    let sandbox = Sandbox::new();
    sandbox.train("connect-four");
    let rows = sandbox.ok("rate runs/connect-four --simulations 0 --games 40 --json").json();
    let [passed @ .., failed, rating] = &rows[..] else { panic!("{rows:?}") };
    assert!(passed.iter().all(|row| row["score"].as_f64() >= Some(0.333)) && failed["score"].as_f64() < Some(0.334));
    assert!(rating["scale"] == "random = 0" && rating["low"].as_f64() < rating["high"].as_f64(), "{rating}");
    sandbox.train("chess");
    sandbox.refused("rate runs/chess --stockfish absent", 2, "cannot run absent");
}

#[test]
fn stockfish_plays_and_refuses_a_strength_that_it_lacks() {
    if peers::works("Stockfish", Command::new("/usr/games/stockfish").arg("quit")) {
        let sandbox = Sandbox::new();
        let outcome = sandbox.ok("match chess uci:stockfish,depth=6,Hash=1 random --games 4 --json").json().remove(0);
        assert!(outcome["score"].as_f64() > Some(0.7) && outcome["forfeits"] == 0, "{outcome}");
        sandbox.refused("match chess uci:stockfish,UCI_Elo=100 random", 2, "for UCI_Elo, not `100`");
    }
}
