//! Turns facts and numbers into features. The steps that callers choose keep each feature of the order of 1.

use game_rules::blob::Card;

use crate::ONE;

/// 1 if a fact holds, and otherwise 0.
pub(super) fn flag(holds: bool) -> i8 {
    i8::from(holds) * ONE
}

/// A count in steps of `step` sixteenths, up to the largest feature.
pub(super) fn count(number: usize, step: usize) -> i8 {
    (number * step).min(i8::MAX as usize) as i8
}

/// Any number, in sixteenths. The conversion stops at the largest and the smallest feature.
#[inline]
pub(super) fn number(value: f32) -> i8 {
    (value * f32::from(ONE) + 0.5_f32.copysign(value)) as i8
}

/// A number of tricks, which may be negative, in steps of a half.
pub(super) fn tricks(number: i8) -> i8 {
    number.saturating_mul(ONE / 2)
}

/// A card's rank. Even the two is above 0, which is left to mean no card.
pub(super) fn rank(card: Card) -> i8 {
    count(usize::from(card.rank()) + 1, 2)
}

/// Writes the parts of a token one after another.
#[inline]
pub(super) fn join(parts: &[&[i8]], mut token: &mut [i8]) {
    for part in parts {
        token.split_off_mut(..part.len()).unwrap_or_default().copy_from_slice(part);
    }
}
