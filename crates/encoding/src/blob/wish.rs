//! Whether a seat is after more tricks.

/// What a seat would like to happen in the next trick.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Wish {
    /// It has not bid, or the trick does not matter to it.
    Neither,
    Lose,
    Win,
}
