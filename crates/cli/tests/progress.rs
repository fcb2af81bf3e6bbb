//! What a run records, and `watch` and `report`.

#[allow(dead_code, reason = "python-chess is not needed here")]
mod peers;
mod sandbox;
#[allow(dead_code, reason = "nothing is typed here")]
mod terminal;

use std::fs;
use std::process::Command;

use sandbox::{Sandbox, TINY};
use serde_json::Value;
use terminal::Terminal;

#[test]
fn training_stats_describe_the_last_iteration() {
    let sandbox = Sandbox::new();
    let finished = sandbox.train("connect-four").json().pop().unwrap();
    let stats: Value =
        serde_json::from_slice(&fs::read(sandbox.path("runs/connect-four/training_stats.json")).unwrap()).unwrap();
    let (games, number) = (&stats["game_stats"], |value: &Value| value.as_f64().unwrap());
    let results = &games["results"];
    let ends = [&results["wins_by_seat"][0], &results["wins_by_seat"][1], &results["draws"], &results["cut"]];
    assert!(
        stats["iteration"] == 2 && games["total_games"] == 12 && ends.map(number).iter().sum::<f64>() == 12.0,
        "{stats}"
    );
    assert!((7.0..=42.0).contains(&number(&games["mean_length"])));
    assert!((number(&stats["games_per_hour"]) / number(&stats["iterations_per_hour"]) - 12.0).abs() < 0.1);
    assert_eq!(stats["rating"]["value"], finished["strength"]["alpha-beta:4"]["elo"]);
}

#[test]
fn metrics_go_on_across_starts_and_tensorboard_reads_the_same() {
    let sandbox = Sandbox::new();
    let steps = [(); 2].map(|()| sandbox.train("blob").json().pop().unwrap()["steps"].clone());
    let points = sandbox.ok("watch runs/blob --json --once").json();
    assert!(steps.iter().all(|steps| points.iter().any(|point| point["steps"] == *steps)), "{points:?}");
    let screen = sandbox.ok("watch runs/blob").out;
    assert!(
        ["finished", "48 games", "margin against rule-bot", "held-out loss"].iter().all(|part| screen.contains(part)),
        "{screen}"
    );
    if !peers::works("tensorboard", Command::new("python3").args(["-c", "import tensorboard"])) {
        return;
    }
    let script = "import sys; from tensorboard.backend.event_processing.event_accumulator import EventAccumulator as A\n\
        print([[e.step, round(e.value)] for e in A(sys.argv[1]).Reload().Scalars('games a minute')])";
    let read =
        Command::new("python3").args(["-c", script]).arg(sandbox.path("runs/blob/tensorboard")).output().unwrap();
    assert!(read.status.success(), "{}", String::from_utf8_lossy(&read.stderr));
    let events: Vec<[f64; 2]> = serde_json::from_slice(&read.stdout).unwrap();
    let same = |([step, rate], point): (&[f64; 2], &Value)| {
        point["steps"] == *step as u64 && (point["games_per_minute"].as_f64().unwrap() - rate).abs() <= 1.0
    };
    assert!(events.len() == points.len() && events.iter().zip(&points).all(same), "{events:?}");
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
fn report_has_every_run_and_keeps_their_names_as_text() {
    let (sandbox, name) = (Sandbox::new(), "=<script>alert(1)<é>");
    sandbox.train("chess");
    sandbox.ok(&format!("train blob --run {name} --iterations 1 --games-per-iter 12 {TINY}"));
    sandbox.ok(&format!("report runs/chess {name} --csv curves.csv"));
    let [page, table] = ["report.html", "curves.csv"].map(|file| fs::read_to_string(sandbox.path(file)).unwrap());
    assert!(
        page.contains("=&lt;script&gt;alert(1)&lt;é&gt;")
            && page.matches("<script>").count() == 1
            && !page.contains("http")
    );
    assert!(
        page.matches("class=\"game\"").count() == 6
            && page.contains("polyline class=\"run1\"")
            && page.contains("Hand: ")
    );
    assert!(table.contains(&format!("\n'{name},")) && table.contains(",Elo against greedy,"));
    sandbox.refused("report runs/chess --out runs/chess/status.json", 2, "not replaced");
}
