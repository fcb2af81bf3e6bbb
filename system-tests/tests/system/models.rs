//! The models in `fixtures/` still load and still read their encoders as they did in training, and a user's own model
//! comes before a built-in one.

use std::fs;

use system_tests::{Sandbox, assert_contains, fixture, fixture_model, number, text, total_visits};

const MAX_FIXTURE_BYTES: u64 = 5_000_000;

/// Each command that takes a model, with the name of the game that it is given for one.
const COMMANDS_WITH_A_GAMES_NAME: [&str; 9] = [
    "analyze connect-four --positions - --simulations 0",
    "match connect-four connect-four random --games 2",
    "match connect-four connect-four,simulations=3 random --games 2",
    "grade connect-four --positions solved.txt --simulations 0",
    "rate connect-four --games 10 --simulations 0",
    "export connect-four",
    "inspect connect-four",
    "play connect-four --model connect-four --simulations 0",
    "uci chess",
];

/// Copies a fixture into the sandbox, and checks that it is small enough to be kept in the repository.
fn copy_small_fixture(sandbox: &Sandbox, path: &str, name: &str) {
    assert!(fs::metadata(path).unwrap().len() <= MAX_FIXTURE_BYTES);
    sandbox.copy(path, name);
}

fn sandbox_with_model(game: &str) -> Sandbox {
    let sandbox = Sandbox::new();
    copy_small_fixture(&sandbox, &fixture_model(game), &format!("{game}.safetensors"));
    sandbox
}

#[test]
fn blob_model_is_far_ahead_of_the_rule_bot() {
    let sandbox = sandbox_with_model("blob");
    let outcome = sandbox.ok("match blob blob.safetensors,simulations=0 rule-bot --games 300 --json").first_json();
    assert!(number(&outcome["low"]) > 15.0, "{outcome}");
}

#[test]
fn blob_model_knows_every_named_set_of_rules() {
    for (rules, _) in game_rules::blob::Setup::named_sets() {
        let ran =
            Sandbox::new().ok(&format!("match blob blob,simulations=0 rule-bot-2 --games 300 --rules {rules} --json"));
        assert!(number(&ran.first_json()["low"]) > 0.0, "{rules}: {}", ran.out);
        assert!(!ran.log().contains("not trained"), "{}", ran.log());
    }
}

#[test]
fn connect_four_model_finds_most_solved_moves() {
    let sandbox = sandbox_with_model("connect-four");
    copy_small_fixture(&sandbox, &fixture("connect-four/solved.txt"), "solved.txt");
    let ran = sandbox.ok("grade connect-four.safetensors --positions solved.txt --simulations 16 --json");
    let grade = ran.first_json();
    assert_eq!(grade["positions"], 4000);
    assert!(number(&grade["mistake_rate"]) < 0.12, "{grade}");
}

#[test]
fn chess_model_beats_the_greedy_player_without_search() {
    let sandbox = sandbox_with_model("chess");
    let outcome = sandbox.ok("match chess chess.safetensors,simulations=0 greedy --games 60 --json").first_json();
    assert!(number(&outcome["score"]) > 0.85, "{outcome}");
}

#[test]
fn file_with_a_games_name_comes_before_its_built_in_model() {
    // The files are damaged, so a command fails only if it reads one.
    let sandbox = Sandbox::new();
    sandbox.write("connect-four", "torn");
    sandbox.write("chess", "torn");
    sandbox.write("solved.txt", "121212 9 1 0 0 0 0 0");
    for words in COMMANDS_WITH_A_GAMES_NAME {
        sandbox.refused(words, 1, "damaged");
    }
}

#[test]
fn run_with_a_games_name_comes_before_its_built_in_model() {
    // The newest model of each run is damaged, so a command warns only if it reads the run.
    let sandbox = Sandbox::new();
    for game in ["connect-four", "chess"] {
        sandbox.copy_fixture_run(game, game);
        sandbox.write(&format!("{game}/models/00000003.safetensors"), "torn");
    }
    sandbox.write("solved.txt", "121212 9 1 0 0 0 0 0");
    for words in COMMANDS_WITH_A_GAMES_NAME {
        assert_contains(&sandbox.ok(words).err, "passed over");
    }
}

#[test]
fn blob_model_analyses_in_points_and_plays_every_table() {
    let sandbox = Sandbox::new();
    sandbox.train("blob");

    // The mover has bid 1 and won nothing, and the ace of trumps must take one of the last two tricks.
    let position = r#"{"players":4,"cards":3,"trump":"S","hand":["AS","7D"],"bids":[1,0,1,0],"plays":["2D","KD","9D","3C","4H","5H","6H"]}"#;
    let ran = sandbox.run_with_input("analyze runs/blob --positions - --json --simulations 97", position);
    let answer = ran.first_json();
    assert_eq!(total_visits(&answer), 97);
    let entries = answer["moves"].as_array().unwrap();
    let cards: Vec<&str> = entries.iter().map(|entry| text(&entry["move"])).collect();
    assert_eq!(cards, ["AS", "7D"]);
    for entry in entries {
        assert!((1.0..=11.0).contains(&number(&entry["value"])), "{answer}");
    }

    for players in 3..=8 {
        let table = format!("--players {players} --cards {}", 13.min(52 / players));
        let ran = sandbox.ok(&format!("match blob runs/blob,simulations=0 rule-bot --games 16 {table} --json"));
        let outcome = ran.first_json();
        assert_eq!(outcome["games"], 16);
        assert!(outcome["low"].as_f64() < outcome["margin"].as_f64(), "{outcome}");
        assert!(outcome["margin"].as_f64() < outcome["high"].as_f64(), "{outcome}");
    }
}
