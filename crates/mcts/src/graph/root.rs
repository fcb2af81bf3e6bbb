//! The root of a graph search, and the decision and the lines that are read from it.
//!
//! The root is made anew for each search, outside the table. So its noise and its choice of moves reach no other search,
//! and each of its moves is checked against the game as it really went.

use game_rules::{Game, Random, Status};

use super::estimate::{Estimate, Mover};
use super::node::{Edge, Node};
use super::pass::Context;
use super::position::Position;
use super::table::Table;
use crate::decision::draw_move;
use crate::distribution::restrict;
use crate::proof::wins_in_two;
use crate::{Decision, RootMove};

/// A principal variation ends here, if it has not ended by itself.
const LONGEST_VARIATION: usize = 128;

/// A root with an edge for each of `moves`, in their order. The edges start with what the rules and the table know.
pub(super) fn new_root<G: Game>(position: &Position<G>, moves: &[G::Move], context: &Context<G>) -> Node<G> {
    let Status::Turn(seat) = position.state.status() else { panic!("search starts on a seat's turn") };
    let mut root = Node::new(Some(Mover::new(seat, position.state.seats())), std::iter::empty());
    let mut replies = Vec::new();
    for &chosen in moves {
        let next = position.after(chosen);
        let mut by_rules = next.estimate_by_rules(&mut replies);
        if by_rules.is_none() && context.config.wins_in_two {
            // The opponent's reply and the winning move remain.
            by_rules = wins_in_two(&position.state, chosen, &mut replies).map(|result| Estimate::of_result(result, 2));
        }

        let from_table = || context.table.with_node(next.key, |node| (node.estimate, node.own_visits + node.visits));
        let known = by_rules.map(|estimate| (estimate, 1)).or_else(from_table);
        let (estimate, visits) = known.unwrap_or_default();
        root.edges.push(Edge { estimate, visits, ..Edge::new(chosen, 1.0 / moves.len() as f32) });
        root.visits += visits;
    }
    root.update_estimate(context.config);
    root
}

/// `priors` are the network's, without the root's temperature and noise. A `winning_move` is played even if its
/// reward is less than 1.
pub(super) fn decide<G: Game>(
    root: &Node<G>,
    priors: &[f32],
    winning_move: Option<G::Move>,
    temperature: f32,
    random: &mut Random,
) -> Decision<G::Move> {
    let winning = root.edges.iter().position(|edge| Some(edge.chosen) == winning_move);
    let best = winning.or(root.best_edge()).expect("the search has been started");
    let result = |index: usize| root.mover.map_or(0, |mover| mover.proven_result::<G>(&root.edges[index].estimate));

    // The priors count as one visit, so that even the shortest search has a policy.
    let mut policy: Vec<f32> = root.edges.iter().map(|edge| edge.visits as f32 + edge.prior).collect();
    restrict(&mut policy, |index| result(index) == result(best));
    let is_drawn_at_random = temperature > 0.0 && result(best) == 0 && winning.is_none();
    let (index, probability) =
        if is_drawn_at_random { draw_move(&mut policy.clone(), temperature, random) } else { (best, 1.0) };

    let root_move = |index: usize| {
        let Edge { chosen, visits, estimate, .. } = root.edges[index];
        RootMove {
            chosen,
            prior: priors[index],
            policy: policy[index],
            visits: visits.try_into().unwrap_or(u32::MAX),
            values: (visits > 0).then_some(estimate.values),
            proven: estimate.proven.map(|plies| plies.saturating_add(1)),
        }
    };
    let moves: Vec<_> = (0..root.edges.len()).map(root_move).collect();
    Decision { chosen: moves[index].chosen, probability, values: moves[best].values, moves }
}

/// The line of best moves that begins with the root's edge `first`.
pub(super) fn principal_variation<G: Game>(root: &Position<G>, first: Edge<G::Move>, table: &Table<G>) -> Vec<G::Move> {
    let best_edge = |node: &mut Node<G>| node.best_edge().map(|index| node.edges[index]);
    let mut position = root.clone();
    let mut keys = Vec::new();
    let mut variation = Vec::new();
    let mut proven_plies_left = 0;
    let mut next = Some(first);
    while let Some(edge) = next {
        keys.push(position.key);
        variation.push(edge.chosen);
        position.play(edge.chosen);
        proven_plies_left = edge.estimate.proven.unwrap_or(0);

        let has_ended = position.state.status() == Status::Over || keys.contains(&position.key);
        let is_left_to_rules = (1..=2).contains(&proven_plies_left);
        if has_ended || is_left_to_rules || variation.len() == LONGEST_VARIATION {
            break;
        }
        next = table.with_node(position.key, best_edge).flatten().filter(|reply| reply.visits > 0);
    }

    // The last two plies of a proof may have come from the rules, and then they have no nodes.
    let state = &mut position.state;
    while (1..=2).contains(&proven_plies_left) && matches!(state.status(), Status::Turn(_)) {
        let chosen = state.winning_move().unwrap_or_else(|| state.moves()[0]);
        variation.push(chosen);
        state.play(chosen);
        proven_plies_left -= 1;
    }
    variation
}
