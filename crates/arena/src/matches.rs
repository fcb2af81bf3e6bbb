use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;

use evaluator::{EvaluatorError, Port};
use game_rules::{Game, seeded};
use selfplay::Leaves;

use crate::fixture::Fixture;
use crate::{GameResult, Outcome, Player};

/// Games of one player against another in every other seat.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Match<G: Game> {
    /// The game's options.
    pub setup: G::Setup,
    /// How many to play. Every one that starts is finished, so short games are not favoured.
    pub games: u64,
    /// The random plies that each leg starts with, so that players without randomness do not repeat one game.
    pub opening_plies: u32,
    /// A leg that goes on longer than this scores nothing for anyone.
    pub max_plies: u32,
    /// Deals and openings follow from this.
    pub seed: u64,
    /// The threads to play on.
    pub threads: usize,
}

impl<G: Game> Match<G> {
    /// That many games from the usual start, on one thread.
    pub fn new(games: u64) -> Self {
        Self { setup: G::Setup::default(), games, opening_plies: 0, max_plies: 10_000, seed: 0, threads: 1 }
    }

    /// Plays it, and gives the outcome for `player`.
    pub fn play(&self, player: &Player<G>, opponent: &Player<G>) -> Result<Outcome, EvaluatorError> {
        self.play_watched(player, opponent, || {})
    }

    /// The same, with a call of `game_ended` after each game.
    pub fn play_watched(
        &self,
        player: &Player<G>,
        opponent: &Player<G>,
        game_ended: impl Fn() + Sync,
    ) -> Result<Outcome, EvaluatorError> {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(self.threads.max(1)).build();
        let started = AtomicU64::new(0);
        let parts = pool.map_err(|error| EvaluatorError::Failed(error.to_string()))?.broadcast(|_| {
            let played = EvaluatorError::catching(|| self.play_share([player, opponent], &started, &game_ended));
            played.inspect_err(|_| started.store(self.games, Relaxed))
        });
        let mut results = parts.into_iter().collect::<Result<Vec<_>, _>>()?.concat();
        results.sort_by_key(|(number, _)| *number);
        Ok(Outcome::new(&results.into_iter().map(|(_, result)| result).collect::<Vec<_>>(), G::SCORING))
    }

    /// One thread's games, with their numbers. Each side that is a model has a batch of its own.
    fn play_share(
        &self,
        players: [&Player<G>; 2],
        started: &AtomicU64,
        game_ended: &impl Fn(),
    ) -> Result<Vec<(u64, GameResult)>, EvaluatorError> {
        let mut sides: [Option<(Port, Leaves<G>)>; 2] = [None, None];
        let mut in_flight = usize::MAX;
        for (side, player) in sides.iter_mut().zip(players) {
            if let Player::Model(searcher) = player {
                *side = Some((
                    searcher.engine.port()?,
                    Leaves::new(&*searcher.encoder, searcher.engine.config().batch_size),
                ));
                in_flight = in_flight.min(searcher.searches_in_flight());
            }
        }
        let in_flight = if in_flight == usize::MAX {
            1
        } else {
            in_flight.min((self.games as usize).div_ceil(self.threads.max(1)))
        };
        let seats = G::series(&self.setup, &mut seeded(&[])).first().map_or(1, |leg| leg.start.seats());
        let next = || {
            Some(started.fetch_add(1, Relaxed))
                .filter(|&number| number < self.games)
                .map(|number| Fixture::new(self, players, number, seats))
        };
        let (mut fixtures, mut results): (Vec<_>, _) = ((0..in_flight).map(|_| next()).collect(), Vec::new());
        while fixtures.iter().any(Option::is_some) {
            for (owner, slot) in fixtures.iter_mut().enumerate() {
                for (side, search) in sides.iter_mut().zip(slot.iter_mut().flat_map(|fixture| &mut fixture.searches)) {
                    if let (Some((_, leaves)), Some(search)) = (side, search) {
                        leaves.absorb(owner, search);
                    }
                }
                while let Some(fixture) = slot {
                    let Some(side) = fixture.play_on(self, players) else {
                        results.push((fixture.number, fixture.result()));
                        game_ended();
                        *slot = next();
                        continue;
                    };
                    let (Some((_, leaves)), Some(search)) = (&mut sides[side], &mut fixture.searches[side]) else {
                        break;
                    };
                    leaves.gather(owner, search, &mut fixture.random);
                    if !search.is_done() {
                        break;
                    }
                }
            }
            for (port, leaves) in sides.iter_mut().flatten() {
                leaves.submit(port)?;
            }
            for (port, leaves) in sides.iter_mut().flatten() {
                leaves.receive(port)?;
            }
        }
        Ok(results)
    }
}
