//! Main time and overtime, and how much of them a move may take.

use std::time::Duration;

use arena::{Clock, MoveTime};
use game_rules::Seat;

use super::command::{SYNTAX_ERROR, argument};

/// The time of each move that goes by outside the search.
const OVERHEAD: Duration = Duration::from_millis(50);
/// The share of its time that a move in overtime takes.
const OVERTIME_SHARE: f64 = 0.8;
const MAX_SECONDS: f64 = 1e9;

/// Some time, and the moves that must be made in it. In main time there is no such number, and it is 0.
#[derive(Clone, Copy)]
struct Period {
    time: Duration,
    moves: u32,
}

impl Period {
    /// Reads the seconds at this place of a command's arguments, and the moves after them.
    fn read(words: &[&str], place: usize) -> Result<Self, String> {
        Ok(Self { time: seconds(words, place)?, moves: argument(words, place + 1)? })
    }

    fn time_for_a_move(self) -> Duration {
        (self.time / self.moves.max(1)).mul_f64(OVERTIME_SHARE).saturating_sub(OVERHEAD)
    }
}

fn seconds(words: &[&str], place: usize) -> Result<Duration, String> {
    let seconds: f64 = argument(words, place)?;
    Duration::try_from_secs_f64(seconds.clamp(0.0, MAX_SECONDS)).map_err(|_| SYNTAX_ERROR.to_owned())
}

/// Both sides' clocks. They run down by themselves, for a GUI that never says how much is left.
#[derive(Clone, Copy)]
pub(super) struct Clocks {
    main_time: Duration,
    /// Each period of overtime. With no moves, there is no overtime.
    overtime: Period,
    left: [Period; 2],
}

impl Clocks {
    fn new(main_time: Duration, overtime: Period) -> Self {
        let first = if main_time.is_zero() { overtime } else { Period { time: main_time, moves: 0 } };
        Self { main_time, overtime, left: [first; 2] }
    }

    /// The clocks of `time_settings`, unless it sets no limit.
    pub fn of_settings(words: &[&str]) -> Result<Option<Self>, String> {
        let (main_time, overtime) = (seconds(words, 0)?, Period::read(words, 1)?);
        let has_no_limit = overtime.moves == 0 && (!overtime.time.is_zero() || main_time.is_zero());
        Ok((!has_no_limit).then(|| Self::new(main_time, overtime)))
    }

    /// The clocks after `time_left`, which may come with no settings before it.
    pub fn with_time_left(clocks: Option<Self>, seat: Seat, words: &[&str]) -> Result<Self, String> {
        let left = Period::read(words, 1)?;
        let mut clocks = clocks.unwrap_or_else(|| Self::new(left.time, Period { time: Duration::ZERO, moves: 0 }));
        clocks.left[seat.index()] = left;
        Ok(clocks)
    }

    /// The clocks at the start of a game.
    pub fn reset(self) -> Self {
        Self::new(self.main_time, self.overtime)
    }

    pub fn move_time(&self, seat: Seat) -> MoveTime {
        let left = self.left[seat.index()];
        if left.moves > 0 {
            return MoveTime::fixed(left.time_for_a_move());
        }
        // Overtime makes it safe to spend its time for a move even when the main time runs out.
        let of_overtime = if self.overtime.moves > 0 { self.overtime.time_for_a_move() } else { Duration::ZERO };
        let clock = Clock { left: left.time + of_overtime, increment: of_overtime, moves_to_go: None };
        MoveTime::on_clock(clock, OVERHEAD)
    }

    pub fn spend(&mut self, seat: Seat, time: Duration) {
        let left = &mut self.left[seat.index()];
        let ends_period = if left.moves == 0 { time >= left.time } else { left.moves == 1 };
        *left = match ends_period {
            true => self.overtime,
            false => Period { time: left.time.saturating_sub(time), moves: left.moves.saturating_sub(1) },
        };
    }
}
