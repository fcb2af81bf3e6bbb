//! Results and values, with one number for each seat.

use std::ops::{Index, IndexMut};

use crate::{MAX_SEATS, Seat};

/// One number for each seat. The entries past the last seat of the game are 0.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Values(pub [f32; MAX_SEATS]);

impl Values {
    /// The values of the first seats; any past [`MAX_SEATS`] are dropped.
    pub fn from_slice(values: &[f32]) -> Self {
        Self(std::array::from_fn(|seat| values.get(seat).copied().unwrap_or(0.0)))
    }

    /// 1 for the winner and -1 for every other seat.
    #[inline]
    pub fn win(winner: Seat, seats: usize) -> Self {
        let mut values = Self::default();
        values.0[..seats].fill(-1.0);
        values[winner] = 1.0;
        values
    }

    /// The result of a game for two, in which the first seat has finished `lead` points ahead.
    #[inline]
    pub fn of_lead(lead: f32) -> Self {
        match lead {
            0.0 => Self::default(),
            _ => Self::win(Seat::new(usize::from(lead < 0.0)), 2),
        }
    }

    /// Reads values that are listed starting with the mover's, as networks give them.
    #[inline]
    pub fn from_relative(relative: &[f32], mover: Seat, seats: usize) -> Self {
        let mut values = Self::default();
        for (steps, &value) in relative[..seats].iter().enumerate() {
            values[mover.after(steps, seats)] = value;
        }
        values
    }

    /// Lists the values, starting with the mover's.
    #[inline]
    pub fn relative(&self, mover: Seat, seats: usize) -> impl Iterator<Item = f32> {
        (0..seats).map(move |steps| self[mover.after(steps, seats)])
    }

    /// Moves each value a `share` of the way to `other`.
    #[inline]
    pub fn blend(&mut self, other: &Self, share: f32) {
        for (own, other) in self.0.iter_mut().zip(other.0) {
            *own += share * (other - *own);
        }
    }

    /// Adds `weight` times `other`.
    #[inline]
    pub fn add_weighted(&mut self, other: &Self, weight: f32) {
        for (own, other) in self.0.iter_mut().zip(other.0) {
            *own += weight * other;
        }
    }
}

impl Index<Seat> for Values {
    type Output = f32;

    #[inline]
    fn index(&self, seat: Seat) -> &f32 {
        &self.0[seat.index()]
    }
}

impl IndexMut<Seat> for Values {
    #[inline]
    fn index_mut(&mut self, seat: Seat) -> &mut f32 {
        &mut self.0[seat.index()]
    }
}

/// What a game's values mean.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Scoring {
    /// 1 is a win, 0 a draw and -1 a loss.
    WinLoss,
    /// Each seat collects points, and wants more than the others.
    Points {
        /// The points that a value of 1 stands for. Choose it so that values are of the order of 1.
        unit: f32,
    },
}

impl Scoring {
    /// What `seat` plays for: its own value. In a game of points, the mean of the other seats' values is subtracted.
    #[inline]
    pub fn utility(self, values: &Values, seat: Seat, seats: usize) -> f32 {
        match self {
            Self::Points { .. } if seats > 1 => {
                let others = values.0.iter().sum::<f32>() - values[seat];
                values[seat] - others / (seats - 1) as f32
            }
            _ => values[seat],
        }
    }

    /// The factor that turns a value into the points that are shown to people.
    pub fn unit(self) -> f32 {
        match self {
            Self::WinLoss => 1.0,
            Self::Points { unit } => unit,
        }
    }
}
