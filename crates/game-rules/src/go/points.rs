//! The points of a board, and sets of them as bitboards.

use std::array::from_fn;
use std::ops::{BitAnd, BitOr, BitOrAssign, Sub};

use serde::{Deserialize, Serialize};

/// The most rows, and columns, that a board may have.
pub const MAX_SIZE: usize = 19;
/// A row takes this many bits on a board of any size. At least one of them is spare, so that no row touches the next.
const ROW_BITS: usize = MAX_SIZE + 1;
const WORD_BITS: usize = u64::BITS as usize;
const WORDS: usize = (MAX_SIZE * ROW_BITS).div_ceil(WORD_BITS);

/// All points of the board of each size.
static BOARDS: [Points; MAX_SIZE + 1] = all_boards();

const fn all_boards() -> [Points; MAX_SIZE + 1] {
    let mut boards = [Points::NONE; MAX_SIZE + 1];
    let mut size = 0;
    while size <= MAX_SIZE {
        let mut bit = 0;
        while bit < size * ROW_BITS {
            if bit % ROW_BITS < size {
                boards[size].0[bit / WORD_BITS] |= 1 << (bit % WORD_BITS);
            }
            bit += 1;
        }
        size += 1;
    }
    boards
}

/// An intersection. Rows count from the bottom and columns from the left, both from 0.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Point(u16);

impl Point {
    /// The point in this row and column, which are below [`MAX_SIZE`].
    #[inline]
    pub fn new(row: usize, column: usize) -> Self {
        assert!(row < MAX_SIZE && column < MAX_SIZE, "no board has that point");
        Self((row * ROW_BITS + column) as u16)
    }

    /// Its row.
    #[inline]
    pub fn row(self) -> usize {
        usize::from(self.0) / ROW_BITS
    }

    /// Its column.
    #[inline]
    pub fn column(self) -> usize {
        usize::from(self.0) % ROW_BITS
    }

    /// The number of its bit.
    #[inline]
    pub(super) fn bit(self) -> u16 {
        self.0
    }
}

/// A set of points.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Points([u64; WORDS]);

impl Points {
    /// The empty set.
    pub const NONE: Self = Self([0; WORDS]);

    /// All points of a board, whose size is at most [`MAX_SIZE`].
    #[inline]
    pub fn of_board(size: usize) -> Self {
        BOARDS[size]
    }

    /// Whether it has no point.
    #[inline]
    pub fn is_empty(self) -> bool {
        self.0.iter().fold(0, |any, word| any | word) == 0
    }

    /// The number of its points.
    #[inline]
    pub fn len(self) -> usize {
        self.0.iter().map(|word| word.count_ones() as usize).sum()
    }

    /// Whether it has this point.
    #[inline]
    pub fn contains(self, point: Point) -> bool {
        !(self & point.into()).is_empty()
    }

    /// Its points, row by row from the bottom.
    #[inline]
    pub fn iter(self) -> impl Iterator<Item = Point> {
        let mut words = self.0;
        let mut index = 0;
        std::iter::from_fn(move || {
            while *words.get(index)? == 0 {
                index += 1;
            }
            let bit = index * WORD_BITS + words[index].trailing_zeros() as usize;
            words[index] &= words[index] - 1;
            Some(Point(bit as u16))
        })
    }

    /// The set moved one step in each of the four directions. Some of those points may be off the board.
    #[inline(always)]
    fn moved(self) -> [Self; 4] {
        let word = |index: usize| self.0.get(index).copied().unwrap_or(0);
        let up = |bits: usize| Self(from_fn(|i| (word(i) << bits) | (word(i.wrapping_sub(1)) >> (WORD_BITS - bits))));
        let down = |bits: usize| Self(from_fn(|i| (word(i) >> bits) | (word(i + 1) << (WORD_BITS - bits))));
        [up(1), down(1), up(ROW_BITS), down(ROW_BITS)]
    }

    /// Those of its points that are next to any of `others`.
    #[inline]
    pub fn next_to(self, others: Self) -> Self {
        let [right, left, above, below] = others.moved();
        self & (right | left | above | below)
    }

    /// Those of its points that are next to two or more of `others`.
    #[inline]
    pub fn next_to_two_of(self, others: Self) -> Self {
        let [right, left, above, below] = others.moved();
        self & ((right & left) | (above & below) | ((right | left) & (above | below)))
    }

    /// Those of its points that are joined, through the set, to any of `seeds`.
    #[inline]
    pub fn joined_to(self, seeds: Self) -> Self {
        let mut reached = self & seeds;
        loop {
            let grown = reached | self.next_to(reached);
            if (grown - reached).is_empty() {
                return reached;
            }
            reached = grown;
        }
    }

    /// Mixes its points into a hash. Stored games hold such hashes, so this must not change.
    #[inline]
    pub(super) fn mix_into(self, hash: u64) -> u64 {
        const MULTIPLIER: u128 = 0x9e37_79b9_7f4a_7c15;
        self.0.iter().fold(hash, |hash, word| {
            let product = u128::from(hash ^ word) * MULTIPLIER;
            (product >> WORD_BITS) as u64 ^ product as u64
        })
    }
}

impl From<Point> for Points {
    #[inline]
    fn from(Point(bit): Point) -> Self {
        let bit = usize::from(bit);
        Self(from_fn(|index| u64::from(index == bit / WORD_BITS) << (bit % WORD_BITS)))
    }
}

impl FromIterator<Point> for Points {
    fn from_iter<I: IntoIterator<Item = Point>>(points: I) -> Self {
        points.into_iter().fold(Self::NONE, |set, point| set | point.into())
    }
}

impl BitOr for Points {
    type Output = Self;

    #[inline]
    fn bitor(self, other: Self) -> Self {
        Self(from_fn(|index| self.0[index] | other.0[index]))
    }
}

impl BitOrAssign for Points {
    #[inline]
    fn bitor_assign(&mut self, other: Self) {
        *self = *self | other;
    }
}

impl BitAnd for Points {
    type Output = Self;

    #[inline]
    fn bitand(self, other: Self) -> Self {
        Self(from_fn(|index| self.0[index] & other.0[index]))
    }
}

impl Sub for Points {
    type Output = Self;

    #[inline]
    fn sub(self, other: Self) -> Self {
        Self(from_fn(|index| self.0[index] & !other.0[index]))
    }
}
