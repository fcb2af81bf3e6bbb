//! A state with its key in the graph, and what the rules alone say about it.

use std::hash::BuildHasher;

use foldhash::quality::FixedState;
use game_rules::{Game, Status};

use super::estimate::Estimate;
use crate::SearchConfig;
use crate::proof::{PLIES_OF_IMMEDIATE_LOSS, result_of_losing_move, result_of_winning_move};

/// In a game that has no [`Game::position_key`], a key stands for the moves that led to the state, and the graph is a
/// tree.
#[derive(Clone)]
pub(super) struct Position<G> {
    pub state: G,
    pub key: u64,
}

impl<G: Game> Position<G> {
    pub fn new(state: G) -> Self {
        Self { key: state.position_key().unwrap_or(0), state }
    }

    #[inline]
    pub fn play(&mut self, chosen: G::Move) {
        self.state.play(chosen);
        let of_path = || FixedState::default().hash_one((self.key, G::move_code(chosen)));
        self.key = self.state.position_key().unwrap_or_else(of_path);
    }

    #[inline]
    pub fn after(&self, chosen: G::Move) -> Self {
        let mut next = self.clone();
        next.play(chosen);
        next
    }

    /// What the search adds to the network's prior of a move.
    #[inline]
    pub fn extra_prior(&self, chosen: G::Move, config: &SearchConfig) -> f32 {
        if config.forcing_prior > 0.0 && self.state.is_forcing(chosen) { config.forcing_prior } else { 0.0 }
    }

    /// The estimate of a game that is over.
    pub fn final_estimate(&self) -> Estimate {
        match self.state.played_on() {
            Some(_) => Estimate::of_repetition(),
            None => Estimate::of_result(self.state.reward(), 0),
        }
    }

    /// The exact estimate of a turn that the rules can see to be won or lost. If it is neither, `moves` is left with the
    /// legal moves that do not lose at once.
    #[inline]
    pub fn decide_turn(&self, moves: &mut Vec<G::Move>) -> Option<Estimate> {
        if let Some(result) = result_of_winning_move(&self.state) {
            return Some(Estimate::of_result(result, 1));
        }
        moves.clear();
        self.state.legal_moves(moves);
        let first = moves[0];
        moves.retain(|&chosen| !self.state.loses_at_once(chosen));
        moves
            .is_empty()
            .then(|| Estimate::of_result(result_of_losing_move(&self.state, first), PLIES_OF_IMMEDIATE_LOSS))
    }

    /// The estimate that the rules alone give, if they give one. `moves` is only a buffer.
    pub fn estimate_by_rules(&self, moves: &mut Vec<G::Move>) -> Option<Estimate> {
        match self.state.status() {
            Status::Over => Some(self.final_estimate()),
            Status::Turn(_) => self.decide_turn(moves),
            Status::Chance => None,
        }
    }
}
