//! The rollout search draws likely worlds, sees no hidden card, and weighs evidence against its prior.

use std::cell::Cell;

use game_rules::blob::{Card, Move, Suit};
use game_rules::{Blob, Game, Notation, Seat, seeded};
use mcts::{Leaf, Method, SearchConfig};
use proptest::prelude::*;

use crate::{blob_after, searched, total_visits};

/// One card each, and the mover bids second with the ten of trumps.
const AFTER_A_BID_OF_ONE: &str = r#"{"players":3,"cards":1,"trump":"S","hand":["TS"],"bids":[1]}"#;

fn config(simulations: u32) -> SearchConfig {
    let mut config = SearchConfig::default();
    config.method = Method::Rollout;
    config.worlds = 64;
    config.total_simulations = Some(simulations);
    config
}

/// Bids 1 with a trump above the ten, and otherwise 0. It plays its cards in no particular order.
fn careful(leaf: &Leaf<Blob>) -> (Vec<f32>, [f32; 8]) {
    let above_the_ten = Card::new(Suit::Spades, 8).higher();
    let has_high_trump = !(leaf.state.hand(leaf.state.mover()) & above_the_ten).is_empty();
    let bid = Move::Bid(has_high_trump.into());
    let logit = |&chosen: &Move| if chosen == bid { 30.0 } else { f32::from(Blob::move_code(chosen) % 3) };
    (leaf.moves.iter().map(logit).collect(), [0.0; 8])
}

#[test]
fn worlds_are_drawn_by_how_likely_the_bids_were() {
    let state = Blob::parse_position(AFTER_A_BID_OF_ONE).unwrap();
    // 4 of the 51 unseen cards beat the ten. With a doubt of 0.1, they bid 1 with a chance of 0.95, and others 0.05.
    let first_is_lower = [47.0 / 51.0, 47.0 * 0.05 / (47.0 * 0.05 + 4.0 * 0.95)];
    for (candidates, first_is_lower) in [0, 32].into_iter().zip(first_is_lower) {
        let mut config = config(20_000);
        config.candidates = candidates;
        config.belief_doubt = 0.1;
        config.early_stop = false;
        let value = searched(&state, config, careful).moves[1].values.unwrap()[Seat::new(1)];
        // A bid of 1 is worth 1.1 if the first card is lower, and the third is one of the 46 lower cards of the 50
        // left.
        let expected = 1.1 * first_is_lower * 46.0 / 50.0;
        assert!((value - expected).abs() < 0.02, "{candidates}: {value}");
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
        assert!(total_visits(&decision) < 1000, "it stops once the best is clear");
    }
}

#[test]
fn search_keeps_within_its_evaluations_and_uses_most_of_them() {
    let state = blob_after(8, &mut seeded(&[]));
    for most in [1, 30, 5000] {
        let mut config = config(1_000_000);
        config.worlds = 4;
        config.early_stop = false;
        config.rollout_evaluations = most;
        let evaluations = Cell::new(0);
        searched(&state, config, |leaf| {
            evaluations.set(evaluations.get() + 1);
            careful(leaf)
        });
        assert!((most * 9 / 10..=most).contains(&evaluations.get()), "{} of {most}", evaluations.get());
    }
}

proptest! {
    #![proptest_config(ProptestConfig::with_cases(64))]

    #[test]
    fn deals_with_one_observation_get_one_search(
        seed: u64,
        plies in 0..39_usize,
        simulations in 1..300_u32,
        depth in 0..9_u32,
    ) {
        let random = &mut seeded(&[seed]);
        let state = blob_after(plies, random);
        let mut config = config(simulations);
        config.early_stop = false;
        config.rollout_depth = depth * depth;
        let [one, other] = [state.sample_world(random), state].map(|deal| searched(&deal, config.clone(), careful));
        let visits = total_visits(&one);
        prop_assert_eq!(visits, if one.moves.len() > 1 { simulations } else { 0 });
        prop_assert_eq!(one, other);
    }
}
