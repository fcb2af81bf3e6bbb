//! What every command shares, and `doctor`.

mod sandbox;

use std::fs;

use sandbox::{FIXTURES, Sandbox};

#[test]
fn names_are_read_in_any_case_and_an_empty_file_lacks_only_its_game() {
    let sandbox = Sandbox::new();
    assert_eq!(sandbox.ok("preset Blob-MCTS").out, sandbox.ok("preset blob-mcts").out);
    let [clean, untidy] = ["connect-four greedy alpha-beta:2", "Connect-Four GREEDY Alpha-Beta:2"]
        .map(|players| sandbox.ok(&format!("match {players} --games 20 --json")).json().remove(0));
    assert_eq!((&clean["elo"], &clean["games"]), (&untidy["elo"], &20.into()));
    sandbox.refused("train BLOBB", 2, "did you mean `blob`?");
    sandbox.train("Connect-Four");
    fs::write(sandbox.path("empty.ron"), "\r\n// Nothing yet.\r\n").unwrap();
    sandbox.refused("train empty.ron", 2, "must name its game");
    assert!(sandbox.ok("status runs/connect-four").out.contains("connect-four"));
}

#[test]
fn closed_pipe_ends_any_command_quietly() {
    let (sandbox, run) = (Sandbox::new(), format!("{FIXTURES}/runs/format-1/chess"));
    let of_run = [
        "inspect",
        "watch",
        "watch --json",
        "watch --json --once",
        "report",
        "export",
        "status",
        "pgn",
        "plan --sample-seconds 1 --batch-seconds 1",
        "verify",
    ];
    let others = ["play chess", "doctor", "completions zsh", "preset chess", "perft chess --depth 1", "--help"];
    for words in of_run.map(|command| format!("{command} {run}")).into_iter().chain(others.map(str::to_owned)) {
        let closed = std::io::pipe().unwrap().1;
        let ended = sandbox.command(&words).stdout(closed).output().unwrap();
        assert!(ended.status.success(), "{words}: {}", String::from_utf8_lossy(&ended.stderr));
    }
}

#[test]
fn doctor_finds_libtorch_and_a_usable_processor() {
    let report = Sandbox::new().ok("doctor --json").json().remove(0);
    let folder = std::path::Path::new(report["libtorch"].as_str().unwrap());
    assert!(
        report["devices"][0]["usable"] == true && report["cuda_linked"] == folder.join("libtorch_cuda.so").exists()
    );
}

#[test]
fn every_command_has_an_example_and_is_completed() {
    let sandbox = Sandbox::new();
    let (help, completions) = (sandbox.ok("--help").out, sandbox.ok("completions bash").out);
    let listed =
        help.lines().skip_while(|line| *line != "Commands:").skip(1).map_while(|line| line.split_whitespace().next());
    let commands: Vec<&str> = listed.filter(|command| *command != "help").collect();
    assert!(commands.len() > 20 && help.contains("Example: tabula"), "{help}");
    for command in commands {
        assert!(
            sandbox.ok(&format!("{command} --help")).out.contains("Example: ") && completions.contains(command),
            "{command}"
        );
    }
}
