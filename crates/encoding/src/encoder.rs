//! The trait that an encoder implements.

use game_rules::Game;

use crate::Spec;

/// A move's place among a network's logits.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct PolicyIndex(pub u16);

impl PolicyIndex {
    /// The place as an offset.
    #[inline]
    pub fn index(self) -> usize {
        self.0.into()
    }
}

/// How a network sees a game. It is only asked about states that are a seat's turn.
///
/// `symmetry` is below [`Spec::symmetries`]. It picks one of the equivalent views of a state, such as its mirror image,
/// and applies to both the features and the indices. Search uses 0, and training draws one for each sample.
pub trait Encoder<G: Game>: Send + Sync {
    /// The inputs and outputs. Give it a new version with any change to what they mean.
    fn spec(&self) -> Spec;

    /// Writes the public inputs from what the mover can see, and appends [`Spec::indices_per_move`] indices, which
    /// is usually one, for each of `moves`.
    ///
    /// `features` is zeroed, and at least [`Spec::public_width`] long. `moves` is the legal moves, or is empty when
    /// no policy is wanted; the features must not depend on which. A sparse input is written through
    /// [`ActiveFeatures`](crate::ActiveFeatures).
    fn encode(
        &self,
        state: &G,
        moves: &[G::Move],
        symmetry: usize,
        features: &mut [i8],
        indices: &mut Vec<PolicyIndex>,
    );

    /// Writes the hidden inputs, which only the value reads. `features` is their zeroed part of a row.
    fn encode_hidden(&self, _state: &G, _symmetry: usize, _features: &mut [i8]) {}

    /// Writes the [extra targets](Spec::extra_target) of a state, one after another, as its mover sees them. `end` is the
    /// last state of its game, and `targets` is zeroed. In a game of wins and losses they must be from -1 to 1.
    fn encode_targets(&self, _state: &G, _end: &G, _symmetry: usize, _targets: &mut [f32]) {}

    /// Refuses a game that it cannot show, such as one on a board of another size, and says why. It is then asked about
    /// no state of that game.
    fn check(&self, _state: &G) -> Result<(), String> {
        Ok(())
    }
}
