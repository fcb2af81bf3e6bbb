//! Each player's mistakes over all reviewed games.

use std::collections::BTreeMap;
use std::io;

use comfy_table::CellAlignment::{Left, Right};
use game_rules::{Game, Transcript};
use pipeline::metrics::rounded;
use serde_json::json;

use super::judge::{Judgement, Mark};
use crate::output::{print, printable};
use crate::table::table_lines;

#[derive(Default)]
struct Tally {
    games: u64,
    moves: u64,
    inaccuracies: u64,
    mistakes: u64,
    blunders: u64,
    /// The expected score that all moves gave away.
    loss: f64,
}

impl Tally {
    fn add<G: Game>(&mut self, judgement: &Judgement<G>) {
        self.moves += 1;
        self.loss += judgement.loss;
        match judgement.mark() {
            Some(Mark::Inaccuracy) => self.inaccuracies += 1,
            Some(Mark::Mistake) => self.mistakes += 1,
            Some(Mark::Blunder) => self.blunders += 1,
            None => {}
        }
    }

    fn mean_loss(&self) -> f64 {
        self.loss / self.moves.max(1) as f64
    }
}

/// The tallies by their players' names.
#[derive(Default)]
pub(super) struct Summary(BTreeMap<String, Tally>);

impl Summary {
    /// A player that the tags do not name is called by its colour.
    pub fn add<G: Game>(&mut self, game: &Transcript<G>, sides: [&str; 2], judgements: &[Judgement<G>]) {
        for (seat, tag) in sides.into_iter().enumerate() {
            let name = game.tag(tag).map(str::trim).filter(|name| !matches!(*name, "" | "?")).unwrap_or(tag);
            let tally = self.0.entry(name.to_owned()).or_default();
            tally.games += 1;
            for judgement in judgements.iter().filter(|judgement| judgement.mover().index() == seat) {
                tally.add(judgement);
            }
        }
    }

    pub fn print(&self, json: bool) -> io::Result<()> {
        if json { self.print_json() } else { self.print_table() }
    }

    fn print_json(&self) -> io::Result<()> {
        for (name, tally) in &self.0 {
            print(json!({
                "player": name,
                "games": tally.games,
                "moves": tally.moves,
                "inaccuracies": tally.inaccuracies,
                "mistakes": tally.mistakes,
                "blunders": tally.blunders,
                "mean_loss": rounded(tally.mean_loss(), 4),
            }))?;
        }
        Ok(())
    }

    fn print_table(&self) -> io::Result<()> {
        let columns = [
            ("player", Left),
            ("games", Right),
            ("moves", Right),
            ("inaccuracies", Right),
            ("mistakes", Right),
            ("blunders", Right),
            ("loss per move", Right),
        ];
        let row = |(name, tally): (&String, &Tally)| {
            [
                printable(name),
                tally.games.to_string(),
                tally.moves.to_string(),
                tally.inaccuracies.to_string(),
                tally.mistakes.to_string(),
                tally.blunders.to_string(),
                format!("{:.1}%", 100.0 * tally.mean_loss()),
            ]
        };
        table_lines(columns, self.0.iter().map(row).collect()).into_iter().try_for_each(print)
    }
}
