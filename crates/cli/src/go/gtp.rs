//! The parts of the Go Text Protocol that only Go has: handicaps, dead stones and SGF.

use std::path::Path;

use game_rules::go::{Move, Points, Setup, parse_point, sgf};
use game_rules::{Go, Notation, Seat, Transcript};

use super::handicap::fixed_handicap;
use super::ownership::Ownership;
use crate::gtp::{Answer, Model, SYNTAX_ERROR, Served, Table, argument};
use crate::lines::{is_stream, open};

impl Served for Go {
    /// Below this the game is surely lost, and by more than a few points.
    const RESIGNS_BELOW: f64 = -0.86;
    const OWN_COMMANDS: &'static [&'static str] =
        &["fixed_handicap", "place_free_handicap", "set_free_handicap", "final_status_list", "loadsgf"];

    fn cleared(&self, size: usize) -> Option<Self> {
        Self::with_stones(&Setup::new(size, self.komi()), [Points::NONE; 2], Seat::new(0)).ok()
    }

    fn given_komi(&self, komi: f32) -> Option<Self> {
        self.with_komi(komi).ok()
    }

    fn handed_to(&self, seat: Seat) -> Option<Self> {
        Some(self.resumed_by(seat))
    }

    /// A game with a handicap looks lost at first, so it is played until a third of the board is full.
    fn may_resign(&self) -> bool {
        3 * self.board().empty().len() < 2 * self.board().points().len()
    }

    /// Under area scoring it costs nothing to go on filling one's own territory, so the search may do that.
    fn has_nothing_to_play(&self, model: &Model<Self>) -> bool {
        self.is_all_claimed() && Ownership::predict(self, model).is_settled()
    }

    fn final_lead(&self, model: &Model<Self>) -> f32 {
        self.lead_without(Ownership::predict(self, model).dead_stones())
    }

    fn answer_own(name: &str, words: &[&str], table: &mut Table<Self>, model: &Model<Self>) -> Answer {
        let state = table.state().clone();
        let size = state.board().size();
        match name {
            "fixed_handicap" | "place_free_handicap" => {
                let stones = fixed_handicap(size, argument(words, 0)?).ok_or("invalid number of stones")?;
                place_handicap(table, stones)?;
                Ok(points_text(&state, stones))
            }
            "set_free_handicap" => {
                let stones: Option<Points> = words.iter().map(|word| parse_point(word, size)).collect();
                let stones = stones.filter(|stones| stones.len() == words.len() && stones.len() >= 2);
                place_handicap(table, stones.ok_or("bad vertex list")?)?;
                Ok(String::new())
            }
            "final_status_list" => list_stones(&state, &argument::<String>(words, 0)?, model),
            _ => load_sgf(table, words, model),
        }
    }
}

fn place_handicap(table: &mut Table<Go>, stones: Points) -> Result<(), String> {
    let state = table.state();
    if state.board().empty() != state.board().points() {
        return Err("board not empty".to_owned());
    }
    let setup = Setup::new(state.board().size(), state.komi());
    let start = Go::with_stones(&setup, [stones, Points::NONE], Seat::new(1)).map_err(|_| "bad vertex list")?;
    *table = Table::new(Transcript::new(start));
    Ok(())
}

/// The chains with this status, one on each line. Stones in seki are listed as alive.
fn list_stones(state: &Go, status: &str, model: &Model<Go>) -> Answer {
    let board = state.board();
    let dead = Ownership::predict(state, model).dead_stones();
    let listed = match status.to_ascii_lowercase().as_str() {
        "dead" => dead,
        "alive" => board.points() - dead,
        "seki" => Points::NONE,
        _ => return Err(SYNTAX_ERROR.to_owned()),
    };
    let chains = Seat::all(2).flat_map(|seat| board.chains(seat, listed));
    Ok(chains.map(|chain| points_text(state, chain.stones)).collect::<Vec<_>>().join("\n"))
}

/// Loads a file's first game, up to the position before the move with the given number.
fn load_sgf(table: &mut Table<Go>, words: &[&str], model: &Model<Go>) -> Answer {
    let path: String = argument(words, 0)?;
    let move_number = if words.len() > 1 { argument(words, 1)? } else { usize::MAX };
    let refusal = |cause: &dyn std::fmt::Display| format!("cannot load file: {cause}");
    if is_stream(Path::new(&path)) {
        return Err(refusal(&"it is not a file"));
    }

    let source = open(Path::new(&path)).map_err(|error| refusal(&error))?;
    let first = sgf::Reader::new(source).next().ok_or_else(|| refusal(&"it holds no game"))?;
    let mut game = first.map_err(|error| refusal(&error))?;
    model.encoder.check(&game.start).map_err(|cause| refusal(&cause))?;
    game.moves.truncate(move_number.saturating_sub(1));
    *table = Table::new(game);
    Ok(String::new())
}

fn points_text(state: &Go, points: Points) -> String {
    points.iter().map(|point| state.move_text(Move::Play(point))).collect::<Vec<_>>().join(" ")
}
