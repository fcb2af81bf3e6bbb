//! `play` and the table of `analyze`, as a person meets them.

#[allow(dead_code, reason = "python-chess is not needed here")]
mod peers;
#[allow(dead_code, reason = "nothing is trained here")]
mod sandbox;
mod terminal;

use sandbox::{BLOB, FIXTURES, Sandbox};
use terminal::Terminal;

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
