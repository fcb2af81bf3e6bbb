use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicU64};
use std::sync::{Mutex, PoisonError};

use evaluator::{EvaluatorError, Port};
use game_rules::{Game, Seat, Transcript, seeded};
use selfplay::Leaves;

use crate::fixture::Fixture;
use crate::scoreboard::Scoreboard;
use crate::{Outcome, Player, Sprt};

/// Games of one player against another in every other seat.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Match<G: Game> {
    /// The game's options.
    pub setup: G::Setup,
    /// How many to play. They count in the order that they began, so short games are not favoured.
    pub games: u64,
    /// The random plies that each leg starts with, so that players without randomness do not repeat one game.
    pub opening_plies: u32,
    /// If there are any, each group of games is one leg from the end of the next of these, in a cycle.
    pub book: Vec<Transcript<G>>,
    /// A leg that goes on longer than this scores nothing for anyone.
    pub max_plies: u32,
    /// Deals and openings follow from this.
    pub seed: u64,
    /// The threads to play on.
    pub threads: usize,
    /// A test that ends it before its games are all played.
    pub sprt: Option<Sprt>,
}

/// A game of a match that has ended.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Played<G: Game> {
    /// Its number, from 0, in the order that games began.
    pub number: u64,
    /// Each leg, with the seat that the player had.
    pub legs: Vec<(Seat, Transcript<G>)>,
    /// What a program did wrong, if it forfeited.
    pub forfeit: Option<String>,
}

impl<G: Game> Match<G> {
    /// That many games from the usual start, on one thread.
    pub fn new(games: u64) -> Self {
        Self {
            setup: G::Setup::default(),
            games,
            opening_plies: 0,
            book: Vec::new(),
            max_plies: 10_000,
            seed: 0,
            threads: 1,
            sprt: None,
        }
    }

    /// Plays it, and gives the outcome for `player`.
    pub fn play(&self, player: &Player<G>, opponent: &Player<G>) -> Result<Outcome, EvaluatorError> {
        self.play_watched(player, opponent, |_| {})
    }

    /// The same, with a call of `game_ended` after each game.
    pub fn play_watched(
        &self,
        player: &Player<G>,
        opponent: &Player<G>,
        game_ended: impl Fn(&Played<G>) + Sync,
    ) -> Result<Outcome, EvaluatorError> {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(self.threads.max(1)).build();
        let seats = G::series(&self.setup, &mut seeded(&[])).first().map_or(1, |leg| leg.start.seats());
        let scoreboard = Mutex::new(Scoreboard::new(G::SCORING, seats, self.sprt));
        let (started, over) = (AtomicU64::new(0), AtomicBool::new(false));
        let next = || {
            let number = Some(started.fetch_add(1, Relaxed)).filter(|&number| number < self.games);
            number.map(|number| Fixture::new(self, [player, opponent], number, seats))
        };
        let count = |fixture: &Fixture<G>| {
            let mut scoreboard = scoreboard.lock().unwrap_or_else(PoisonError::into_inner);
            scoreboard.add(fixture.played.number, fixture.result());
            over.fetch_or(scoreboard.is_decided(), Relaxed);
            game_ended(&fixture.played);
            next().filter(|_| !over.load(Relaxed))
        };
        let shares = pool.map_err(|error| EvaluatorError::Failed(error.to_string()))?.broadcast(|_| {
            EvaluatorError::catching(|| self.play_share([player, opponent], next, count, &over))
                .inspect_err(|_| over.store(true, Relaxed))
        });
        shares.into_iter().collect::<Result<(), _>>()?;
        Ok(scoreboard.into_inner().unwrap_or_else(PoisonError::into_inner).outcome())
    }

    /// One thread's games, until there are no more or the match is `over`. `count` takes one that has ended, and gives
    /// the next. Each side that is a model has a batch of its own.
    fn play_share(
        &self,
        players: [&Player<G>; 2],
        next: impl Fn() -> Option<Fixture<G>>,
        count: impl Fn(&Fixture<G>) -> Option<Fixture<G>>,
        over: &AtomicBool,
    ) -> Result<(), EvaluatorError> {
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
        let mut fixtures: Vec<_> = (0..in_flight).map(|_| next()).collect();
        while fixtures.iter().any(Option::is_some) && !over.load(Relaxed) {
            for (owner, slot) in fixtures.iter_mut().enumerate() {
                for (side, search) in sides.iter_mut().zip(slot.iter_mut().flat_map(|fixture| &mut fixture.searches)) {
                    if let (Some((_, leaves)), Some(search)) = (side, search) {
                        leaves.absorb(owner, search);
                    }
                }
                while let Some(fixture) = slot {
                    let Some(side) = fixture.play_on(self, players) else {
                        *slot = count(fixture);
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
        Ok(())
    }
}
