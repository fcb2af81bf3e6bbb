use game_rules::{Game, ModelVersion};
use serde::{Deserialize, Serialize};

/// Why a game ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum End {
    /// The rules ended it, and its last state has the result.
    Finished,
    /// It was stopped early. That is no draw: it is worth what its last search found.
    Cut,
}

/// A move or a chance outcome, with what search knew of it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Ply {
    /// The [`Game::move_code`] of what was played.
    pub code: u16,
    /// The policy target as move codes and weights in proportion. A ply with one is a training sample.
    pub policy: Vec<(u16, u16)>,
    /// Each seat's value before the move according to search, or nothing.
    pub values: Vec<f32>,
    /// The chance that the move had of being chosen.
    pub probability: Option<f32>,
    /// The model that searched it.
    pub model: Option<ModelVersion>,
}

impl Ply {
    /// A chance outcome, or a move that teaches nothing.
    pub fn unsearched(code: u16) -> Self {
        Self { code, policy: Vec::new(), values: Vec::new(), probability: None, model: None }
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

    /// The number of plies that have a policy target.
    pub fn samples(&self) -> usize {
        self.plies.iter().filter(|ply| !ply.policy.is_empty()).count()
    }
}
