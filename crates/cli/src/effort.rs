//! How much a position is searched, by a command that drives the search itself.

use std::time::{Duration, Instant};

use anyhow::Result;
use arena::{MoveTime, SearchSession};
use game_rules::{Game, Transcript};
use mcts::Decision;

#[derive(Clone, Copy)]
pub(crate) enum Effort {
    Simulations(u64),
    Time(MoveTime),
}

impl Effort {
    /// The effort of the flags `--simulations` and `--movetime`, if either is given.
    pub fn of_flags(simulations: Option<u32>, movetime: Option<Duration>) -> Option<Self> {
        let of_time = movetime.map(|time| Self::Time(MoveTime::fixed(time)));
        of_time.or(simulations.map(|simulations| Self::Simulations(simulations.into())))
    }

    /// Searches the last position of a game, until the effort is spent, the position is proven or it is told to stop.
    pub fn search<G: Game>(
        self,
        session: &mut SearchSession<G>,
        game: &Transcript<G>,
        should_stop: fn() -> bool,
    ) -> Result<Decision<G::Move>> {
        let began = Instant::now();
        session.start(game, &[])?;
        while !session.graph().is_proven() && !should_stop() {
            let simulations_left = match self {
                Self::Simulations(wanted) => wanted.saturating_sub(session.simulations()),
                Self::Time(time) if began.elapsed() < time.for_search(session.graph()) => u64::MAX,
                Self::Time(_) => 0,
            };
            if simulations_left == 0 {
                break;
            }
            session.step(simulations_left)?;
        }
        session.pause()?;
        Ok(session.decide(0.0))
    }
}
