//! What a search makes of its root: a move, an improved policy and values.

use game_rules::{Game, Random, Values, draw_weighted};

use crate::Method;
use crate::distribution::{sharpen, softmax};
use crate::tree::{Edge, Tree};
use crate::tree_search::TreeSearch;

/// Gumbel's `c_visit`.
const VISITS_OFFSET: f32 = 50.0;

/// A legal move at the root, over all worlds.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct RootMove<M> {
    /// The move.
    pub chosen: M,
    /// The network's probability, without noise.
    pub prior: f32,
    /// The search's probability, which is the policy's training target.
    pub policy: f32,
    /// Its visits, reused ones included.
    pub visits: u32,
    /// Each seat's mean value after it, if it was visited.
    pub values: Option<Values>,
    /// If those values are exact, the plies within which the game then ends, this one included.
    pub proven: Option<u16>,
}

/// The result of a search.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Decision<M> {
    /// The move to play.
    pub chosen: M,
    /// The chance that the move had of being drawn, given the noise.
    pub probability: f32,
    /// Each seat's value when the mover follows the search. With no search it is the network's, if that was asked for.
    pub values: Option<Values>,
    /// Every legal move, in the order of the rules.
    pub moves: Vec<RootMove<M>>,
}

impl<G: Game> TreeSearch<G> {
    pub fn decide(&self, temperature: f32, random: &mut Random) -> Decision<G::Move> {
        let edges = self.tree.edges_of(0);
        let searched = self.simulations() > 0;
        let mut policy = if searched { self.improved_policy() } else { edges.iter().map(|edge| edge.prior).collect() };
        let blind = !searched || self.config.method == Method::OnePlyRealDeal;
        // A proof holds for its own world only.
        let verdict = |index: usize| if G::HIDDEN || blind { 0 } else { Tree::<G>::verdict(&edges[index]) };
        let best_verdict = (0..edges.len()).map(verdict).max().unwrap_or(0);
        keep(&mut policy, |index| verdict(index) == best_verdict);

        let mut weights = if blind { edges.iter().map(|edge| edge.prior).collect() } else { policy.clone() };
        if best_verdict != 0 {
            let rank = |index: usize| (verdict(index), self.tree.haste(&edges[index]));
            let best = (0..edges.len()).map(rank).max();
            keep(&mut weights, |index| Some(rank(index)) == best);
        }
        let (index, probability) = if temperature > 0.0 {
            sharpen(&mut weights, temperature);
            let index = draw_weighted(weights.iter().copied(), random);
            (index, weights[index])
        } else {
            let winner = self.halving_winner().filter(|&index| !blind && best_verdict == 0 && verdict(index) == 0);
            let rank = |index: usize| (weights[index], if blind { None } else { self.q(index) });
            let best = |best: usize, index: usize| if rank(index) > rank(best) { index } else { best };
            (winner.unwrap_or_else(|| (1..edges.len()).fold(0, best)), 1.0)
        };

        let root_move = |(index, edge): (usize, &Edge<G::Move>)| RootMove {
            chosen: edge.chosen,
            prior: edge.prior,
            policy: policy[index],
            visits: self.visits(index),
            values: self.values(index),
            proven: (!G::HIDDEN && edge.proven && edge.visits > 0).then(|| self.tree.plies_to_end(edge)),
        };
        let moves: Vec<_> = edges.iter().enumerate().map(root_move).collect();
        // The real deal's policy is the best reply to cards that the mover cannot see, so its values would flatter.
        let weighted = moves.iter().filter_map(|m| Some((m.values?, if blind { m.prior } else { m.policy })));
        let root = self.tree.node(0);
        let values = if searched {
            mean(weighted)
        } else {
            (self.config.always_value && root.visits > 0).then_some(root.values)
        };
        Decision { chosen: edges[index].chosen, probability, values, moves }
    }

    fn improved_policy(&self) -> Vec<f32> {
        let config = &self.config;
        let log_priors = self.tree.edges_of(0).iter().map(|edge| edge.prior.max(f32::MIN_POSITIVE).ln()).enumerate();
        let mut logits: Vec<f32> = match config.method {
            Method::Puct | Method::Rollout => return log_priors.map(|(index, _)| self.visits(index) as f32).collect(),
            Method::Gumbel => {
                let bonus = self.gumbel_bonus();
                log_priors.map(|(index, log_prior)| log_prior + bonus(index)).collect()
            }
            Method::OnePly | Method::OnePlyRealDeal => {
                let q = self.completed_q();
                let logit =
                    |(index, log_prior)| (1.0 - config.one_ply_decay) * log_prior + config.one_ply_gain * q(index);
                log_priors.map(logit).collect()
            }
        };
        softmax(&mut logits);
        logits
    }

    fn halving_winner(&self) -> Option<usize> {
        if self.config.method != Method::Gumbel || self.simulations() == 0 {
            return None;
        }
        let bonus = self.gumbel_bonus();
        let total = |index: usize| self.halving.scores[index] + bonus(index);
        self.halving.left.iter().copied().max_by(|&one, &other| total(one).total_cmp(&total(other)))
    }

    /// Gumbel's `sigma(completed Q)` for each move.
    pub(crate) fn gumbel_bonus(&self) -> impl Fn(usize) -> f32 {
        let most = (0..self.tree.edges_of(0).len()).map(|index| self.visits(index)).max().unwrap_or(0);
        let (scale, q) = (self.config.q_scale * (VISITS_OFFSET + most as f32), self.completed_q());
        move |index| scale * q(index)
    }

    /// Each move's Q. An unvisited move gets the mean of the visited ones by their priors, mixed with the root's value.
    fn completed_q(&self) -> impl Fn(usize) -> f32 {
        let (mut total, mut weight, mut visits) = (0.0, f32::MIN_POSITIVE, 0.0);
        for (index, edge) in self.tree.edges_of(0).iter().enumerate() {
            if let Some(q) = self.q(index) {
                (total, weight, visits) =
                    (total + edge.prior * q, weight + edge.prior, visits + self.visits(index) as f32);
            }
        }
        let root = self.tree.node(0);
        let mixed = (self.tree.utility(&root.values, root.mover) + visits * total / weight) / (1.0 + visits);
        move |index| self.q(index).unwrap_or(mixed)
    }

    /// A root move's edge in each world that has visited it.
    fn visited(&self, index: usize) -> impl Iterator<Item = &Edge<G::Move>> {
        (0..self.worlds.len() as u32).map(move |root| &self.tree.edges_of(root)[index]).filter(|edge| edge.visits > 0)
    }

    fn visits(&self, index: usize) -> u32 {
        self.visited(index).map(|edge| edge.visits).sum()
    }

    /// Worlds count equally: by visits, a move would be judged mostly where it happens to work.
    fn q(&self, index: usize) -> Option<f32> {
        let (total, worlds) =
            self.visited(index).fold((0.0, 0.0), |(total, worlds), edge| (total + edge.q, worlds + 1.0));
        (worlds > 0.0).then(|| total / worlds)
    }

    fn values(&self, index: usize) -> Option<Values> {
        mean(self.visited(index).map(|edge| (self.tree.node(edge.child).values, 1.0)))
    }
}

/// Makes a distribution over the moves that are `allowed`, an even one if they had no weight.
fn keep(weights: &mut [f32], allowed: impl Fn(usize) -> bool) {
    let total: f32 = (0..weights.len()).filter(|&index| allowed(index)).map(|index| weights[index]).sum();
    let count = (0..weights.len()).filter(|&index| allowed(index)).count();
    for (index, weight) in weights.iter_mut().enumerate() {
        *weight = match allowed(index) {
            false => 0.0,
            true if total > 0.0 => *weight / total,
            true => 1.0 / count as f32,
        };
    }
}

pub(crate) fn mean(weighted: impl Iterator<Item = (Values, f32)>) -> Option<Values> {
    let (mut mean, mut total) = (Values::default(), 0.0);
    for (values, weight) in weighted.filter(|(_, weight)| *weight > 0.0) {
        total += weight;
        mean.blend(&values, weight / total);
    }
    (total > 0.0).then_some(mean)
}
