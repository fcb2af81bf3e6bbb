//! The settings of a search.

use game_rules::Game;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::InvalidSetting;

/// The most simulations in one search, over all its worlds.
pub const MAX_SIMULATIONS: u32 = 10_000_000;

/// How the root shares out simulations, and how it turns them into a policy. Below the root, every tree grows by PUCT.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Method {
    /// AlphaZero's rule. The policy is the share of visits, summed over the worlds.
    Puct,
    /// PUCT for play, on a graph in which each position has one node. Only this method can be given a time in place of
    /// simulations, or several threads. With hidden cards it is [`Method::Puct`].
    Graph,
    /// Sequential halving among moves drawn without replacement (Danihelka et al., "Policy improvement by planning
    /// with Gumbel", 2022). It improves the policy even with very few simulations.
    Gumbel,
    /// Values every move one ply deep on the same worlds. The policy is `softmax((1 - a) log prior + e Q)`.
    OnePly,
    /// [`Method::OnePly`] on the real deal alone. That gives a training target; the move is drawn from the prior,
    /// which saw no hidden cards.
    OnePlyRealDeal,
    /// For hidden cards. The policy plays every move out in the same worlds, which are drawn by how likely the other
    /// seats' moves were in them. A simulation is one playout. It goes in rounds of `worlds` worlds.
    Rollout,
}

impl Method {
    pub(crate) fn is_one_ply(self) -> bool {
        matches!(self, Self::OnePly | Self::OnePlyRealDeal)
    }
}

/// The settings of a search.
// The first paragraph of each field's documentation is also the comment above it in a printed configuration.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct SearchConfig {
    /// The rule at the root of the search: "puct", "graph", "gumbel", "one-ply", "one-ply-real-deal" or "rollout".
    #[schemars(with = "String")]
    pub method: Method,
    /// The number of simulations in each world; the one-ply methods take one for each legal move instead. With 0 the
    /// policy plays alone, and self-play learns by policy gradient.
    pub simulations: u32,
    /// The number of worlds (possible deals) to sample, in a game with hidden cards.
    pub worlds: u32,
    /// The most leaves that one search may have in a batch. In a tree, virtual loss keeps them apart.
    pub leaves: u32,
    /// Whether to explore at the root, with Dirichlet noise under "puct" and "graph", and Gumbel noise under "gumbel".
    pub noise: bool,
    /// Whether to keep the subtree of the move that was played for the next search. Sampled worlds are never kept.
    pub reuse_tree: bool,
    /// Whether every root move is first tested for a win in two moves, which the search then cannot miss. In chess that
    /// takes as long as several simulations of a sparse network.
    pub wins_in_two: bool,
    /// The constant c of PUCT. A higher one gives more weight to the prior and less to the values found so far.
    pub exploration: f32,
    /// In a search, the network's logits are divided by this. Above 1, unlikely moves are tried sooner.
    pub prior_temperature: f32,
    /// The root's logits are also divided by this. In self-play, a value above 1 keeps the policy from growing ever more
    /// certain, since each policy target starts from the root's prior.
    pub root_temperature: f32,
    /// How far below its parent's value an unvisited move is assumed to be.
    pub first_play_reduction: f32,
    /// Under "graph", exploration grows as this power of a position's visits. In AlphaZero it is 0.5.
    pub exploration_power: f32,
    /// How far "graph" leaves the worse moves out of a position's value. With 0 that value is the mean of all visits,
    /// and a high one makes it the value of the best move, as in minimax.
    pub backup_sharpness: f32,
    /// What "graph" adds to the prior of each forcing move, such as a check or a capture, so that it tries sacrifices.
    pub forcing_prior: f32,
    /// The visits that a position below the root must have before its moves get `forcing_prior`.
    pub forcing_visits: u32,
    /// Whether "graph" asks for a position's policy only at its second visit, which most never get. That halves
    /// the graph's memory. It costs a second evaluation of those positions, so it suits only a sparse network.
    pub lazy_policy: bool,
    /// On a clock, how far "graph" takes less time when its best move has most of the visits, and more when it has few.
    pub time_flexibility: f32,
    /// The most memory for "graph", in MiB. A full graph forgets the positions that it has not visited for longest.
    pub memory: u32,
    /// How far below its parent's value a visit is assumed to be while it waits for its evaluation.
    pub virtual_loss: f32,
    /// The concentration of the Dirichlet noise. A lower one puts the noise on fewer moves.
    pub dirichlet_alpha: f32,
    /// The share of the root's prior that is replaced with Dirichlet noise.
    pub dirichlet_share: f32,
    /// The most moves that "gumbel" considers at the root.
    pub gumbel_moves: u32,
    /// How far "gumbel" trusts values over the prior: it adds q_scale * (50 + most visits) * Q to a move's logit.
    ///
    /// Q keeps the game's own scale, so this is mctx's `value_scale` with `rescale_values=False`.
    pub q_scale: f32,
    /// The weight of a move's value Q in the policy target of the one-ply methods, which is
    /// softmax((1 - one_ply_decay) * log prior + one_ply_gain * Q).
    pub one_ply_gain: f32,
    /// The share of the log prior that the one-ply target leaves out. It keeps the policy from becoming too certain.
    pub one_ply_decay: f32,
    /// The number of decisions in a playout of "rollout". After them, the network's value is taken as the result.
    pub rollout_depth: u32,
    /// The most evaluations that "rollout" may spend on a move, which bounds its time. With 0 there is no such limit.
    pub rollout_evaluations: u32,
    /// The number of candidate worlds that "rollout" weighs for each world that it keeps. With 0, all worlds count as
    /// equally likely.
    pub candidates: u32,
    /// When "rollout" weighs a world, it assumes that the other seats drew their moves from the policy's logits times
    /// this number.
    pub belief_sharpness: f32,
    /// The share of the other seats' moves that "rollout" assumes were made at random, and not by the policy.
    pub belief_doubt: f32,
    /// The difference between two moves' logits that "rollout" takes to mean a difference of 1 in their values.
    pub prior_gain: f32,
    /// How far off, in value, "rollout" expects the difference that it infers from two moves' logits to be.
    pub prior_error: f32,
    /// Whether a "gumbel" or "rollout" search ends once the best move is clear. `analyze` never ends early.
    pub early_stop: bool,
    /// The number of simulations over all worlds. If it is given, it replaces `simulations`.
    #[serde(skip)]
    pub total_simulations: Option<u32>,
    /// Whether to ask for the position's values even with 0 simulations, as learning by policy gradient needs.
    #[serde(skip)]
    pub always_value: bool,
}

impl Default for SearchConfig {
    fn default() -> Self {
        Self {
            method: Method::Puct,
            simulations: 200,
            worlds: 1,
            leaves: 1,
            noise: false,
            reuse_tree: true,
            wins_in_two: true,
            exploration: 1.5,
            prior_temperature: 1.0,
            root_temperature: 1.0,
            first_play_reduction: 0.2,
            exploration_power: 0.5,
            backup_sharpness: 0.0,
            forcing_prior: 0.0,
            forcing_visits: 32,
            lazy_policy: false,
            time_flexibility: 0.0,
            memory: 256,
            virtual_loss: 1.0,
            dirichlet_alpha: 0.5,
            dirichlet_share: 0.25,
            gumbel_moves: 16,
            q_scale: 0.1,
            one_ply_gain: 8.0,
            one_ply_decay: 0.05,
            rollout_depth: 1000,
            rollout_evaluations: 0,
            candidates: 2,
            belief_sharpness: 0.5,
            belief_doubt: 0.05,
            prior_gain: 50.0,
            prior_error: 0.05,
            early_stop: true,
            total_simulations: None,
            always_value: false,
        }
    }
}

impl SearchConfig {
    /// Refuses the first setting that is out of its range.
    pub fn check(&self) -> Result<(), InvalidSetting> {
        InvalidSetting::check("worlds", self.worlds, 1..=4096)?;
        InvalidSetting::check("simulations", self.simulations, 0..=MAX_SIMULATIONS / self.worlds)?;
        if let Some(total) = self.total_simulations {
            InvalidSetting::check("simulations", total, 0..=MAX_SIMULATIONS)?;
        }
        InvalidSetting::check("leaves", self.leaves, 1..=4096)?;
        InvalidSetting::check("gumbel_moves", self.gumbel_moves, 2..=1024)?;
        InvalidSetting::check("exploration", self.exploration, 0.0..=100.0)?;
        InvalidSetting::check("prior_temperature", self.prior_temperature, 0.01..=100.0)?;
        InvalidSetting::check("root_temperature", self.root_temperature, 0.01..=100.0)?;
        InvalidSetting::check("first_play_reduction", self.first_play_reduction, -100.0..=100.0)?;
        InvalidSetting::check("exploration_power", self.exploration_power, 0.0..=1.0)?;
        InvalidSetting::check("backup_sharpness", self.backup_sharpness, 0.0..=1000.0)?;
        InvalidSetting::check("forcing_prior", self.forcing_prior, 0.0..=10.0)?;
        InvalidSetting::check("time_flexibility", self.time_flexibility, 0.0..=10.0)?;
        InvalidSetting::check("memory", self.memory, 1..=1_048_576)?;
        InvalidSetting::check("virtual_loss", self.virtual_loss, 0.0..=100.0)?;
        InvalidSetting::check("dirichlet_alpha", self.dirichlet_alpha, 0.0001..=1000.0)?;
        InvalidSetting::check("dirichlet_share", self.dirichlet_share, 0.0..=1.0)?;
        InvalidSetting::check("q_scale", self.q_scale, 0.0..=100.0)?;
        InvalidSetting::check("rollout_depth", self.rollout_depth, 0..=100_000)?;
        InvalidSetting::check("candidates", self.candidates, 0..=64)?;
        InvalidSetting::check("belief_sharpness", self.belief_sharpness, 0.0..=100.0)?;
        InvalidSetting::check("belief_doubt", self.belief_doubt, 0.0..=1.0)?;
        InvalidSetting::check("prior_gain", self.prior_gain, 0.001..=1e6)?;
        InvalidSetting::check("prior_error", self.prior_error, 0.0001..=1000.0)?;
        InvalidSetting::check("one_ply_gain", self.one_ply_gain, 0.0..=1000.0)?;
        InvalidSetting::check("one_ply_decay", self.one_ply_decay, 0.0..=1.0)
    }

    /// The most simulations for a move of this game, over all worlds. A tree has one world unless cards are hidden.
    pub fn total_for<G: Game>(&self) -> u32 {
        let samples_worlds = G::HIDDEN || self.method == Method::Rollout;
        self.budget(if samples_worlds { self.worlds } else { 1 })
    }

    /// The simulations of a search over this many worlds.
    pub fn budget(&self, worlds: u32) -> u32 {
        self.total_simulations.unwrap_or(self.simulations.saturating_mul(worlds))
    }
}
