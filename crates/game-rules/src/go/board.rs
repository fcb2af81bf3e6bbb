//! The stones on a board: their chains, captures and areas. A board knows nothing of turns or of the past.

use serde::{Deserialize, Serialize};

use super::points::{Point, Points};
use crate::Seat;

const HASH_SEED: u64 = 0x243f_6a88_85a3_08d3;

/// Stones of one colour that are joined, with the empty points next to them.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Chain {
    /// Its stones.
    pub stones: Points,
    /// Its liberties.
    pub liberties: Points,
}

/// A square board with its stones.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Board {
    pub(super) size: u8,
    /// Black's and White's.
    pub(super) stones: [Points; 2],
}

impl Board {
    /// The number of its rows, and of its columns.
    #[inline]
    pub fn size(&self) -> usize {
        self.size.into()
    }

    /// All its points.
    #[inline]
    pub fn points(&self) -> Points {
        Points::of_board(self.size())
    }

    /// The stones of a seat.
    #[inline]
    pub fn stones(&self, seat: Seat) -> Points {
        self.stones[seat.index()]
    }

    /// The points that have no stone.
    #[inline]
    pub fn empty(&self) -> Points {
        self.points() - self.stones[0] - self.stones[1]
    }

    /// The chains of a seat that have a stone among `points`.
    #[inline]
    pub fn chains(&self, seat: Seat, points: Points) -> impl Iterator<Item = Chain> + use<> {
        let (own, empty) = (self.stones(seat), self.empty());
        let mut left = own & points;
        std::iter::from_fn(move || {
            let stones = own.joined_to(left.iter().next()?.into());
            left = left - stones;
            Some(Chain { stones, liberties: empty.next_to(stones) })
        })
    }

    /// The points at which a stone of this seat would have a liberty, once it has made its captures.
    #[inline]
    pub fn playable(&self, seat: Seat) -> Points {
        let empty = self.empty();
        let mut playable = empty.next_to(empty);
        let around_enclosed = self.points().next_to(empty - playable);
        let to_join = self.chains(seat, around_enclosed).filter(|chain| chain.liberties.len() > 1);
        let to_capture = self.chains(seat.after(1, 2), around_enclosed).filter(|chain| chain.liberties.len() == 1);
        for chain in to_join.chain(to_capture) {
            playable |= chain.liberties;
        }
        playable
    }

    /// The board after a seat has put a stone on a [playable](Self::playable) point.
    #[inline]
    pub fn after(mut self, seat: Seat, point: Point) -> Self {
        let opponent = seat.after(1, 2);
        self.stones[seat.index()] |= point.into();
        // A stone that has a liberty of its own is safe, so its chain need not be found.
        let touched = self.stones(opponent).next_to(point.into());
        let at_risk = touched - touched.next_to(self.empty());
        for captured in self.chains(opponent, at_risk).filter(|chain| chain.liberties.is_empty()) {
            self.stones[opponent.index()] = self.stones(opponent) - captured.stones;
        }
        self
    }

    /// The board with these stones taken off.
    pub fn without(self, stones: Points) -> Self {
        Self { stones: self.stones.map(|own| own - stones), ..self }
    }

    /// Black's and White's area: a side's stones, and the empty regions that touch only those.
    #[inline]
    pub fn areas(&self) -> [Points; 2] {
        let empty = self.empty();
        let [black_reach, white_reach] = self.stones.map(|stones| empty.joined_to(empty.next_to(stones)));
        [self.stones[0] | (black_reach - white_reach), self.stones[1] | (white_reach - black_reach)]
    }

    /// Whether the stones are on the board, one to a point, and every chain has a liberty.
    pub(super) fn is_sound(&self) -> bool {
        let [black, white] = self.stones;
        let can_breathe = |stones: Points| stones.joined_to(stones.next_to(self.empty())) == stones;
        ((black | white) - self.points()).is_empty()
            && (black & white).is_empty()
            && can_breathe(black)
            && can_breathe(white)
    }

    #[inline]
    pub(super) fn hash(&self) -> u64 {
        self.stones[1].mix_into(self.stones[0].mix_into(HASH_SEED))
    }
}
