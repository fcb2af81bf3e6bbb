//! Othello on bitboards. The square in `row` and `column` is bit `8 * row + column`, and a1 is at the top left.

mod bitboards;
mod notation;
pub mod records;

use std::hash::BuildHasher;

use serde::{Deserialize, Serialize};

pub use self::bitboards::{flips, playable, squares_of};
use crate::{Game, NoSetup, Random, RulesError, Seat, Status, Values};

/// The number of rows, and of columns.
pub const SIZE: usize = 8;
/// The number of squares.
pub const SQUARES: usize = SIZE * SIZE;

/// Black starts on e4 and d5, and White on d4 and e5.
const FIRST_DISCS: [u64; 2] = [(1 << 28) | (1 << 35), (1 << 27) | (1 << 36)];

/// A disc on a square, or a pass.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Move(u8);

impl Move {
    /// The move of a side that can turn no disc.
    pub const PASS: Self = Self(SQUARES as u8);

    /// The number of its square, unless it is a pass.
    #[inline]
    pub fn square(self) -> Option<usize> {
        (self != Self::PASS).then_some(self.0.into())
    }
}

/// A position of Othello. Seat 0 is Black, who moves first.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(try_from = "Stored", into = "Stored")]
pub struct Othello {
    /// The discs of the side to move.
    own: u64,
    other: u64,
    /// The squares that the side to move can play.
    playable: u64,
    mover: Seat,
}

impl Othello {
    #[inline]
    fn new(own: u64, other: u64, mover: Seat) -> Self {
        Self { own, other, playable: playable(own, other), mover }
    }

    /// The side whose turn it is, or would be if the game were not over.
    #[inline]
    pub fn mover(&self) -> Seat {
        self.mover
    }

    /// The discs of a seat, then those of the other.
    #[inline]
    pub fn discs(&self, seat: Seat) -> [u64; 2] {
        if seat == self.mover { [self.own, self.other] } else { [self.other, self.own] }
    }

    /// The squares that the side to move can play.
    #[inline]
    pub fn playable(&self) -> u64 {
        self.playable
    }

    /// Black's and White's score. As in tournaments, the empty squares go to the winner, or are shared in a draw.
    pub fn scores(&self) -> [u32; 2] {
        let [black, white] = self.discs(Seat::new(0)).map(u64::count_ones);
        let all = SQUARES as u32;
        match black.cmp(&white) {
            std::cmp::Ordering::Greater => [all - white, white],
            std::cmp::Ordering::Less => [black, all - black],
            std::cmp::Ordering::Equal => [all / 2; 2],
        }
    }

    /// Black's [score](Self::scores) less White's.
    pub fn lead(&self) -> f32 {
        let [black, white] = self.scores();
        black as f32 - white as f32
    }
}

impl Default for Othello {
    fn default() -> Self {
        let [black, white] = FIRST_DISCS;
        Self::new(black, white, Seat::new(0))
    }
}

impl Game for Othello {
    const NAME: &'static str = "othello";
    const PERFT_COUNTS_SHORT_GAMES: bool = true;
    type Move = Move;
    type Setup = NoSetup;

    fn start(_: &NoSetup, _: &mut Random) -> Self {
        Self::default()
    }

    #[inline]
    fn seats(&self) -> usize {
        2
    }

    #[inline]
    fn status(&self) -> Status {
        let nobody_can_play = self.playable == 0 && playable(self.other, self.own) == 0;
        if nobody_can_play { Status::Over } else { Status::Turn(self.mover) }
    }

    #[inline]
    fn result(&self) -> Values {
        Values::of_lead(self.lead())
    }

    #[inline]
    fn legal_moves(&self, moves: &mut Vec<Move>) {
        if self.playable == 0 {
            moves.push(Move::PASS);
        }
        moves.extend(squares_of(self.playable).map(|square| Move(square as u8)));
    }

    #[inline]
    fn play(&mut self, chosen: Move) {
        let gained = chosen.square().map_or(0, |square| (1 << square) | flips(self.own, self.other, square));
        *self = Self::new(self.other & !gained, self.own | gained, self.mover.after(1, 2));
    }

    fn move_code(chosen: Move) -> u16 {
        chosen.0.into()
    }

    #[inline]
    fn position_key(&self) -> Option<u64> {
        Some(foldhash::quality::FixedState::default().hash_one((self.own, self.other, self.mover.index())))
    }
}

/// A position as it is stored.
#[derive(Serialize, Deserialize)]
struct Stored {
    own: u64,
    other: u64,
    is_whites_turn: bool,
}

impl TryFrom<Stored> for Othello {
    type Error = RulesError;

    fn try_from(Stored { own, other, is_whites_turn }: Stored) -> Result<Self, RulesError> {
        if own & other != 0 {
            return Err(RulesError::Position("a square has discs of both sides".to_owned()));
        }
        Ok(Self::new(own, other, Seat::new(is_whites_turn.into())))
    }
}

impl From<Othello> for Stored {
    fn from(Othello { own, other, mover, .. }: Othello) -> Self {
        Self { own, other, is_whites_turn: mover.index() == 1 }
    }
}
