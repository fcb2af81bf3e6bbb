//! What the learner draws from the replay window.

use game_rules::Values;

/// A position and its training targets.
#[derive(Debug)]
#[non_exhaustive]
pub struct Sample<'a, G> {
    /// The real state, hidden cards included. It is always a seat's turn.
    pub state: G,
    /// The policy target, as indices into the state's legal moves with their probabilities.
    pub policy: &'a [(u16, f32)],
    /// The move that trains the policy by policy gradient, if `policy` is empty.
    pub policy_gradient: Option<PolicyGradientSample>,
    /// Each seat's value target. It is `None` if the record has neither a result nor a later value.
    pub values: Option<Values>,
    /// The target for the chance of a draw. It is 1 or 0 unless the game was cut.
    pub draw: Option<f32>,
    /// The last state of its game, unless the game was cut. Extra targets are read from it.
    pub end: Option<&'a G>,
}

impl<'a, G> Sample<'a, G> {
    /// A position with a policy target and a value target.
    pub fn new(state: G, policy: &'a [(u16, f32)], values: Values) -> Self {
        Self { state, policy, policy_gradient: None, values: Some(values), draw: None, end: None }
    }
}

/// A move that was drawn from the policy with no search, and how well it turned out.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct PolicyGradientSample {
    /// The move's index among the legal moves.
    pub move_index: u16,
    /// The probability that the policy gave the move when it was drawn.
    pub probability: f32,
    /// The mover's value target after the move, minus the network's value before it (Schulman et al.,
    /// "High-dimensional continuous control using generalized advantage estimation", 2016).
    pub advantage: f32,
}

impl PolicyGradientSample {
    /// A sample of these parts.
    pub fn new(move_index: u16, probability: f32, advantage: f32) -> Self {
        Self { move_index, probability, advantage }
    }
}
