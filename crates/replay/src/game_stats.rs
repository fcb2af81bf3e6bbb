use game_rules::{Seat, Values};
use serde::{Deserialize, Serialize};

/// How some games ended, and how long they were.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct GameStats {
    /// All of them.
    pub games: u64,
    /// Their moves and chance outcomes.
    pub plies: u64,
    /// For each seat, those in which it alone did best.
    pub wins: Vec<u64>,
    /// Those in which several did.
    pub draws: u64,
    /// Those that were cut short.
    pub cut: u64,
}

impl GameStats {
    pub(crate) fn count(&mut self, plies: usize, seats: usize, result: Option<Values>) {
        (self.games, self.plies) = (self.games + 1, self.plies + plies as u64);
        self.wins.resize(seats.max(self.wins.len()), 0);
        let Some(result) = result else { return self.cut += 1 };
        let mut best = Seat::all(seats).filter(|&seat| Seat::all(seats).all(|other| result[other] <= result[seat]));
        match (best.next(), best.next()) {
            (Some(winner), None) => self.wins[winner.index()] += 1,
            _ => self.draws += 1,
        }
    }

    /// Adds other games to these.
    pub fn add(&mut self, other: &Self) {
        (self.games, self.plies) = (self.games + other.games, self.plies + other.plies);
        (self.draws, self.cut) = (self.draws + other.draws, self.cut + other.cut);
        self.wins.resize(self.wins.len().max(other.wins.len()), 0);
        self.wins.iter_mut().zip(&other.wins).for_each(|(own, other)| *own += other);
    }
}
