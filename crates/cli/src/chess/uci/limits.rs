//! When a search has gone on long enough.

use std::time::Duration;

use super::command::Go;

/// The most moves that a clock is shared among.
const HORIZON: u32 = 30;
/// The most of the clock that one move takes.
const LARGEST_SHARE: f64 = 0.4;

pub(super) struct Limits {
    pub time: Option<Duration>,
    /// Whether that is a share of a clock, so that what is not used is kept.
    pub on_clock: bool,
    pub nodes: u32,
    pub depth: u32,
}

/// A tree has no one depth, so this stands for it: two more for each factor of `e` in visits.
pub(super) fn depth_of(visits: u32) -> u32 {
    1 + (2.0 * f64::from(visits.max(1)).ln()) as u32
}

impl Limits {
    /// Those of the side with this index. A `go` that sets none has `usual_nodes`.
    pub fn new(go: &Go, side: usize, overhead: Duration, usual_nodes: u32) -> Self {
        let increment = go.increments[side].unwrap_or_default();
        let share = go.clocks[side].map(|clock| share_of(clock, increment, go.moves_to_go, overhead));
        let time = share.into_iter().chain(go.movetime.map(|time| time.saturating_sub(overhead))).min();
        let open_ended = go.infinite || go.ponder || go.mate || time.is_some() || go.depth.is_some();
        Self {
            time: time.filter(|_| !go.infinite),
            on_clock: share.is_some() && !go.infinite,
            nodes: go.nodes.unwrap_or(if open_ended { u32::MAX } else { usual_nodes }),
            depth: go.depth.unwrap_or(u32::MAX),
        }
    }
}

/// An even share of the time that the next moves will have, once each has paid the overhead.
fn share_of(clock: Duration, increment: Duration, moves_to_go: Option<u32>, overhead: Duration) -> Duration {
    let moves = moves_to_go.unwrap_or(HORIZON).min(HORIZON);
    let pool = (clock + increment * (moves - 1)).saturating_sub(overhead * (moves + 2));
    (pool / moves).min(clock.saturating_sub(overhead).mul_f64(LARGEST_SHARE))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn clock_lasts_a_long_game_when_each_move_also_costs_the_overhead() {
        let overhead = Duration::from_millis(30);
        for (start, increment, period) in
            [(10_000, 100, None), (1000, 30, None), (100, 1000, None), (5000, 0, Some(40))]
        {
            let (mut clock, increment) = (Duration::from_millis(start), Duration::from_millis(increment));
            let (mut used, mut given) = (Duration::ZERO, clock);
            for number in 0..400 {
                let moves_to_go = period.map(|period| period - number % period);
                let spent = share_of(clock, increment, moves_to_go, overhead) + overhead;
                let gained = increment + Duration::from_millis(if moves_to_go == Some(1) { start } else { 0 });
                clock = clock.checked_sub(spent).expect("the flag has not fallen") + gained;
                (used, given) = (used + spent, given + gained);
            }
            assert!(used > given.mul_f64(0.8), "{used:?} of {given:?}");
        }
    }
}
