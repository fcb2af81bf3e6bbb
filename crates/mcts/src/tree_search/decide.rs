//! Turns a searched tree into a move, a policy target and values.

use game_rules::{Game, Random, Values};

use super::TreeSearch;
use crate::decision::{draw_move, weighted_mean};
use crate::distribution::{finite_log, restrict, softmax};
use crate::proof::UNDECIDED;
use crate::tree::ROOT;
use crate::{Decision, Method, RootMove};

impl<G: Game> TreeSearch<G> {
    pub fn decide(&self, temperature: f32, random: &mut Random) -> Decision<G::Move> {
        let edges = self.tree.edges_of(ROOT);
        let best_result = (0..edges.len()).map(|index| self.usable_proof(index)).max().unwrap_or(UNDECIDED);

        let mut policy = if self.has_searched() { self.improved_policy() } else { self.priors() };
        restrict(&mut policy, |index| self.usable_proof(index) == best_result);

        let mut weights = if self.plays_from_prior() { self.priors() } else { policy.clone() };
        if best_result != UNDECIDED {
            // Only the quickest wins, or the slowest losses, may be played.
            let rank = |index: usize| (self.usable_proof(index), self.tree.distance_rank(&edges[index]));
            let best_rank = (0..edges.len()).map(rank).max();
            restrict(&mut weights, |index| Some(rank(index)) == best_rank);
        }

        let (index, probability) = if temperature > 0.0 {
            draw_move(&mut weights, temperature, random)
        } else {
            (self.best_move(&weights, best_result), 1.0)
        };
        let moves = self.root_moves(&policy);
        let values = self.root_values(&moves);
        Decision { chosen: edges[index].chosen, probability, values, moves }
    }

    fn has_searched(&self) -> bool {
        self.simulations() > 0
    }

    /// Whether the move must come from the prior, because there was no search or because the search saw hidden cards.
    fn plays_from_prior(&self) -> bool {
        !self.has_searched() || self.config.method == Method::OnePlyRealDeal
    }

    /// A move's proven result, if proofs may affect which move is played.
    fn usable_proof(&self, index: usize) -> i8 {
        if self.plays_from_prior() {
            UNDECIDED
        } else if self.winning_move == Some(index) {
            // It wins even if its reward is less than 1.
            1
        } else {
            self.root_stats().proven_result(index)
        }
    }

    fn priors(&self) -> Vec<f32> {
        self.tree.edges_of(ROOT).iter().map(|edge| edge.prior).collect()
    }

    /// Weights in proportion to the search's policy.
    fn improved_policy(&self) -> Vec<f32> {
        let config = &self.config;
        let stats = self.root_stats();
        let edges = self.tree.edges_of(ROOT);
        let log_priors = edges.iter().map(|edge| finite_log(edge.prior)).enumerate();

        let mut logits: Vec<f32> = match config.method {
            Method::Puct | Method::Graph | Method::Rollout => {
                return (0..edges.len()).map(|index| stats.visits(index) as f32).collect();
            }
            Method::Gumbel => {
                let bonus = stats.gumbel_bonus(config.q_scale);
                log_priors.map(|(index, log_prior)| log_prior / config.root_temperature + bonus(index)).collect()
            }
            Method::OnePly | Method::OnePlyRealDeal => {
                let q = stats.completed_q();
                let prior_weight = 1.0 - config.one_ply_decay;
                log_priors.map(|(index, log_prior)| prior_weight * log_prior + config.one_ply_gain * q(index)).collect()
            }
        };
        softmax(&mut logits);
        logits
    }

    /// The move to play at a temperature of 0. It is the winner of sequential halving, unless there is none or a proof
    /// overrules it. Then it is the move with the most weight, and Q breaks ties.
    fn best_move(&self, weights: &[f32], best_result: i8) -> usize {
        let stats = self.root_stats();
        if self.config.method == Method::Gumbel && self.has_searched() && best_result == UNDECIDED {
            let winner = self.halving.winner(stats.gumbel_bonus(self.config.q_scale));
            if let Some(winner) = winner
                && self.usable_proof(winner) == UNDECIDED
            {
                return winner;
            }
        }

        let rank = |index: usize| {
            let q = if self.plays_from_prior() { None } else { stats.q(index) };
            (weights[index], q)
        };
        (1..weights.len()).fold(0, |best, index| if rank(index) > rank(best) { index } else { best })
    }

    fn root_moves(&self, policy: &[f32]) -> Vec<RootMove<G::Move>> {
        let stats = self.root_stats();
        let edges = self.tree.edges_of(ROOT);
        let mut moves = Vec::with_capacity(edges.len());
        for (index, edge) in edges.iter().enumerate() {
            let is_exact = !G::HIDDEN && edge.proven && edge.visits > 0;
            moves.push(RootMove {
                chosen: edge.chosen,
                prior: edge.prior,
                policy: policy[index],
                visits: stats.visits(index),
                values: stats.values(index),
                proven: is_exact.then(|| self.tree.plies_to_end(edge)),
            });
        }
        moves
    }

    /// Each seat's value of the position. Without a search it is the network's, if that was asked for.
    fn root_values(&self, moves: &[RootMove<G::Move>]) -> Option<Values> {
        if !self.has_searched() {
            let root = self.tree.node(ROOT);
            return (self.config.always_value && root.visits > 0).then_some(root.values);
        }

        // A search of the real deal finds the best reply to cards that the mover cannot see. Values weighted by its
        // policy would be too optimistic.
        let weight = |root: &RootMove<G::Move>| if self.plays_from_prior() { root.prior } else { root.policy };
        weighted_mean(moves.iter().filter_map(|root| Some((root.values?, weight(root)))))
    }
}
