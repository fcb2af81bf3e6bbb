//! What each of a player's choices is likely to bring.

use std::sync::Arc;

use encoding::Encoder;
use evaluator::{Engine, LeafBatch, Port};
use game_rules::blob::Move;
use game_rules::{Blob, Game, Seat, seeded};
use mcts::{Method, PlayedOut, RootMove, Search, SearchConfig};

use crate::TableError;

/// A bid or a card, with the mean result of the round after it.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Choice {
    /// The bid or the card.
    pub chosen: Move,
    /// The probability that the model's policy gives it.
    pub prior: f32,
    /// The player's expected points for the round.
    pub points: f32,
    /// Those points less the mean of the other players' points.
    pub lead: f32,
    /// The chance of making the bid.
    pub chance: f32,
}

/// A model that plays every choice out to the end of the round, in deals that agree with what the player has seen.
pub struct Adviser {
    port: Port,
    leaves: LeafBatch<Blob>,
    search: SearchConfig,
    seed: u64,
}

impl Adviser {
    /// The settings of a search that an adviser sets itself.
    pub const OWN_SETTINGS: [&str; 5] = ["method", "simulations", "early_stop", "rollout_depth", "rollout_evaluations"];

    /// The engine's model, which reads `encoder`. Each choice is played out in `search.worlds` deals, which follow from
    /// `seed`.
    pub fn new(
        encoder: Arc<dyn Encoder<Blob>>,
        engine: &Engine,
        mut search: SearchConfig,
        seed: u64,
    ) -> Result<Self, TableError> {
        search.method = Method::Rollout;
        search.early_stop = false;
        search.rollout_depth = SearchConfig::default().rollout_depth;
        search.rollout_evaluations = 0;
        search.check()?;
        Ok(Self { port: engine.port()?, leaves: LeafBatch::new(encoder, engine.config().batch_size), search, seed })
    }

    /// The mover's choices, with the one to make first and then by their lead. A forced move has none, and so has a
    /// round that is over. No other hand of `round` is read.
    ///
    /// Where the deals hardly tell two choices apart, the model's own preference decides which is first.
    pub fn advise(&mut self, round: &Blob) -> Result<Vec<Choice>, TableError> {
        let moves = round.moves();
        if moves.len() <= 1 {
            return Ok(Vec::new());
        }
        let mut config = self.search.clone();
        config.total_simulations = Some(config.worlds * moves.len() as u32);
        let mut search = Search::try_new(config)?;
        let random = &mut seeded(&[self.seed]);
        search.start(round, random);
        self.leaves.finish_search(&mut search, &mut self.port, random)?;

        let decision = search.decide(0.0, random);
        let playouts = search.playouts();
        let mut choices: Vec<Choice> =
            decision.moves.iter().map(|root| sum_up(root, round.mover(), &playouts)).collect();
        let is_best = |choice: &Choice| choice.chosen == decision.chosen;
        choices.sort_by(|one, other| is_best(other).cmp(&is_best(one)).then(other.lead.total_cmp(&one.lead)));
        Ok(choices)
    }
}

fn sum_up(root: &RootMove<Move>, seat: Seat, playouts: &[PlayedOut<Blob>]) -> Choice {
    let RootMove { chosen, prior, .. } = *root;
    let own = playouts.iter().filter(|playout| playout.first_move == chosen);
    let deals: u32 = own.clone().map(|playout| playout.weight).sum();
    let mean = |measure: &dyn Fn(&Blob) -> f32| {
        own.clone().map(|playout| playout.weight as f32 * measure(playout.end)).sum::<f32>() / deals as f32
    };
    Choice {
        chosen,
        prior,
        points: mean(&|end| end.points(seat) as f32),
        lead: mean(&|end| Blob::SCORING.unit() * Blob::SCORING.utility(&end.result(), seat, end.seats())),
        chance: mean(&|end| f32::from(end.is_on_bid(seat))),
    }
}
