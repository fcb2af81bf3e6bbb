//! Blob's rules, its notation and its sampler of worlds.

use std::collections::HashMap;

use game_rules::blob::{Card, Cards, Move, Points, RoundRules, SeenRound, Setup, Suit, Trump};
use game_rules::{Blob, Game, Notation, Seat, Status, random_move, seeded};
use proptest::prelude::*;
use serde_json::{Value, json};

use crate::shared;

fn cards(text: &str) -> Cards {
    text.split_whitespace().map(|card| card.parse::<Card>().unwrap()).collect()
}

fn played(hands: &[&str], trump: Option<Suit>, moves: &str) -> Blob {
    let hands: Vec<Cards> = hands.iter().map(|hand| cards(hand)).collect();
    let mut round = Blob::new(&hands, trump).unwrap();
    for text in moves.split_whitespace() {
        round.play(round.parse_move(text).unwrap());
    }
    round
}

/// Checks deals that OpenSpiel refereed, and gives their number.
fn check_deals(deals: &str) -> usize {
    for line in deals.lines() {
        check_deal(&serde_json::from_str(line).unwrap());
    }
    deals.lines().count()
}

fn text_of(value: &Value) -> String {
    value.as_str().map_or_else(|| value.to_string(), str::to_owned)
}

fn items_of(value: &Value) -> &[Value] {
    value.as_array().unwrap()
}

/// The set `oh_hell`, changed by those of OpenSpiel's options that the deal sets otherwise.
fn rules_of(deal: &Value) -> RoundRules {
    let mut rules = Setup::named("oh_hell").unwrap().round_rules();
    if let Some(per_trick) = deal["points_per_trick"].as_u64().filter(|&points| points != 1) {
        rules.points.made_trick = per_trick as u8;
        rules.points.missed_trick = per_trick as u8;
    }
    if deal["off_bid_penalty"] == true {
        rules.points.penalty = rules.points.made_trick;
        rules.points.missed_trick = 0;
    }
    rules
}

fn check_deal(deal: &Value) {
    // OpenSpiel lets any player deal, while here seat 0 always follows the dealer.
    let players = items_of(&deal["hands"]).len();
    let dealer = deal["dealer"].as_u64().unwrap() as usize;
    let player = |seat: Seat| (seat.index() + dealer + 1) % players;

    let card = |value: &Value| text_of(value).parse::<Card>().unwrap();
    let hand = |seat: Seat| items_of(&deal["hands"][player(seat)]).iter().map(card).collect();
    let hands: Vec<Cards> = Seat::all(players).map(hand).collect();
    let mut round = Blob::with_rules(&hands, Trump::Turned(card(&deal["trump_card"])), rules_of(deal)).unwrap();
    assert_eq!(round.trump(), text_of(&deal["trump"]).parse().ok());

    for decision in items_of(&deal["decisions"]) {
        assert_eq!(decision["player"], player(round.mover()));
        let mut ours: Vec<String> = round.moves().into_iter().map(|chosen| round.move_text(chosen)).collect();
        let mut theirs: Vec<String> = items_of(&decision["legal"]).iter().map(text_of).collect();
        ours.sort();
        theirs.sort();
        assert_eq!(ours, theirs, "deal {}", deal["id"]);
        round.play(round.parse_move(&text_of(&decision["action"])).unwrap());
    }

    assert_eq!(round.status(), Status::Over);
    for seat in Seat::all(players) {
        assert_eq!(deal["tricks_won"][player(seat)], round.tricks_won(seat));
        assert_eq!(deal["scores"][player(seat)], round.points(seat), "deal {}", deal["id"]);
    }
}

#[test]
fn every_decision_of_the_sample_deals_agrees() {
    assert_eq!(check_deals(&shared::sample("deals.jsonl")), 10);
}

#[test]
fn every_decision_of_the_public_deals_agrees() {
    let Some(deals) = shared::read("oh-hell/deals.jsonl") else { return };
    assert_eq!(check_deals(&deals), 200);
}

#[test]
fn trick_winner_leads_next() {
    let hands = ["KD 3C", "2S 4C", "AD 5C"];
    assert_eq!(played(&hands, Some(Suit::Spades), "0 0 0 KD 2S AD").mover(), Seat::new(1));
    assert_eq!(played(&hands, None, "0 0 0 KD 2S AD").mover(), Seat::new(2));
}

#[test]
fn full_game_goes_down_and_up_with_trump_and_deal_rotating() {
    let legs = Blob::series(&Setup::new(3, 3), &mut seeded(&[1]));
    let summary = |leg: &game_rules::Leg<Blob>| {
        format!("{}{}{}", leg.start.cards(), leg.start.trump().map_or('-', Suit::letter), leg.first.index())
    };
    assert_eq!(legs.iter().map(summary).collect::<Vec<_>>(), ["3S0", "2H1", "1C2", "1D0", "1-1", "2S2", "3H0"]);
    assert_eq!(Setup::default().rounds().count(), 17);
}

fn setup_of(settings: Value) -> Result<Setup, String> {
    let setup = serde_json::from_value(settings).map_err(|error| error.to_string())?;
    Blob::check_setup(&setup).map_err(|error| error.to_string())?;
    Ok(setup)
}

#[test]
fn each_schedule_gives_its_hands() {
    let sizes = |rounds: Value, repeat: bool| {
        let setup = setup_of(json!({ "players": 3, "cards": 3, "rounds": rounds, "repeat_one_card": repeat })).unwrap();
        setup.rounds().map(|(cards, _)| cards.to_string()).collect::<String>()
    };
    assert_eq!(sizes(json!("down-up"), false), "32123");
    assert_eq!(sizes(json!("Up and down"), false), "12321");
    assert_eq!(sizes(json!("up_down"), true), "111232111");
    assert_eq!(sizes(json!("down"), true), "32111");
    assert_eq!(sizes(json!("up"), false), "123");
    assert_eq!(sizes(json!([3, 1, 3]), true), "313");
    assert_eq!(sizes(json!("3, 1, 3"), true), "313");
    assert_eq!(sizes(json!(3), true), "3");
}

#[test]
fn impossible_rules_are_refused_by_cause() {
    let cases = [
        (json!({ "players": 4, "cards": 13, "trumps": "turned" }), "1 to 12 cards each of the 51"),
        (json!({ "players": 3, "cards": 18 }), "1 to 17 cards"),
        (json!({ "rounds": [7, 0] }), "rounds: 5 players hold 1 to 10"),
        (json!({ "rounds": [3, 2] }), "largest hand in the list of rounds is 3"),
        (json!({ "rounds": [] }), "a list of 1 to 100 sizes"),
        (json!({ "rounds": "sideways" }), "not `sideways`"),
        (json!({ "trumps": "cut" }), "not `cut`"),
        (json!({ "points": { "zero_bid": 101 } }), "points.zero_bid: points are from 0 to 100"),
    ];
    for (settings, cause) in cases {
        let error = setup_of(settings).unwrap_err();
        assert!(error.contains(cause), "{error}");
    }
}

#[test]
fn each_setting_of_the_points_counts() {
    let points = Points { bonus: 20, made_trick: 3, missed_trick: 1, penalty: 2, zero_bid: Some(5) };
    let scores = [(2, 2), (0, 0), (1, 4), (3, 0)].map(|(bid, won)| points.score(bid, won));
    assert_eq!(scores, [26, 5, -2, -6]);
    assert_eq!(Points { zero_bid: None, ..points }.score(0, 0), 20);
}

#[test]
fn every_named_set_conforms_at_its_largest_hands() {
    for (_, mut setup) in Setup::named_sets() {
        setup.players = 3;
        setup.cards = 17;
        game_rules::conformance::check::<Blob>(&setup, 10).unwrap();
    }
}

#[test]
fn position_takes_house_rules_and_a_turned_card() {
    let start = r#"{"players":3,"cards":1,"hand":["AS"],"bids":[0,0],"turned":"7h","rules":"#;
    let round = Blob::parse_position(&format!(r#"{start}"Penalty"}}"#)).unwrap();
    assert_eq!((round.trump(), round.moves().len()), (Some(Suit::Hearts), 2));
    assert_eq!(Blob::parse_position(&round.observation()).unwrap(), round);
    assert_eq!(round.rules_unlike(&Setup::named("penalty").unwrap()), [""; 0]);

    let round = Blob::parse_position(&format!(r#"{start}{{"points":{{"penalty":3}}}}}}"#)).unwrap();
    assert_eq!(round.moves(), [Move::Bid(0)]);
    assert_eq!(
        round.rules_unlike(&Setup::default()),
        ["points.penalty is 3 and not 0", "trumps is turned and not rotation"]
    );

    let random = &mut seeded(&[]);
    let turned = round.turned().unwrap();
    for world in (0..200).map(|_| round.sample_world(random)) {
        assert!(Seat::all(3).all(|seat| !world.hand(seat).contains(turned)));
    }
}

#[test]
fn seen_round_refuses_a_card_that_leaves_no_deal() {
    // With the whole deck dealt, the last seat must hold all the spades that the others lack.
    let hand = (Suit::Hearts.cards() - cards("2H")) | cards("AS");
    let mut seen = SeenRound::new(4, Seat::new(0), hand, Trump::Named(None), RoundRules::default()).unwrap();
    let card = |text: &str| Move::Play(text.parse().unwrap());
    for chosen in [Move::Bid(0); 4].into_iter().chain(["AS", "2D", "3D"].map(card)) {
        seen.play(chosen, "Ann").unwrap();
    }
    let before = seen.clone();
    assert!(seen.play(card("4D"), "Ann").unwrap_err().to_string().contains("Ann cannot be out of that suit"));
    assert_eq!(seen, before);
    seen.play(card("2S"), "Ann").unwrap();
}

#[test]
fn impossible_observations_are_refused_by_cause() {
    let cases = [
        (r#""players":9,"cards":1,"trump":null,"hand":["AS"]"#, "3 to 8 players"),
        (r#""players":5,"cards":11,"trump":null,"hand":[]"#, "1 to 10 cards"),
        (r#""players":3,"cards":1,"hand":["AS"]"#, "trump"),
        (r#""players":3,"cards":1,"trump":"S","turned":"2H","hand":["AS"]"#, "not the suit of the turned card"),
        (r#""players":3,"cards":1,"turned":"AS","hand":["AS"]"#, "AS is the turned card"),
        (r#""players":3,"cards":1,"trump":"S","hand":["AS"],"rules":"whist""#, "`whist` is none of blob, oh_hell"),
        (r#""players":3,"cards":1,"trump":"S","hand":["AS"],"rules":{"bonsu":1}"#, "unknown field `bonsu`"),
        (r#""players":3,"cards":1,"trump":"X","hand":["AS"]"#, "`X` is not a suit"),
        (r#""players":3,"cards":1,"trump":"S","hand":["1S"]"#, "`1S` is not a card"),
        (r#""players":3,"cards":2,"trump":"S","hand":["AS","AS"]"#, "AS appears twice"),
        (r#""players":3,"cards":2,"trump":"S","hand":["AS"]"#, "holds 2"),
        (r#""players":3,"cards":1,"trump":"S","hand":["AS"],"bids":[256]"#, "bid 256"),
        (r#""players":3,"cards":1,"trump":"S","hand":["AS"],"bids":[0,0,1]"#, "dealer may not bid 1"),
        (r#""players":3,"cards":1,"trump":"S","hand":["AS"],"bids":[0,0,0,0]"#, "more bids"),
        (r#""players":3,"cards":1,"trump":"S","hand":["AS"],"plays":["2S"]"#, "before every seat"),
        (
            r#""players":3,"cards":2,"trump":"S","hand":["AD"],"bids":[0,0,0],"plays":["2D","2S","3D"]"#,
            "cannot have AD",
        ),
    ];
    for (fields, cause) in cases {
        let error = Blob::parse_position(&format!("{{{fields}}}")).unwrap_err().to_string();
        assert!(error.contains(cause), "{fields}: {error}");
    }
}

#[test]
fn untidy_observation_reads_as_the_clean_one() {
    let clean = Blob::parse_position(r#"{"players":3,"cards":2,"trump":"S","hand":["AS","TH"],"bids":[1]}"#);
    let untidy = r#"{"bids":["1"], "players":3.0, "cards":"2", "trump":"s", "hand":["10h","A♠"], "plays":[]}"#;
    assert_eq!(Blob::parse_position(untidy).unwrap(), clean.unwrap());
    assert!(Blob::parse_position(&untidy.replace("3.0", "3.5")).unwrap_err().to_string().contains("3.5 is not"));
}

#[test]
fn voids_that_leave_no_deal_are_refused() {
    let hand = r#"["2H","3H","4H","5H","6H","7H","8H","9H","TH","JH","QH","KH"]"#;
    let text = format!(
        r#"{{"players":4,"cards":13,"trump":null,"hand":{hand},"bids":[0,0,0,0],"plays":["AS","2D","3D","4D"]}}"#
    );
    assert!(Blob::parse_position(&text).unwrap_err().to_string().contains("cannot be dealt"));
}

#[test]
fn worlds_are_evenly_likely_under_unequal_voids() {
    // Seat 1 lacks spades and seat 2 lacks hearts, and each holds one card.
    let round = played(&["AS AH 2C", "2H 3C 4C", "2S 2D 3D"], None, "0 0 0 AS 3C 2S AH 2H 2D");
    let unseen = Cards::DECK - round.played() - cards("2C");
    let mut expected = HashMap::new();
    for one in (unseen - Suit::Spades.cards()).iter() {
        for other in (unseen - Suit::Hearts.cards() - one.into()).iter() {
            *expected.entry((one.suit() as u8, other.suit() as u8)).or_insert(0.0) += 1.0;
        }
    }

    let worlds = expected.values().sum::<f64>();
    let draws = 100_000;
    let random = &mut seeded(&[2]);
    let mut counts = HashMap::new();
    for _ in 0..draws {
        let world = round.sample_world(random);
        let suit = |seat| world.hand(Seat::new(seat)).first().unwrap().suit() as u8;
        *counts.entry((suit(1), suit(2))).or_insert(0.0) += 1.0 / f64::from(draws);
    }
    assert_eq!(counts.len(), expected.len());
    for (suits, share) in counts {
        assert!((share - expected[&suits] / worlds).abs() < 0.004, "{suits:?}: {share}");
    }
}

proptest! {
    #[test]
    fn every_sampled_world_could_have_produced_the_history(seed: u64, players in 3..=8_usize, spare in 0..3_usize) {
        let random = &mut seeded(&[seed]);
        let mut setup = Setup::new(players, (52 / players).min(13) - spare);
        setup.fixed_cards = true;
        let mut round = Blob::start(&setup, random);
        let mut history: Vec<(Seat, Move)> = Vec::new();
        while let Some(chosen) = random_move(&round, random) {
            let world = round.sample_world(random);
            prop_assert_eq!(world.observation(), round.observation());

            let mut dealt: Vec<Cards> = Seat::all(players).map(|seat| world.hand(seat)).collect();
            for &(seat, earlier) in &history {
                if let Move::Play(card) = earlier {
                    dealt[seat.index()] = dealt[seat.index()] | card.into();
                }
            }
            let mut replayed = Blob::new(&dealt, round.trump()).unwrap();
            for &(_, earlier) in &history {
                prop_assert!(replayed.moves().contains(&earlier));
                replayed.play(earlier);
            }
            prop_assert_eq!(replayed, world);

            history.push((round.mover(), chosen));
            round.play(chosen);
        }
    }

    #[test]
    fn observation_reads_back(seed: u64, plies in 0..40) {
        let random = &mut seeded(&[seed]);
        let mut round = Blob::start(&Setup::default(), random);
        for _ in 0..plies {
            let Some(chosen) = random_move(&round, random) else { break };
            round.play(chosen);
        }
        prop_assert_eq!(Blob::parse_position(&round.observation()).unwrap().observation(), round.observation());
    }
}

#[test]
fn self_play_mixes_in_the_named_sets_and_a_match_does_not() {
    let mut setup = Setup::new(4, 13);
    setup.fixed_cards = true;
    setup.other_rules = 0.5;
    let random = &mut seeded(&[]);
    let rounds: Vec<Blob> = (0..1000).map(|_| Blob::start(&setup, random)).collect();

    for (name, set) in Setup::named_sets() {
        let under_set: Vec<&Blob> = rounds.iter().filter(|round| round.rules() == set.round_rules()).collect();
        let expected = if name == "blob" { 550..650 } else { 70..130 };
        assert!(expected.contains(&under_set.len()), "{name}: {}", under_set.len());
        assert!(under_set[0].rules_unlike(&setup).is_empty());
        assert_eq!(under_set[0].rules_unlike(&Setup::default()).is_empty(), name == "blob");
        assert_eq!(under_set[0].cards(), if under_set[0].turned().is_some() { 12 } else { 13 });
    }
    assert!(Blob::series(&setup, random).iter().all(|leg| leg.start.rules() == setup.round_rules()));
}
