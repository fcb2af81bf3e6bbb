//! Replays records against the rules, and works out what each sample should teach.

use std::ops::Range;

use game_rules::{Game, Status, Values};

use crate::error::damaged;
use crate::{End, GameRecord, ReplayError};

pub(crate) struct Target {
    /// Its game's index among the starts.
    pub game: u32,
    /// The moves that lead from that start to it.
    pub moves: Range<u32>,
    pub policy: Range<u32>,
    pub values: Values,
}

/// The checked games of one shard, in flat vectors.
pub(crate) struct Targets<G: Game> {
    pub starts: Vec<G>,
    pub moves: Vec<G::Move>,
    /// Places in the list of legal moves, with their probabilities.
    pub policies: Vec<(u16, f32)>,
    pub samples: Vec<Target>,
}

impl<G: Game> Targets<G> {
    pub fn new() -> Self {
        Self { starts: Vec::new(), moves: Vec::new(), policies: Vec::new(), samples: Vec::new() }
    }

    /// Adds a game. Value targets are lambda-returns: `(1 - lambda) * search value + lambda * the next target`.
    pub fn add(&mut self, record: &GameRecord<G>, lambda: f32) -> Result<(), ReplayError> {
        let (game, first_move, first_sample) = (self.starts.len() as u32, self.moves.len() as u32, self.samples.len());
        let (mut state, mut legal) = (record.start.clone(), Vec::new());
        for (number, ply) in record.plies.iter().enumerate() {
            let turn = matches!(state.status(), Status::Turn(_));
            if turn {
                legal.clear();
                state.legal_moves(&mut legal);
            } else {
                legal = state.moves();
            }
            let place = |code: u16| {
                let place = legal.iter().position(|&chosen| G::move_code(chosen) == code);
                place.ok_or_else(|| damaged(format!("ply {number} of a game names a move that is not legal")))
            };
            let values_fit =
                [0, state.seats()].contains(&ply.values.len()) && ply.values.iter().all(|value| value.is_finite());
            let total: f32 = ply.policy.iter().map(|&(_, weight)| f32::from(weight)).sum();
            if !values_fit || !(ply.policy.is_empty() || turn && total > 0.0) {
                return Err(damaged(format!("ply {number} of a game has targets that do not fit it")));
            }
            if !ply.policy.is_empty() {
                let start = self.policies.len() as u32;
                for &(code, weight) in &ply.policy {
                    self.policies.push((place(code)? as u16, f32::from(weight) / total));
                }
                let (moves, policy) = (first_move..self.moves.len() as u32, start..self.policies.len() as u32);
                self.samples.push(Target { game, moves, policy, values: Values::default() });
            }
            let chosen = legal[place(ply.code)?];
            self.moves.push(chosen);
            state.play(chosen);
        }
        if (record.end == End::Finished) != (state.status() == Status::Over) {
            return Err(damaged("a game does not end as its record says"));
        }

        let mut target = (record.end == End::Finished).then(|| state.result());
        let (mut sample, mut valued) = (self.samples.len(), first_sample);
        for ply in record.plies.iter().rev() {
            if !ply.values.is_empty() {
                let searched = Values::from_slice(&ply.values);
                target.get_or_insert(searched).blend(&searched, 1.0 - lambda);
            }
            sample -= usize::from(!ply.policy.is_empty());
            if let Some(target) = target.filter(|_| !ply.policy.is_empty()) {
                self.samples[sample].values = target;
                valued = valued.max(sample + 1);
            }
        }
        // Nothing says what the moves after a cut game's last search were worth.
        self.samples.truncate(valued);
        self.starts.push(record.start.clone());
        Ok(())
    }
}
