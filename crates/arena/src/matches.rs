//! The settings of a match, and the ways to play it.

use evaluator::EvaluatorError;
use game_rules::{Game, Transcript, seeded};

use crate::match_game::GameSettings;
use crate::match_runner::MatchRunner;
use crate::{MatchEnd, Outcome, Played, Player, Sprt};

/// Games between a player, who has one seat, and an opponent, who has all the others.
///
/// Games come in groups that share their deals or their opening, with the player in each seat once. A game has one or
/// more legs: a game of chess is one leg, and each round of Blob is one.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Match<G: Game> {
    /// The game's options.
    pub setup: G::Setup,
    /// The number of games to play. They are counted in the order that they began, so short games are not favoured.
    pub games: u64,
    /// The random plies that each leg starts with, so that players without randomness do not repeat one game.
    pub opening_plies: u32,
    /// An opening book. If it is not empty, each group of games goes on from the next of these openings, in a cycle,
    /// and each game is one leg.
    pub book: Vec<Transcript<G>>,
    /// A leg that goes on for more plies than this scores nothing for anyone.
    pub max_plies: u32,
    /// If there is a value, a leg ends as a seat's win once six searches in a row have given that seat more than this.
    /// That needs a model in every seat, and a game that is won or lost.
    pub adjudicate_at: Option<f32>,
    /// Deals and openings follow from this.
    pub seed: u64,
    /// The number of threads to play on.
    pub threads: usize,
    /// A sequential test, which may end the match before its games are all played.
    pub sprt: Option<Sprt>,
}

impl<G: Game> Match<G> {
    /// A match of that many games from the usual start, on one thread.
    pub fn new(games: u64) -> Self {
        Self {
            setup: G::Setup::default(),
            games,
            opening_plies: 0,
            book: Vec::new(),
            max_plies: 10_000,
            adjudicate_at: None,
            seed: 0,
            threads: 1,
            sprt: None,
        }
    }

    /// Plays the match, and returns the outcome for `player`.
    pub fn play(&self, player: &Player<G>, opponent: &Player<G>) -> Result<Outcome, EvaluatorError> {
        self.play_watched(player, opponent, |_| {})
    }

    /// Like [`play`](Self::play), but it calls `game_ended` after each game.
    pub fn play_watched(
        &self,
        player: &Player<G>,
        opponent: &Player<G>,
        game_ended: impl Fn(&Played<G>) + Sync,
    ) -> Result<Outcome, EvaluatorError> {
        match self.play_until(player, opponent, || false, game_ended)? {
            MatchEnd::Whole(outcome) | MatchEnd::Cut(outcome) => Ok(outcome),
        }
    }

    /// Like [`play_watched`](Self::play_watched), but it stops once `should_stop` returns true, as after Ctrl-C or at a
    /// deadline, and drops the games in flight. Every thread calls `should_stop` before each move and each batch, so it
    /// should be cheap.
    pub fn play_until(
        &self,
        player: &Player<G>,
        opponent: &Player<G>,
        should_stop: impl Fn() -> bool + Sync,
        game_ended: impl Fn(&Played<G>) + Sync,
    ) -> Result<MatchEnd, EvaluatorError> {
        for side in [player, opponent] {
            if let Player::Model(model) = side {
                self.starts().iter().try_for_each(|start| model.check(start))?;
            }
        }
        let settings = GameSettings {
            sides: [player, opponent],
            seats: self.seats(),
            setup: &self.setup,
            book: &self.book,
            opening_plies: self.opening_plies,
            max_plies: self.max_plies,
            adjudicate_at: self.adjudicate_at,
            seed: self.seed,
        };
        let runner = MatchRunner::new(&settings, self.games, self.sprt, &should_stop, &game_ended);
        runner.run(self.threads.max(1))
    }

    /// The first positions of its openings, or else those of one game.
    fn starts(&self) -> Vec<G> {
        if !self.book.is_empty() {
            return self.book.iter().map(|opening| opening.start.clone()).collect();
        }
        G::series(&self.setup, &mut seeded(&[])).into_iter().map(|leg| leg.start).collect()
    }

    /// The number of seats. It depends only on the setup, so any deal shows it.
    pub fn seats(&self) -> usize {
        let legs = G::series(&self.setup, &mut seeded(&[]));
        legs.first().map_or(1, |leg| leg.start.seats())
    }
}
