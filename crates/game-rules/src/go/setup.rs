//! The settings of a game of Go.

use std::ops::RangeInclusive;

use rand::RngExt;
use serde::{Deserialize, Serialize};

use super::points::MAX_SIZE;
use crate::{Random, RulesError};

/// The sizes that a board may have.
pub const SIZES: RangeInclusive<usize> = 5..=MAX_SIZE;
/// No komi is further from 0 than the largest board has points.
const MAX_KOMI: f32 = (MAX_SIZE * MAX_SIZE) as f32;
/// How far another komi of self-play may be from the usual one.
const KOMI_SPREAD: f32 = 8.0;

/// The board and the komi.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct Setup {
    /// The number of rows and of columns, from 5 to 19.
    pub size: usize,
    /// The points that White is given. A whole number allows draws.
    pub komi: f32,
    /// The share of self-play's games that have another komi, up to 8 points away. Matches always have `komi`.
    pub other_komis: f64,
}

impl Default for Setup {
    fn default() -> Self {
        Self { size: 9, komi: 7.5, other_komis: 0.0 }
    }
}

impl Setup {
    /// The set-up with this board and komi.
    pub fn new(size: usize, komi: f32) -> Self {
        Self { size, komi, ..Self::default() }
    }

    pub(super) fn check(&self) -> Result<(), RulesError> {
        let refusal = |field, reason: String| Err(RulesError::Setup { field, reason });
        let Self { size, komi, other_komis } = *self;
        if !SIZES.contains(&size) {
            return refusal("size", format!("a board has {} to {} rows, not {size}", SIZES.start(), SIZES.end()));
        }
        if !(-MAX_KOMI..=MAX_KOMI).contains(&komi) || (2.0 * komi).fract() != 0.0 {
            return refusal("komi", format!("it is in halves of a point, from -{MAX_KOMI} to {MAX_KOMI}, not {komi}"));
        }
        if !(0.0..=1.0).contains(&other_komis) {
            return refusal("other_komis", format!("it is a share from 0 to 1, not {other_komis}"));
        }
        Ok(())
    }

    /// The komi of a game of self-play.
    pub(super) fn draw_komi(&self, random: &mut Random) -> f32 {
        if !random.random_bool(self.other_komis) {
            return self.komi;
        }
        let halves = (2.0 * KOMI_SPREAD) as i32;
        let offset = random.random_range(-halves..=halves) as f32 / 2.0;
        (self.komi + offset).clamp(-MAX_KOMI, MAX_KOMI)
    }

    /// Whether self-play has games with this komi.
    pub(super) fn covers_komi(&self, komi: f32) -> bool {
        let spread = if self.other_komis > 0.0 { KOMI_SPREAD } else { 0.0 };
        (komi - self.komi).abs() <= spread
    }
}
