//! The rollout search draws likely worlds, sees no hidden card, and weighs evidence against its prior.

#[expect(dead_code, reason = "the toy games are for the tree search")]
mod toys;

use game_rules::blob::{Card, Move, Suit};
use game_rules::{Blob, Game, Notation, Seat, random_move, seeded};
use mcts::{Decision, Leaf, Method, Search, SearchConfig};
use proptest::prelude::*;
use toys::finish;

/// One card each, and the mover bids second with the ten of trumps.
const AFTER_A_BID_OF_ONE: &str = r#"{"players":3,"cards":1,"trump":"S","hand":["TS"],"bids":[1]}"#;

fn config(simulations: u32) -> SearchConfig {
    let mut config = SearchConfig::default();
    (config.method, config.worlds, config.total_simulations) = (Method::Rollout, 64, Some(simulations));
    config
}

/// Bids 1 with a trump above the ten, and otherwise 0. It plays its cards in no particular order.
fn careful(leaf: &Leaf<Blob>) -> (Vec<f32>, [f32; 8]) {
    let high = !(leaf.state.hand(leaf.state.mover()) & Card::new(Suit::Spades, 8).higher()).is_empty();
    let logit =
        |&chosen: &Move| if chosen == Move::Bid(high.into()) { 30.0 } else { f32::from(Blob::move_code(chosen) % 3) };
    (leaf.moves.iter().map(logit).collect(), [0.0; 8])
}

fn searched(
    state: &Blob,
    config: SearchConfig,
    judge: impl FnMut(&Leaf<Blob>) -> (Vec<f32>, [f32; 8]),
) -> Decision<Move> {
    let (mut search, random) = (Search::new(config), &mut seeded(&[7]));
    search.start(state, random);
    finish(&mut search, random, judge);
    search.decide(0.0, random)
}

#[test]
fn worlds_are_drawn_by_how_likely_the_bids_were() {
    let state = Blob::parse_position(AFTER_A_BID_OF_ONE).unwrap();
    // 4 of the 51 unseen cards beat the ten. With a doubt of 0.1, they bid 1 with a chance of 0.95, and others 0.05.
    let first_is_lower = [47.0 / 51.0, 47.0 * 0.05 / (47.0 * 0.05 + 4.0 * 0.95)];
    for (candidates, first_is_lower) in [0, 32].into_iter().zip(first_is_lower) {
        let mut config = config(20_000);
        (config.candidates, config.belief_doubt, config.early_stop) = (candidates, 0.1, false);
        let value = searched(&state, config, careful).moves[1].values.unwrap()[Seat::new(1)];
        assert!((value - 1.1 * first_is_lower * 46.0 / 50.0).abs() < 0.02, "{candidates}: {value}");
    }
}

#[test]
fn many_worlds_overrule_the_policy_and_few_do_not() {
    let state = Blob::parse_position(r#"{"players":3,"cards":1,"trump":"S","hand":["TS"]}"#).unwrap();
    for (simulations, bid) in [(4, 0), (4000, 1)] {
        let mut config = config(simulations);
        config.prior_gain = 500.0;
        let decision = searched(&state, config, careful);
        assert_eq!(decision.chosen, Move::Bid(bid));
        assert!(decision.moves.iter().map(|root| root.visits).sum::<u32>() < 1000, "it stops once the best is clear");
    }
}

proptest! {
    #![proptest_config(ProptestConfig::with_cases(64))]

    #[test]
    fn deals_with_one_observation_get_one_search(seed: u64, plies in 0..39, simulations in 1..300_u32, depth in 0..9_u32) {
        let random = &mut seeded(&[seed]);
        let mut state = Blob::series(&Default::default(), random).remove(0).start;
        for _ in 0..plies {
            state.play(random_move(&state, random).unwrap());
        }
        let mut config = config(simulations);
        (config.early_stop, config.rollout_depth) = (false, depth * depth);
        let [one, other] = [state.sample_world(random), state].map(|deal| searched(&deal, config.clone(), careful));
        let visits: u32 = one.moves.iter().map(|root| root.visits).sum();
        prop_assert_eq!(visits, if one.moves.len() > 1 { simulations } else { 0 });
        prop_assert_eq!(one, other);
    }
}
