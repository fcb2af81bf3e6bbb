//! A position of Go, with as much of its past as the rules need.

use serde::{Deserialize, Serialize};

use super::board::Board;
use super::points::{Point, Points};
use super::setup::Setup;
use crate::{Game, Leg, Random, RulesError, Seat, Status, Values};

const PASS_CODE: u16 = u16::MAX;
const PASSES_TO_END: u8 = 2;
/// The part of a [reward](Game::reward) that depends on the margin. The rest is for the win itself.
const MARGIN_SHARE: f32 = 0.2;
/// A margin of this many rows of the board earns half of that part.
const HALF_REWARD_ROWS: f32 = 1.5;

/// A stone on a point, or a pass.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Move {
    /// A stone.
    Play(Point),
    /// A pass, which is always legal.
    Pass,
}

/// A position of Go. Seat 0 is Black, who moves first.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "Parts")]
pub struct Go(Parts);

/// What a position is made of, before it has been checked.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
struct Parts {
    board: Board,
    komi: f32,
    is_whites_turn: bool,
    /// The passes since the last stone.
    passes: u8,
    /// The stone that the last move has played.
    last_stone: Option<Point>,
    /// The hash of every board so far, this one included.
    boards_seen: Vec<u64>,
    /// The points that have ever had a stone. A stone on any other point cannot bring a board back.
    ever_occupied: Points,
}

impl Go {
    /// A position with Black's and White's stones already on the board, as in a game with a handicap.
    pub fn with_stones(setup: &Setup, stones: [Points; 2], mover: Seat) -> Result<Self, RulesError> {
        setup.check()?;
        Self::try_from(Parts::new(setup.size, setup.komi, stones, mover))
    }

    fn empty(size: usize, komi: f32) -> Self {
        Self(Parts::new(size, komi, [Points::NONE; 2], Seat::new(0)))
    }

    /// The same position with another komi.
    pub fn with_komi(&self, komi: f32) -> Result<Self, RulesError> {
        Self::try_from(Parts { komi, ..self.0.clone() })
    }

    /// The same board with this seat to move, and with any passes forgotten, so that even a finished game goes on.
    pub fn resumed_by(&self, seat: Seat) -> Self {
        Self(Parts { is_whites_turn: seat.index() == 1, passes: 0, last_stone: None, ..self.0.clone() })
    }

    /// The stones.
    #[inline]
    pub fn board(&self) -> &Board {
        &self.0.board
    }

    /// The points that White is given.
    #[inline]
    pub fn komi(&self) -> f32 {
        self.0.komi
    }

    /// The side whose turn it is, or would be if the game were not over.
    #[inline]
    pub fn mover(&self) -> Seat {
        Seat::new(self.0.is_whites_turn.into())
    }

    /// The move that led here, if there was one.
    #[inline]
    pub fn last_move(&self) -> Option<Move> {
        if self.0.passes > 0 { Some(Move::Pass) } else { self.0.last_stone.map(Move::Play) }
    }

    /// The points that the mover may play.
    #[inline]
    pub fn legal_points(&self) -> Points {
        let playable = self.board().playable(self.mover());
        let repeats_board =
            |&point: &Point| self.0.boards_seen.contains(&self.board().after(self.mover(), point).hash());
        playable - (playable & self.0.ever_occupied).iter().filter(repeats_board).collect()
    }

    /// Black's area less White's and the komi, once the `dead` stones are taken off.
    pub fn lead_without(&self, dead: Points) -> f32 {
        let [black, white] = self.board().without(dead).areas();
        black.len() as f32 - white.len() as f32 - self.komi()
    }

    /// Black's area less White's and the komi, if every stone is alive.
    pub fn lead(&self) -> f32 {
        self.lead_without(Points::NONE)
    }

    /// Whether every point is in one side's area. That is not so while a border is open, or a dead stone lies in the
    /// other side's territory.
    pub fn is_all_claimed(&self) -> bool {
        let [black, white] = self.board().areas();
        black | white == self.board().points()
    }
}

impl Parts {
    fn new(size: usize, komi: f32, stones: [Points; 2], mover: Seat) -> Self {
        let board = Board { size: size as u8, stones };
        Self {
            board,
            komi,
            is_whites_turn: mover.index() == 1,
            passes: 0,
            last_stone: None,
            boards_seen: vec![board.hash()],
            ever_occupied: stones[0] | stones[1],
        }
    }
}

impl TryFrom<Parts> for Go {
    type Error = RulesError;

    fn try_from(parts: Parts) -> Result<Self, RulesError> {
        let board = parts.board;
        Setup::new(board.size(), parts.komi).check()?;
        if !board.is_sound() {
            return Err(RulesError::Position(
                "each stone must have a point of its own, and its chain a liberty".to_owned(),
            ));
        }
        let last_stone_is_on_board = parts.last_stone.is_none_or(|point| board.points().contains(point));
        if parts.passes > PASSES_TO_END || !last_stone_is_on_board {
            return Err(RulesError::Position("no game of Go has this last move".to_owned()));
        }
        Ok(Self(parts))
    }
}

impl Default for Go {
    fn default() -> Self {
        let Setup { size, komi, .. } = Setup::default();
        Self::empty(size, komi)
    }
}

/// Go has no [keys](Game::position_key), because under superko the legal moves depend on the whole past.
impl Game for Go {
    const NAME: &'static str = "go";
    type Move = Move;
    type Setup = Setup;

    fn start(setup: &Setup, random: &mut Random) -> Self {
        Self::empty(setup.size, setup.draw_komi(random))
    }

    fn series(setup: &Setup, _: &mut Random) -> Vec<Leg<Self>> {
        vec![Leg { start: Self::empty(setup.size, setup.komi), first: Seat::new(0) }]
    }

    fn check_setup(setup: &Setup) -> Result<(), RulesError> {
        setup.check()
    }

    fn rules_unlike(&self, setup: &Setup) -> Vec<String> {
        let is_unlike = !setup.covers_komi(self.komi());
        is_unlike.then(|| format!("komi is {} and not {}", self.komi(), setup.komi)).into_iter().collect()
    }

    #[inline]
    fn seats(&self) -> usize {
        2
    }

    #[inline]
    fn status(&self) -> Status {
        if self.0.passes >= PASSES_TO_END { Status::Over } else { Status::Turn(self.mover()) }
    }

    fn result(&self) -> Values {
        Values::of_lead(self.lead())
    }

    /// If all wins were worth the same, the winner would give points away and the loser would kill its own groups.
    fn reward(&self) -> Values {
        let lead = self.lead();
        let half_reward_margin = HALF_REWARD_ROWS * self.board().size() as f32;
        let worth = 1.0 - MARGIN_SHARE * half_reward_margin / (half_reward_margin + lead.abs());
        Values(Values::of_lead(lead).0.map(|value| worth * value))
    }

    #[inline]
    fn legal_moves(&self, moves: &mut Vec<Move>) {
        moves.extend(self.legal_points().iter().map(Move::Play));
        moves.push(Move::Pass);
    }

    #[inline]
    fn play(&mut self, chosen: Move) {
        let mover = self.mover();
        let parts = &mut self.0;
        parts.is_whites_turn = !parts.is_whites_turn;
        let Move::Play(point) = chosen else {
            parts.passes += 1;
            parts.last_stone = None;
            return;
        };
        parts.passes = 0;
        parts.last_stone = Some(point);
        parts.board = parts.board.after(mover, point);
        parts.boards_seen.push(parts.board.hash());
        parts.ever_occupied |= point.into();
    }

    #[inline]
    fn move_code(chosen: Move) -> u16 {
        match chosen {
            Move::Play(point) => point.bit(),
            Move::Pass => PASS_CODE,
        }
    }

    /// A second pass, if the mover is ahead. It is offered only once nothing is left to claim, so that the loser
    /// cannot keep its margin small by passing early.
    #[inline]
    fn winning_move(&self) -> Option<Move> {
        let wins = self.0.passes == 1 && self.is_all_claimed() && self.result()[self.mover()] > 0.0;
        wins.then_some(Move::Pass)
    }
}
