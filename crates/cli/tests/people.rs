//! `play`, `inspect`, `export`, `doctor` and the help, as a person meets them.

#[allow(dead_code, reason = "python-chess is not needed here")]
mod peers;
mod sandbox;
mod terminal;

use std::fs;
use std::process::Command;

use sandbox::{Sandbox, TINY};
use terminal::Terminal;

const FIXTURES: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../../fixtures");
const BLOB: &str =
    r#"{"players":4,"cards":3,"trump":"S","hand":["AS","TH"],"bids":[1,0,1,0],"plays":["KD","2D","9D","3C"]}"#;

fn played(flags: &str, typed: &str) -> String {
    let ran = Sandbox::new().fed(&format!("play {flags} --seed 1 --device cpu"), typed.as_bytes());
    assert_eq!(ran.status, Some(0), "{}", ran.err);
    ran.out
}

#[test]
fn chess_takes_moves_as_people_type_them_and_undoes_them() {
    let said = played("chess --simulations 8", "undo\ne5\nE2E4\nundo\n nf3 \r\nundo\ne4\nhint\n");
    assert!(
        said.contains("nothing to undo")
            && said.contains("`e5` is not a legal move. You can play: ")
            && said.contains("Na3")
    );
    assert_eq!(said.matches("1  R  N  B  Q  K  B  N  R").count(), 5, "{said}");
    assert!(
        said.contains("3  .  .  .  .  .  N") && said.contains("policy") && said.matches("Tabula: ").count() == 3,
        "{said}"
    );
    assert!(
        played("chess --simulations 0 --seat 2", "").contains("h  g  f  e  d  c  b  a\nWhite: Tabula. Black: You.")
    );
}

#[test]
fn connect_four_ends_with_its_winner() {
    let said = played("connect-four --position 121212", "9\n1\n2\nundo\n3\n");
    assert!(said.contains("You can play: ") && said.contains("You win.\nundo or quit> The game is over."), "{said}");
    assert!(
        said.contains(" X O . . . . .\n 1 2 3") && said.contains("Tabula: 2\n") && said.contains("Tabula wins."),
        "{said}"
    );
}

#[test]
fn blob_takes_cards_in_any_spelling_and_shows_only_your_hand() {
    for card in ["as", "A♠", "10h", "th", "10♥"] {
        let said = played(&format!("blob --simulations 0 --position {BLOB}"), &format!("{card}\n"));
        assert!(
            said.contains("Hand: A♠   10♥\n") && said.contains("Tabula 2: ") && !said.contains("not a legal"),
            "{said}"
        );
    }
}

#[test]
fn full_game_of_blob_has_a_score_sheet_that_adds_up() {
    let cards: String =
        "SHCD".chars().flat_map(|suit| "23456789TJQKA".chars().map(move |rank| format!("{rank}{suit}\n"))).collect();
    let said = played("blob --players 3 --cards 2 --seat 3 --simulations 0", &format!("bid 0\n1\n{cards}").repeat(10));
    let sheet: Vec<&str> =
        said.rsplit_once("Round Tabula 1 Tabula 2      You\n").expect(&said).1.lines().take(6).collect();
    let points = |row: &&str| row.split_whitespace().skip(1).map(|cell| cell.parse().unwrap()).collect::<Vec<u32>>();
    let rows: Vec<_> = sheet.iter().map(points).collect();
    assert!(
        sheet[5].starts_with("Total")
            && (0..3).all(|place| rows[..5].iter().map(|row| row[place]).sum::<u32>() == rows[5][place])
    );
    // Your column is what your line of each round's last table earned.
    let last_tables =
        said.split("\nRound Tabula 1").map(|round| round.lines().rfind(|line| line.starts_with("  You  ")));
    for (line, row) in last_tables.zip(&rows[..5]) {
        let numbers: Vec<u32> = line.unwrap().split_whitespace().filter_map(|cell| cell.parse().ok()).collect();
        assert_eq!(row[2], if numbers[0] == numbers[1] { 10 + numbers[0] } else { 0 });
    }
}

#[test]
fn play_has_colours_and_a_prompt_in_a_real_terminal() {
    let sandbox = Sandbox::new();
    let Some(terminal) = Terminal::open(&sandbox, "play chess --simulations 8") else { return };
    ["Your move>", "♞", "48;5;137m"].iter().for_each(|text| terminal.await_text(text));
    terminal.enter("Nf3");
    terminal.await_text("Tabula: ");
}

#[test]
fn watch_follows_a_run_in_a_real_terminal() {
    let sandbox = Sandbox::new();
    sandbox.train("connect-four");
    let Some(terminal) = Terminal::open(&sandbox, "watch runs/connect-four") else { return };
    terminal.await_text("2 iterations, 24 games");
    sandbox.train("connect-four");
    terminal.await_text("4 iterations, 48 games");
    assert_eq!(terminal.screen().matches("connect-four in runs/connect-four").count(), 1);
}

#[test]
fn names_are_read_in_any_case_and_a_file_may_change_nothing() {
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
fn analysis_for_people_shows_the_table_and_names_what_is_impossible() {
    let lines =
        format!("{}\n{}\n{}\n", BLOB.to_uppercase(), BLOB.replace("TH", "KD"), BLOB.replace("1,0,1,0", "1,0,1,1"));
    let ran = Sandbox::new()
        .fed(&format!("analyze {FIXTURES}/models/blob.safetensors --positions - --simulations 64"), lines.as_bytes());
    for part in [
        "3 cards each, trumps ♠",
        "Hand: A♠   10♥",
        "points",
        "Seat 4",
        "line 2: ",
        "KD appears twice",
        "may not bid 1",
    ] {
        assert!(ran.out.contains(part), "{part} in {}", ran.out);
    }
}

#[test]
fn inspect_describes_models_checkpoints_and_shards() {
    let (sandbox, run) = (Sandbox::new(), format!("{FIXTURES}/runs/format-1/chess"));
    let described = |file: &str| sandbox.ok(&format!("inspect {run}{file} --json")).json().remove(0);
    let [model, checkpoint, shard] =
        ["", "/checkpoints/00000003.safetensors", "/shards/000000/00000000.shard"].map(described);
    assert!(model["network"] == "resnet:1x2" && model["model_version"] == 3 && checkpoint["games"] == 8);
    assert!(shard["game"] == "chess" && shard["games"] == 4 && shard["samples"] == 229, "{shard}");
    assert!(sandbox.ok(&format!("inspect {run}")).out.contains("inputs           board 8 8 32 public"));
    fs::write(sandbox.path("torn.shard"), "TBLSHARD and no more of it").unwrap();
    sandbox.refused("inspect torn.shard", 1, "torn.shard: it is damaged");
}

#[test]
fn onnxruntime_gives_the_same_outputs() {
    let sandbox = Sandbox::new();
    sandbox.train("blob");
    sandbox.ok(&format!("train connect-four --iterations 1 --games-per-iter 200 {TINY} --set network=resnet:2x8"));
    sandbox.ok(&format!("train chess-snn --iterations 1 --games-per-iter 2 {TINY} --set network=spiking:1x2t2"));
    sandbox.refused("export runs/chess-snn", 2, "spiking");
    sandbox.refused("export runs/blob --out runs/blob/status.json", 2, "not replaced");
    if !peers::works("onnxruntime", Command::new("python3").args(["-c", "import onnxruntime"])) {
        return;
    }
    let bidding = r#"{"players":8,"cards":2,"trump":null,"hand":["2C","KH"],"bids":[0,1]}"#;
    let shipped = |game: &str| format!("{FIXTURES}/models/{game}.safetensors");
    for (model, positions) in [
        (shipped("connect-four"), ["start", "4453"]),
        ("runs/connect-four".to_owned(), ["start", "4453"]),
        (shipped("chess"), ["start", "r3k2r/1P4P1/8/3pP3/8/8/1p4p1/R3K2R b KQkq -"]),
        (shipped("blob"), [BLOB, bidding]),
        ("runs/blob".to_owned(), [BLOB, bidding]),
    ] {
        sandbox.ok(&format!("export {model} --out model.onnx"));
        let answer = |position| {
            sandbox.command(&format!("inspect {model} --json --position")).arg(position).output().unwrap().stdout
        };
        fs::write(sandbox.path("answers"), positions.map(answer).concat()).unwrap();
        let script = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/peers/onnx_agrees.py");
        let checked = Command::new("python3")
            .arg(script)
            .args(["model.onnx", "answers"].map(|name| sandbox.path(name)))
            .output()
            .unwrap();
        assert_eq!(checked.stdout, b"2\n", "{model}: {}", String::from_utf8_lossy(&checked.stderr));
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
