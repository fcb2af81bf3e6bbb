//! Which samples the replay window holds.

use std::collections::HashSet;

use game_rules::blob::Cards;
use game_rules::{Blob, ConnectFour, DiceRace, Game, Seat, Status, seeded};
use proptest::prelude::*;
use replay::{End, GameRecord, Shard, Split, Window};

use crate::examples::{random_shard, shard_id, window_config, window_of};

#[test]
fn records_that_break_the_rules_change_nothing() {
    let faults: [fn(&mut GameRecord<ConnectFour>); 5] = [
        |game| game.plies[2].code = 9,
        |game| game.plies[2].policy[0].0 = 9,
        |game| game.plies[2].values = vec![f32::NAN; 2],
        |game| game.plies.truncate(3),
        |game| game.end = End::Cut,
    ];
    for fault in faults {
        let mut shard = random_shard(3, 0);
        fault(&mut shard.games[1]);

        let mut window = Window::new(window_config(), 0);
        assert!(window.add(shard_id(0), &shard).is_err());
        assert_eq!(window.total(), 0);
        assert!(window.sample(Split::Training, &mut seeded(&[])).is_none());
    }
}

/// The games that a split's samples come from. Each is known by the cards that were dealt in it.
fn deals_in(window: &Window<Blob>, split: Split) -> HashSet<String> {
    let random = &mut seeded(&[]);
    let mut deals = HashSet::new();
    for _ in 0..5000 {
        let state = window.sample(split, random).unwrap().state;
        let in_hands: Cards = Seat::all(5).flat_map(|seat| state.hand(seat).iter()).collect();
        deals.insert(format!("{:?}", in_hands | state.played()));
    }
    deals
}

#[test]
fn whole_games_are_held_out() {
    let mut config = window_config();
    config.held_out = 0.3;
    let window = window_of(&random_shard(60, 0), config);

    let training = deals_in(&window, Split::Training);
    let held_out = deals_in(&window, Split::HeldOut);
    assert!(training.is_disjoint(&held_out));
    assert!((8..30).contains(&held_out.len()));
    assert_eq!(training.len() + held_out.len(), 60);
}

#[test]
fn chance_events_replay_and_are_never_samples() {
    let shard = random_shard::<DiceRace>(20, 0);
    let bytes = shard.to_bytes().unwrap();
    let window = window_of(&Shard::<DiceRace>::from_bytes(&bytes).unwrap(), window_config());

    let random = &mut seeded(&[]);
    for _ in 0..500 {
        let sample = window.sample(Split::Training, random).unwrap();
        assert!(matches!(sample.state.status(), Status::Turn(_)));
    }
    let plies: usize = shard.games.iter().map(|game| game.plies.len()).sum();
    assert!(window.total() < plies as u64);

    let wrong_game = Shard::<Blob>::from_bytes(&bytes).unwrap_err();
    assert!(wrong_game.to_string().contains("dice-race"));
}

proptest! {
    #[test]
    fn window_holds_the_latest_samples_and_can_be_rebuilt(
        sizes in prop::collection::vec(0..6_usize, 1..12),
        most in 1..300_u64,
    ) {
        let shards: Vec<Shard<ConnectFour>> =
            sizes.iter().zip(0..).map(|(&games, seed)| random_shard(games, seed)).collect();
        let mut config = window_config();
        config.share = 0.5;
        config.least = 20;
        config.most = most;

        let mut window = Window::new(config.clone(), 0);
        for (shard, sequence) in shards.iter().zip(0..) {
            window.add(shard_id(sequence), shard).unwrap();
        }
        let total = shards.iter().flat_map(|shard| &shard.games).map(GameRecord::samples).sum::<usize>() as u64;
        prop_assert_eq!(window.len(Split::Training), (total / 2).max(20).min(most).min(total));

        let (earlier, ids) = window.contents();
        let mut rebuilt = Window::new(config, earlier);
        for id in ids {
            let evicted = rebuilt.add(id, &shards[id.sequence as usize]).unwrap();
            prop_assert!(evicted.is_empty());
        }
        for seed in 0..20 {
            let draw = |window: &Window<ConnectFour>| {
                window.sample(Split::Training, &mut seeded(&[seed])).map(|sample| sample.state)
            };
            prop_assert_eq!(draw(&window), draw(&rebuilt));
        }
    }
}

#[test]
fn each_sample_has_one_turn() {
    let mut window = Window::<Blob>::new(window_config(), 100);
    for sequence in 0..3 {
        window.add(shard_id(sequence), &random_shard(9, sequence.into())).unwrap();
    }
    let position_at = |turn| window.sample_in_turn(turn).map(|sample| format!("{:?}", sample.state));
    let positions: HashSet<_> = (100..window.total()).filter_map(position_at).collect();
    assert_eq!(positions.len() as u64, window.total() - 100);
    assert_eq!([99, window.total()].map(position_at), [None, None]);
}
