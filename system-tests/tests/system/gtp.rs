//! Both sides of the Go Text Protocol: `tabula gtp` as an engine, and other engines as players.

use std::process::Command;

use system_tests::{Sandbox, assert_contains, assert_lacks, count, peers};

/// Sends each command, and checks its response.
#[track_caller]
fn assert_dialogue(sandbox: &Sandbox, arguments: &str, exchanges: &[(&str, &str)]) {
    let commands: String = exchanges.iter().map(|(command, _)| format!("{command}\r\n")).collect();
    let ran = sandbox.run_with_input(&format!("gtp {arguments}"), commands);
    ran.assert_status(0);
    let responses: Vec<&str> = ran.out.split_terminator("\n\n").map(str::trim_end).collect();
    assert_eq!(responses.len(), exchanges.len(), "{}", ran.out);
    for ((command, expected), response) in exchanges.iter().zip(responses) {
        assert_eq!(response, *expected, "{command}");
    }
}

#[test]
fn commands_are_answered_as_the_protocol_says() {
    let exchanges = [
        ("1 protocol_version", "=1 2"),
        ("# a comment\n\n\tknown_command\tundo # another", "= true"),
        ("known_command dance", "= false"),
        ("7 dance", "?7 unknown command"),
        ("boardsize 19", "? unacceptable size"),
        ("boardsize nine", "? syntax error"),
        ("boardsize 9", "="),
        ("komi 1e9", "? unacceptable komi"),
        ("undo", "? cannot undo"),
        ("play B E5", "="),
        ("play black e5", "? illegal move"),
        ("play red C3", "? syntax error"),
        ("play black C3", "="),
        ("fixed_handicap 2", "? board not empty"),
        ("undo", "="),
        ("undo", "="),
        ("fixed_handicap 10", "? invalid number of stones"),
        ("fixed_handicap 5", "= C3 G3 E5 C7 G7"),
        ("play w pass", "="),
        ("play b pass", "="),
        ("play w A1", "="),
        ("time_settings 60 -1", "? syntax error"),
        ("time_left b NaN 0", "? syntax error"),
        ("loadsgf missing.sgf", "? cannot load file: cannot read missing.sgf: No such file or directory (os error 2)"),
        ("quit", "="),
    ];
    assert_dialogue(&Sandbox::new(), "", &exchanges);
}

/// Black's wall is on column E and White's on column F. White's stone at B5 lies deep in Black's territory.
#[test]
fn dead_stones_are_found_and_left_out_of_the_score() {
    let sandbox = Sandbox::new();
    sandbox.write("game.sgf", "(;SZ[9]KM[7.5]AB[ea:ei][cc][cg]AW[fa:fi][hc][hg];W[be];B[];W[])");
    let exchanges = [
        ("loadsgf game.sgf", "="),
        ("final_status_list dead", "= B5"),
        ("final_score", "= B+1.5"),
        ("komi 9", "="),
        ("final_score", "= 0"),
    ];
    assert_dialogue(&sandbox, "go", &exchanges);
}

#[test]
fn engine_passes_once_all_is_settled() {
    let sandbox = Sandbox::new();
    sandbox.write("game.sgf", "(;SZ[9]KM[7.5]AB[ea:ei][ba:bi][ce][de]AW[fa:fi][ha:hi][ge])");
    assert_dialogue(
        &sandbox,
        "--no-resign",
        &[("loadsgf game.sgf", "="), ("genmove b", "= pass"), ("genmove w", "= pass")],
    );
}

#[test]
fn othello_passes_by_itself() {
    let moves = "d3 c3 b3 b2 f5 a3 a1 c1".split(' ').zip(["b", "w"].iter().cycle());
    let commands: Vec<String> = moves.map(|(square, colour)| format!("play {colour} {square}")).collect();
    let mut exchanges: Vec<(&str, &str)> = commands.iter().map(|command| (&**command, "=")).collect();
    exchanges.extend([("reg_genmove b", "= pass"), ("play w e3", "="), ("play w f6", "? illegal move"), ("undo", "=")]);
    exchanges.extend([("genmove b", "= pass"), ("boardsize 9", "? unacceptable size")]);
    assert_dialogue(&Sandbox::new(), "othello", &exchanges);
}

#[test]
fn tabula_plays_whole_games_as_another_program() {
    let sandbox = Sandbox::new();
    for game in ["go", "othello"] {
        let engine = format!("gtp:{},arg=gtp,arg={game},arg=--simulations=4", sandbox.tabula().display());
        let ran = sandbox.ok(&format!("match {game} {engine} random --games 4 --threads 1 --json --pgn {game}.games"));
        assert_lacks(&ran.err, "forfeit");
        assert_eq!(ran.first_json()["score"], 1.0, "{game}");
        assert_eq!(count(&sandbox.ok(&format!("import {game}.games --json")).first_json()["games"]), 4);
    }
}

#[cfg(unix)]
#[test]
fn engine_that_fails_forfeits() {
    let sandbox = Sandbox::new();
    for (on_genmove, cause) in [
        ("echo '= Z99'; echo", "played `Z99`, which is not legal at move"),
        ("echo '? no'; echo", "refused `genmove"),
        ("exit", "ended before it answered `genmove`"),
        (":", "did not answer `genmove` within 300 ms"),
    ] {
        sandbox.write(
            "engine",
            format!("while read line; do case $line in gen*) {on_genmove};; *) echo =; echo;; esac; done"),
        );
        let ran = sandbox.ok("match go random gtp:/bin/sh,arg=engine,timeout=300 --games 2 --json");
        assert_contains(&ran.err, cause);
        assert_eq!(ran.first_json()["score"], 1.0);
    }
    sandbox.refused("match go random gtp:/bin/sh,arg=engine,movetime=500", 2, "whole seconds");
    sandbox.refused("match go random gtp:/bin/sh,arg=engine,level=3", 2, "no such setting");
    sandbox.refused("match go random gtp:missing", 2, "cannot run missing");
}

#[test]
fn real_engines_play_without_a_forfeit() {
    let sandbox = Sandbox::new();
    let gnugo = "gnugo --mode gtp --level 1 --chinese-rules --positional-superko --capture-all-dead";
    for (game, engine) in [("go", gnugo), ("othello", "gtp-rhino -l 1")] {
        let program = engine.split(' ').next().unwrap();
        if !peers::works(program, Command::new(format!("/usr/games/{program}")).arg("--version")) {
            continue;
        }
        let mut command = sandbox.command(&format!("match {game} --games 4 --threads 1 --json"));
        let ran = system_tests::Ran::from(command.args([&format!("gtp:{engine}"), "random"]).output().unwrap());
        assert_lacks(&ran.err, "forfeit");
        assert!(ran.first_json()["score"].as_f64() >= Some(0.75), "{}", ran.log());
    }
}
