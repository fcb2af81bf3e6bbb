use game_rules::{Game, ModelVersion, Status, Transcript};
use serde::{Deserialize, Serialize};

use crate::ReplayError;
use crate::error::damaged;

/// Why a game ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum End {
    /// The rules ended it, and its last state has the result.
    Finished,
    /// It was stopped early. That is no draw: it is worth the last values that it has.
    Cut,
}

/// A move or a chance outcome, with what search knew of it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Ply {
    /// The [`Game::move_code`] of what was played.
    pub code: u16,
    /// The policy target as move codes and weights in proportion, or nothing.
    pub policy: Vec<(u16, u16)>,
    /// Each seat's value before the move according to search, or to the network alone, or nothing.
    pub values: Vec<f32>,
    /// The chance that the move had of being chosen. With that and no policy target, it teaches by policy gradient.
    pub probability: Option<f32>,
    /// The model that searched it.
    pub model: Option<ModelVersion>,
}

impl Ply {
    /// A chance outcome, or a move that teaches nothing.
    pub fn unsearched(code: u16) -> Self {
        Self { code, policy: Vec::new(), values: Vec::new(), probability: None, model: None }
    }

    /// Whether it is trained on.
    pub fn is_sample(&self) -> bool {
        !self.policy.is_empty() || self.probability.is_some()
    }

    /// Sets the policy target from probabilities. It keeps them to 1 part in 65,535, and drops those below that.
    pub fn with_policy(mut self, policy: impl Iterator<Item = (u16, f32)>) -> Self {
        let weighted = policy.map(|(code, share)| (code, (share * f32::from(u16::MAX) + 0.5) as u16));
        self.policy = weighted.filter(|&(_, weight)| weight > 0).collect();
        self
    }
}

/// A whole game: its real start, hidden cards included, and all that happened.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(bound = "")]
#[non_exhaustive]
pub struct GameRecord<G: Game> {
    /// The first state.
    pub start: G,
    /// The moves and chance outcomes in order.
    pub plies: Vec<Ply>,
    /// Why it ended.
    pub end: End,
}

impl<G: Game> GameRecord<G> {
    /// A record of these parts. They are checked against the rules when a window takes it.
    pub fn new(start: G, plies: Vec<Ply>, end: End) -> Self {
        Self { start, plies, end }
    }

    /// The number of plies that are trained on.
    pub fn samples(&self) -> usize {
        self.plies.iter().filter(|ply| ply.is_sample()).count()
    }

    /// Someone's game as a lesson: each move is its position's policy target, and the result is every value target.
    /// If the players went on after the rules had ended it, it is cut before that.
    pub fn from_transcript(game: &Transcript<G>) -> Self {
        let (mut state, mut plies) = (game.start.clone(), Vec::new());
        for &chosen in &game.moves {
            let (code, status) = (G::move_code(chosen), state.status());
            if status == Status::Over {
                break;
            }
            let chose = status != Status::Chance && state.moves().len() > 1;
            plies.push(Ply::unsearched(code).with_policy(chose.then_some((code, 1.0)).into_iter()));
            state.play(chosen);
        }
        let over = state.status() == Status::Over;
        if over && (plies.len() == game.moves.len() || plies.pop().is_none()) {
            return Self::new(game.start.clone(), plies, End::Finished);
        }
        if let Some((last, result)) = plies.last_mut().zip(game.result) {
            last.values = result.0[..state.seats()].to_vec();
        }
        Self::new(game.start.clone(), plies, End::Cut)
    }

    /// The moves, and the result unless the game was cut.
    pub fn to_transcript(&self) -> Result<Transcript<G>, ReplayError> {
        let (mut game, mut state) = (Transcript::new(self.start.clone()), self.start.clone());
        for (number, ply) in self.plies.iter().enumerate() {
            let chosen = state.moves().into_iter().find(|&chosen| G::move_code(chosen) == ply.code);
            let chosen =
                chosen.ok_or_else(|| damaged(format!("ply {number} of a game names a move that is not legal")))?;
            game.moves.push(chosen);
            state.play(chosen);
        }
        game.result = (state.status() == Status::Over).then(|| state.result());
        Ok(game)
    }
}
