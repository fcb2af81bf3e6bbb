//! Tells which settings have no effect on a search, so that a user who sets one can be warned.

use game_rules::Game;

use crate::{Method, SearchConfig};

impl SearchConfig {
    /// Why the setting with this name has no effect on this search of the game `G`, or `None` if it may have one.
    pub fn why_unused<G: Game>(&self, name: &str) -> Option<&'static str> {
        let is_graph = self.method == Method::Graph;
        let is_puct = is_graph || self.method == Method::Puct;
        let is_gumbel = self.method == Method::Gumbel;
        let is_rollout = self.method == Method::Rollout;
        let unless = |has_effect: bool, reason: &'static str| if has_effect { None } else { Some(reason) };

        match name {
            "simulations" => unless(self.total_simulations.is_none(), "the total of simulations is given too"),
            _ if self.budget(1) == 0 => Some("with 0 simulations there is no search"),
            "worlds" => unless(G::HIDDEN || is_rollout, "the game hides nothing"),
            "reuse_tree" if G::HIDDEN => Some("sampled worlds are never kept"),
            "wins_in_two" => unless(!G::HIDDEN && !is_rollout, "it needs a tree, in a game that hides nothing"),
            "virtual_loss" if is_graph && !G::HIDDEN => Some("the method graph has no virtual loss"),
            "virtual_loss" if !G::HIDDEN && self.leaves == 1 => Some("it needs leaves above 1"),
            "leaves"
            | "noise"
            | "reuse_tree"
            | "exploration"
            | "prior_temperature"
            | "root_temperature"
            | "first_play_reduction"
            | "virtual_loss" => unless(is_puct || is_gumbel, "it needs the method puct, graph or gumbel"),
            "exploration_power" | "backup_sharpness" | "forcing_prior" | "forcing_visits" | "lazy_policy"
            | "time_flexibility" | "memory" => unless(is_graph, "it needs the method graph"),
            "dirichlet_alpha" | "dirichlet_share" => {
                unless(is_puct && self.noise, "it needs noise and the method puct or graph")
            }
            "gumbel_moves" | "q_scale" => unless(is_gumbel, "it needs the method gumbel"),
            "one_ply_gain" | "one_ply_decay" => unless(self.method.is_one_ply(), "it needs the method one-ply"),
            "rollout_depth"
            | "rollout_evaluations"
            | "candidates"
            | "belief_sharpness"
            | "belief_doubt"
            | "prior_gain"
            | "prior_error" => unless(is_rollout, "it needs the method rollout"),
            "early_stop" => unless(is_gumbel || is_rollout, "it needs the method gumbel or rollout"),
            _ => None,
        }
    }
}
