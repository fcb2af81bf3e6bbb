//! A whole game of one or more legs, with the score so far. Seats turn round the table from leg to leg.

use std::rc::Rc;

use game_rules::{Game, Leg, Random, Seat};

#[derive(Clone)]
pub(super) struct Sitting<G: Game> {
    pub state: G,
    /// It is part of what undo restores, so that the same move meets the same luck.
    pub random: Random,
    legs: Rc<[Leg<G>]>,
    leg: usize,
    /// Where the person sits at the table.
    place: Seat,
    /// For each finished leg, the points of each place.
    points: Vec<Vec<f32>>,
}

impl<G: Game> Sitting<G> {
    /// There is at least one leg.
    pub fn new(legs: Vec<Leg<G>>, place: Seat, random: Random) -> Self {
        Self { state: legs[0].start.clone(), random, legs: legs.into(), leg: 0, place, points: Vec::new() }
    }

    fn seats(&self) -> usize {
        self.state.seats()
    }

    fn seat_of(&self, place: Seat) -> Seat {
        place.after(self.seats() - self.legs[self.leg].first.index(), self.seats())
    }

    /// The person's seat in this leg.
    pub fn seat(&self) -> Seat {
        self.seat_of(self.place)
    }

    fn name(&self, place: Seat) -> String {
        match self.seats() {
            _ if place == self.place => "You".to_owned(),
            2 => "Tabula".to_owned(),
            _ => format!("Tabula {}", place.index() + 1),
        }
    }

    /// By seat in this leg.
    pub fn names(&self) -> Vec<String> {
        (0..self.seats()).map(|seat| self.name(self.legs[self.leg].first.after(seat, self.seats()))).collect()
    }

    pub fn heading(&self) -> String {
        if self.legs.len() > 1 { format!("Round {} of {}\n", self.leg + 1, self.legs.len()) } else { String::new() }
    }

    /// Scores the leg that is over, and starts the next if there is one.
    pub fn end_leg(&mut self) -> bool {
        let result = self.state.result();
        let points = |place| (100.0 * G::SCORING.unit() * result[self.seat_of(place)]).round() / 100.0;
        self.points.push(Seat::all(self.seats()).map(points).collect());
        let Some(next) = self.legs.get(self.leg + 1) else { return false };
        (self.state, self.leg) = (next.start.clone(), self.leg + 1);
        true
    }

    fn totals(&self) -> Vec<f32> {
        (0..self.seats()).map(|place| self.points.iter().fold(0.0, |total, leg| total + leg[place])).collect()
    }

    pub fn sheet(&self) -> String {
        let row = |title: String, cells: Vec<String>| {
            format!("{title:>5}{}", cells.iter().map(|cell| format!("{cell:>9}")).collect::<String>())
        };
        let numbers = |points: &[f32]| points.iter().map(f32::to_string).collect();
        let mut rows = vec![row("Round".to_owned(), Seat::all(self.seats()).map(|place| self.name(place)).collect())];
        rows.extend((1..).zip(&self.points).map(|(round, points): (u32, _)| row(round.to_string(), numbers(points))));
        rows.push(row("Total".to_owned(), numbers(&self.totals())));
        rows.join("\n")
    }

    pub fn verdict(&self) -> String {
        let totals = self.totals();
        let best = |place: &Seat| totals.iter().all(|&total| total <= totals[place.index()]);
        match &Seat::all(self.seats()).filter(best).map(|place| self.name(place)).collect::<Vec<_>>()[..] {
            [_] if self.seats() == 1 => format!("You score {}.", totals[0]),
            [winner] => format!("{winner} {}.", if best(&self.place) { "win" } else { "wins" }),
            all if all.len() == self.seats() => "It is a draw.".to_owned(),
            several => format!("{} share the win.", several.join(" and ")),
        }
    }
}
