//! A whole game of one or more legs, with the score so far.
//!
//! A player keeps one place at the table for the whole game. Seats are counted from whoever moves first in a leg, so a
//! player's seat changes from leg to leg.

use std::fmt::Display;
use std::rc::Rc;

use game_rules::{Game, Leg, Random, Seat};

#[derive(Clone)]
pub(super) struct Series<G: Game> {
    pub state: G,
    /// It is part of what undo restores, so that the same move meets the same luck.
    pub random: Random,
    legs: Rc<[Leg<G>]>,
    /// Where the person sits at the table.
    pub place: Seat,
    /// The last states of the legs before this one.
    earlier_legs: Vec<G>,
    /// For each finished leg, the points of each place.
    points: Vec<Vec<f32>>,
}

impl<G: Game> Series<G> {
    /// There is at least one leg.
    pub fn new(legs: Vec<Leg<G>>, place: Seat, random: Random) -> Self {
        Self {
            state: legs[0].start.clone(),
            random,
            legs: legs.into(),
            place,
            earlier_legs: Vec::new(),
            points: Vec::new(),
        }
    }

    /// The number of the leg under way, from 0.
    fn leg(&self) -> usize {
        self.earlier_legs.len()
    }

    fn seats(&self) -> usize {
        self.state.seats()
    }

    fn seat_of(&self, place: Seat) -> Seat {
        place.after(self.seats() - self.legs[self.leg()].first.index(), self.seats())
    }

    /// The person's seat in this leg.
    pub fn person_seat(&self) -> Seat {
        self.seat_of(self.place)
    }

    fn name(&self, place: Seat) -> String {
        match self.seats() {
            _ if place == self.place => "You".to_owned(),
            2 => "Tabula".to_owned(),
            _ => format!("Tabula {}", place.index() + 1),
        }
    }

    /// The players' names, by their seats in this leg.
    pub fn names(&self) -> Vec<String> {
        (0..self.seats()).map(|seat| self.name(self.legs[self.leg()].first.after(seat, self.seats()))).collect()
    }

    pub fn names_by_place(&self) -> Vec<String> {
        Seat::all(self.seats()).map(|place| self.name(place)).collect()
    }

    /// The last state of each leg that has begun.
    pub fn legs_so_far(&self) -> impl Iterator<Item = &G> {
        self.earlier_legs.iter().chain([&self.state])
    }

    pub fn heading(&self) -> String {
        if self.legs.len() > 1 { format!("Round {} of {}\n", self.leg() + 1, self.legs.len()) } else { String::new() }
    }

    /// Adds the points of the leg that is over, to two decimals.
    pub fn score_leg(&mut self) {
        let result = self.state.result();
        let points = |place| (100.0 * G::SCORING.unit() * result[self.seat_of(place)]).round() / 100.0;
        self.points.push(Seat::all(self.seats()).map(points).collect());
    }

    pub fn has_next_leg(&self) -> bool {
        self.leg() + 1 < self.legs.len()
    }

    pub fn start_next_leg(&mut self) {
        let next = self.legs[self.leg() + 1].start.clone();
        let finished = std::mem::replace(&mut self.state, next);
        self.earlier_legs.push(finished);
    }

    /// The points of each place.
    fn totals(&self) -> Vec<f32> {
        (0..self.seats()).map(|place| self.points.iter().fold(0.0, |total, leg| total + leg[place])).collect()
    }

    pub fn score_sheet(&self) -> String {
        let mut rows = vec![sheet_row("Round", &self.names_by_place())];
        for (index, points) in self.points.iter().enumerate() {
            rows.push(sheet_row(index + 1, points));
        }
        rows.push(sheet_row("Total", &self.totals()));
        rows.join("\n")
    }

    pub fn verdict(&self) -> String {
        let totals = self.totals();
        let is_winner = |place: &Seat| totals.iter().all(|&total| total <= totals[place.index()]);
        let winners: Vec<String> = Seat::all(self.seats()).filter(is_winner).map(|place| self.name(place)).collect();
        match &winners[..] {
            [_] if self.seats() == 1 => format!("You score {}.", totals[0]),
            [winner] => format!("{winner} {}.", if is_winner(&self.place) { "win" } else { "wins" }),
            all if all.len() == self.seats() => "It is a draw.".to_owned(),
            several => format!("{} share the win.", several.join(" and ")),
        }
    }
}

fn sheet_row(title: impl Display, cells: &[impl Display]) -> String {
    let cells: String = cells.iter().map(|cell| format!("{cell:>9}")).collect();
    format!("{title:>5}{cells}")
}
