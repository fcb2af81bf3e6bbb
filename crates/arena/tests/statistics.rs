//! Intervals, SPRT and ratings keep their stated error rates in simulated matches.

use arena::{GameResult, Outcome, Pairing, Sprt, Verdict, fit_ratings, rating_against};
use game_rules::rand::RngExt;
use game_rules::{Random, Scoring, seeded};

const POINTS: Scoring = Scoring::Points { unit: 10.0 };

/// A group of two games whose results depend on each other, with `strength` in Elo or points as the true mean.
fn group(number: u64, strength: f64, scoring: Scoring, random: &mut Random) -> [GameResult; 2] {
    let expected = 1.0 / (1.0 + 10_f64.powf(-strength / 400.0));
    let luck = random.random_range(-1.0..1.0);
    let chance = expected + 0.8 * luck * expected.min(1.0 - expected);
    [0, 1].map(|game| {
        // Each game is two half points, so there are draws.
        let score = (0..2).map(|_| f64::from(random.random_bool(chance)) / 2.0).sum();
        let noise = if random.random_bool(0.2) { 24.0 } else { -6.0 };
        let margin = if scoring == POINTS { strength + 10.0 * luck + noise } else { 0.0 };
        GameResult { group: number, score, margin, history: 2 * number + game }
    })
}

fn outcome(groups: u64, strength: f64, scoring: Scoring, random: &mut Random) -> Outcome {
    Outcome::new(&(0..groups).flat_map(|number| group(number, strength, scoring, random)).collect::<Vec<_>>(), scoring)
}

fn share(trials: u64, happens: impl Fn(&mut Random) -> bool) -> f64 {
    (0..trials).filter(|&trial| happens(&mut seeded(&[trial]))).count() as f64 / trials as f64
}

fn covers(interval: Option<[f64; 2]>, truth: f64) -> bool {
    interval.is_some_and(|[low, high]| (low..=high).contains(&truth))
}

#[test]
fn intervals_cover_the_truth_95_times_in_100() {
    for (scoring, truth, groups) in [
        (Scoring::WinLoss, 0.0, 20),
        (Scoring::WinLoss, 150.0, 50),
        (Scoring::WinLoss, 500.0, 200),
        (POINTS, 0.0, 20),
        (POINTS, 20.0, 200),
    ] {
        let covered = share(4000, |random| covers(outcome(groups, truth, scoring, random).interval, truth));
        println!("{scoring:?}, {truth} over {groups} groups: covered {covered}");
        assert!((0.935..0.967).contains(&covered));
    }
}

#[test]
fn interval_of_a_gain_covers_it_and_leaves_out_shared_luck() {
    let covered = share(4000, |random| {
        let (mut ours, mut theirs) = (Vec::new(), Vec::new());
        for result in (0..100).flat_map(|number| group(number, 20.0, POINTS, random)).collect::<Vec<_>>() {
            theirs.push(result);
            ours.push(GameResult { margin: result.margin + random.random_range(0.0..3.0), ..result });
        }
        let (_, interval) = Outcome::new(&ours, POINTS).gain_over(&Outcome::new(&theirs, POINTS));
        assert!(interval.is_some_and(|[low, high]| high - low < 0.4));
        covers(interval, 1.5)
    });
    assert!((0.935..0.967).contains(&covered), "{covered}");
}

#[test]
fn sprt_keeps_its_error_rates() {
    for (scoring, low, high) in [(Scoring::WinLoss, 0.0, 35.0), (Scoring::WinLoss, 200.0, 300.0), (POINTS, 0.0, 2.0)] {
        for (truth, wrong, error_rate) in
            [(low, Verdict::Passed, 0.05), (high, Verdict::Failed, 0.05), (low, Verdict::Passed, 0.01)]
        {
            let errors = share(4000, |random| {
                let mut test = Sprt::new(low, high);
                test.error_rate = error_rate;
                let (mut evidence, mut number) = (test.start(scoring), 0);
                while evidence.verdict() == Verdict::Undecided {
                    evidence.add(&group(number, truth, scoring, random));
                    number += 1;
                }
                evidence.verdict() == wrong
            });
            println!("{scoring:?}, {low} against {high}, at {truth}: {errors} wrong, for {error_rate}");
            // The bound is the rate and three deviations of this simulation.
            assert!((0.3 * error_rate..error_rate + 3.0 * (error_rate / 4000.0).sqrt()).contains(&errors));
        }
    }
}

#[test]
fn ratings_cover_the_truth_95_times_in_100() {
    for (scoring, truths) in [(Scoring::WinLoss, [0.0, 100.0, 350.0, 380.0]), (POINTS, [0.0, -5.0, 12.0, 13.0])] {
        for rated in [1, 3] {
            let covered = share(2000, |random| {
                let pairs = (1..4).flat_map(|player| (0..player).map(move |opponent| (player, opponent)));
                let play = |(player, opponent): (usize, usize)| {
                    Pairing::new(player, opponent, outcome(60, truths[player] - truths[opponent], scoring, random))
                };
                let ratings = fit_ratings(4, &pairs.map(play).collect::<Vec<_>>(), scoring).unwrap();
                assert_eq!(ratings[0].interval, [0.0; 2]);
                covers(Some(ratings[rated].interval), truths[rated])
            });
            println!("{scoring:?}, player {rated}: covered {covered}");
            assert!((0.935..0.98).contains(&covered));
        }
    }
}

#[test]
fn rating_against_fixed_opponents_covers_the_truth() {
    let covered = share(2000, |random| {
        let matches = [1350.0, 1600.0, 1900.0].map(|rung| (rung, outcome(40, 1700.0 - rung, Scoring::WinLoss, random)));
        covers(rating_against(&matches).map(|rating| rating.interval), 1700.0)
    });
    assert!((0.935..0.985).contains(&covered), "{covered}");
}

#[test]
fn clean_sweep_has_a_finite_rating_and_a_stranger_has_none() {
    let sweep = Pairing::new(1, 0, outcome(50, 1e4, Scoring::WinLoss, &mut seeded(&[])));
    let rating = fit_ratings(2, std::slice::from_ref(&sweep), Scoring::WinLoss).unwrap()[1];
    assert!((800.0..1300.0).contains(&rating.strength) && rating.interval[0] > 0.0, "{rating:?}");
    assert_eq!(fit_ratings(3, &[sweep], Scoring::WinLoss), None);
}
