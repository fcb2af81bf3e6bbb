//! Blob's encoders tell observations apart, but not the names of suits.

use std::collections::HashSet;

use encoding::{BlobEncoder, BlobProspectEncoder, BlobStakesEncoder, BlobTokenEncoder, Encoder, read_active_features};
use game_rules::blob::{Card, Cards, Move, Setup, Suit};
use game_rules::rand::seq::SliceRandom;
use game_rules::{Blob, Game, Notation, Seat, Status, random_move, seeded};
use proptest::prelude::*;

use crate::{any_table, encoded};

fn blob_features(fields: &str) -> Vec<i8> {
    let round = Blob::parse_position(&format!(r#"{{"players":3,"cards":2,"trump":"S",{fields}}}"#)).unwrap();
    encoded(&BlobEncoder, &round, &[], 0).0
}

#[test]
fn different_blob_observations_encode_differently() {
    let observations = [
        r#""hand":["AS","7D"]"#,
        r#""hand":["AS","7D"],"bids":[0]"#,
        r#""hand":["AS","7D"],"bids":[1]"#,
        r#""hand":["AS","7D"],"bids":[0,0]"#,
        r#""hand":["AS","7D"],"bids":[0,0,0]"#,
        r#""hand":["AS","8D"],"bids":[0,0,0]"#,
        r#""hand":["AD","7S"],"bids":[0,0,0]"#,
        r#""hand":["AS","7D"],"bids":[0,0,0],"plays":["2D"]"#,
        r#""hand":["AS","7D"],"bids":[0,0,0],"plays":["3D"]"#,
        r#""hand":["AS","7D"],"bids":[0,0,0],"plays":["3H"]"#,
    ];
    let distinct: HashSet<_> = observations.into_iter().map(blob_features).collect();
    assert_eq!(distinct.len(), observations.len());
}

#[test]
fn blob_tokens_show_which_cards_were_played_and_by_whom() {
    let tokens = |plays: &str| {
        let text = format!(r#"{{"players":3,"cards":2,"trump":"S","hand":["7D"],"bids":[0,0,0],"plays":[{plays}]}}"#);
        encoded(&BlobTokenEncoder, &Blob::parse_position(&text).unwrap(), &[], 0).0
    };
    let tricks = [r#""AH","2H","3H""#, r#""AH","3H","2H""#, r#""AH","2H","4H""#];
    assert_eq!(tricks.map(tokens).iter().collect::<HashSet<_>>().len(), 3);
}

#[test]
fn turned_card_counts_as_seen() {
    let features = |turned: &str| blob_features(&format!(r#""hand":["KS","7D"],"turned":"{turned}""#));
    assert_ne!(features("AS"), features("2S"));
}

#[test]
fn card_of_a_long_hand_shares_the_logit_of_its_neighbour() {
    let hand = r#""AS","QS","TS","8S","AH","QH","TH","8H","AC","QC","TC","AD","9D","8D""#;
    let text = format!(r#"{{"players":3,"cards":14,"trump":"S","hand":[{hand}],"bids":[0,0,0]}}"#);
    let round = Blob::parse_position(&text).unwrap();
    let index_of = |card: &str| encoded(&BlobTokenEncoder, &round, &[round.parse_move(card).unwrap()], 0).1;
    assert_eq!(index_of("8D"), index_of("9D"));
    let (_, indices) = encoded(&BlobTokenEncoder, &round, &round.moves(), 0);
    assert_eq!(indices.iter().collect::<HashSet<_>>().len(), 13);
}

#[test]
fn stakes_show_every_house_rule() {
    let features = |rules: &str| {
        let text = format!(r#"{{"players":3,"cards":2,"trump":"S","hand":["AS","7D"],"rules":{{{rules}}}}}"#);
        encoded(&BlobStakesEncoder, &Blob::parse_position(&text).unwrap(), &[], 0).0
    };
    let rules = [
        "",
        r#""points":{"bonus":11}"#,
        r#""points":{"made_trick":2}"#,
        r#""points":{"missed_trick":1}"#,
        r#""points":{"penalty":1}"#,
        r#""points":{"zero_bid":9}"#,
        r#""forbidden_bid":false"#,
    ];
    assert_eq!(rules.map(features).iter().collect::<HashSet<_>>().len(), rules.len());
}

#[test]
fn stakes_give_every_bid_and_card_of_the_longest_hand_its_own_logit() {
    let mut setup = Setup::new(3, 17);
    setup.fixed_cards = true;
    let mut round = Blob::start(&setup, &mut seeded(&[]));
    let indices_of = |round: &Blob| encoded(&BlobStakesEncoder, round, &round.moves(), 0).1;
    let mut indices: HashSet<_> = indices_of(&round).into_iter().collect();
    for _ in 0..3 {
        round.play(Move::Bid(0));
    }
    indices.extend(indices_of(&round));
    assert_eq!(indices.len(), 18 + 17);
}

#[test]
fn longest_hands_fit_every_encoder() {
    let mut setup = Setup::new(3, 17);
    setup.fixed_cards = true;
    let random = &mut seeded(&[]);
    let encoders: [&dyn Encoder<Blob>; 4] = [&BlobEncoder, &BlobStakesEncoder, &BlobTokenEncoder, &BlobProspectEncoder];
    for encoder in encoders.repeat(30) {
        let spec = encoder.spec();
        let mut round = Blob::start(&setup, random);
        while let Some(chosen) = random_move(&round, random) {
            let (_, indices) = encoded(encoder, &round, &round.moves(), 0);
            assert!(indices.iter().all(|index| index.index() < spec.policy_size()));
            encoder.encode_hidden(&round, 0, &mut vec![0; spec.width() - spec.public_width()]);
            round.play(chosen);
        }
    }
}

/// The active public and hidden features, in an order that does not depend on the order of the suits.
fn prospects(round: &Blob) -> [Vec<u16>; 2] {
    let spec = BlobProspectEncoder.spec();
    let (public, _) = encoded(&BlobProspectEncoder, round, &[], 0);
    let mut hidden = vec![0; spec.width() - spec.public_width()];
    BlobProspectEncoder.encode_hidden(round, 0, &mut hidden);
    [public, hidden].map(|list| {
        let mut features: Vec<u16> = read_active_features(&list).collect();
        features.sort_unstable();
        features
    })
}

proptest! {
    #[test]
    fn blob_ignores_the_names_of_suits(seed: u64) {
        let random = &mut seeded(&[seed]);
        let mut names = Suit::ALL;
        names.shuffle(random);
        let rename = |card: Card| Card::new(names[card.suit() as usize], card.rank());
        let mut round = Blob::start(&any_table(), random);
        let renamed_hand = |seat: Seat| round.hand(seat).iter().map(rename).collect();
        let hands: Vec<Cards> = Seat::all(round.seats()).map(renamed_hand).collect();
        let mut renamed = Blob::new(&hands, round.trump().map(|suit| names[suit as usize])).unwrap();
        while round.status() != Status::Over {
            let [ours, theirs] = [&round, &renamed].map(|round| {
                let (features, mut indices) = encoded(&BlobTokenEncoder, round, &round.moves(), 0);
                indices.sort();
                (features, indices)
            });
            prop_assert_eq!(ours, theirs);
            prop_assert_eq!(prospects(&round), prospects(&renamed));

            let chosen = random_move(&round, random).unwrap();
            let renamed_move = if let Move::Play(card) = chosen { Move::Play(rename(card)) } else { chosen };
            let (_, of_move) = encoded(&BlobProspectEncoder, &round, &[chosen], 0);
            prop_assert_eq!(of_move, encoded(&BlobProspectEncoder, &renamed, &[renamed_move], 0).1);
            round.play(chosen);
            renamed.play(renamed_move);
        }
    }
}
