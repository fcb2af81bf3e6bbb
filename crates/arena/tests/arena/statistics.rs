//! Intervals, SPRT and ratings keep their stated error rates in simulated matches.

use arena::{GameResult, Outcome, Pairing, Sprt, Verdict, fit_ratings, rating_against};
use game_rules::rand::RngExt;
use game_rules::{Random, Scoring, seeded};

const POINTS: Scoring = Scoring::Points { unit: 10.0 };

/// A group of two games that share their luck. `strength` is the true mean, in Elo or in points.
fn group(number: u64, strength: f64, scoring: Scoring, random: &mut Random) -> [GameResult; 2] {
    let expected = 1.0 / (1.0 + 10_f64.powf(-strength / 400.0));
    let luck = random.random_range(-1.0..1.0);
    let chance = expected + 0.8 * luck * expected.min(1.0 - expected);

    let mut play = |game: u64| {
        // Each game is two half points, so that there are draws.
        let mut score = 0.0;
        for _ in 0..2 {
            if random.random_bool(chance) {
                score += 0.5;
            }
        }
        // The noise has a mean of 0, but is skewed.
        let noise = if random.random_bool(0.2) { 24.0 } else { -6.0 };
        let margin = if scoring == POINTS { strength + 10.0 * luck + noise } else { 0.0 };
        GameResult { group: number, score, margin, history: 2 * number + game }
    };
    [play(0), play(1)]
}

fn results(groups: u64, strength: f64, scoring: Scoring, random: &mut Random) -> Vec<GameResult> {
    (0..groups).flat_map(|number| group(number, strength, scoring, random)).collect()
}

fn outcome(groups: u64, strength: f64, scoring: Scoring, random: &mut Random) -> Outcome {
    Outcome::new(&results(groups, strength, scoring, random), scoring)
}

/// The share of trials in which something happens. Each trial has its own seed.
fn share(trials: u64, happens: impl Fn(&mut Random) -> bool) -> f64 {
    let count = (0..trials).filter(|&trial| happens(&mut seeded(&[trial]))).count();
    count as f64 / trials as f64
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
        let theirs = results(100, 20.0, POINTS, random);
        let mut ours = theirs.clone();
        for result in &mut ours {
            result.margin += random.random_range(0.0..3.0);
        }
        let (_, interval) = Outcome::new(&ours, POINTS).gain_over(&Outcome::new(&theirs, POINTS));
        assert!(interval.is_some_and(|[low, high]| high - low < 0.4));
        covers(interval, 1.5)
    });
    assert!((0.935..0.967).contains(&covered), "{covered}");
}

/// Simulates groups of games until the test has a verdict.
fn run_sprt(test: Sprt, truth: f64, scoring: Scoring, random: &mut Random) -> Verdict {
    let mut evidence = test.start(scoring);
    let mut number = 0;
    while evidence.verdict() == Verdict::Undecided {
        evidence.add(&group(number, truth, scoring, random));
        number += 1;
    }
    evidence.verdict()
}

#[test]
fn sprt_keeps_its_error_rates() {
    const TRIALS: u64 = 4000;
    for (scoring, low, high) in [(Scoring::WinLoss, 0.0, 35.0), (Scoring::WinLoss, 200.0, 300.0), (POINTS, 0.0, 2.0)] {
        let cases = [(low, Verdict::Passed, 0.05), (high, Verdict::Failed, 0.05), (low, Verdict::Passed, 0.01)];
        for (truth, wrong_verdict, error_rate) in cases {
            let mut test = Sprt::new(low, high);
            test.error_rate = error_rate;
            let errors = share(TRIALS, |random| run_sprt(test, truth, scoring, random) == wrong_verdict);
            println!("{scoring:?}, {low} against {high}, at {truth}: {errors} wrong, for {error_rate}");

            let simulation_deviation = (error_rate / TRIALS as f64).sqrt();
            assert!(errors >= 0.3 * error_rate);
            assert!(errors < error_rate + 3.0 * simulation_deviation);
        }
    }
}

/// Simulates a match between each pair of players, who have these true ratings.
fn round_robin(truths: &[f64], scoring: Scoring, random: &mut Random) -> Vec<Pairing> {
    let mut pairings = Vec::new();
    for player in 1..truths.len() {
        for opponent in 0..player {
            let outcome = outcome(60, truths[player] - truths[opponent], scoring, random);
            pairings.push(Pairing::new(player, opponent, outcome));
        }
    }
    pairings
}

#[test]
fn ratings_cover_the_truth_95_times_in_100() {
    for (scoring, truths) in [(Scoring::WinLoss, [0.0, 100.0, 350.0, 380.0]), (POINTS, [0.0, -5.0, 12.0, 13.0])] {
        for rated in [1, 3] {
            let covered = share(2000, |random| {
                let pairings = round_robin(&truths, scoring, random);
                let ratings = fit_ratings(truths.len(), &pairings, scoring).unwrap();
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
        let matches = [1350.0, 1600.0, 1900.0].map(|elo| (elo, outcome(40, 1700.0 - elo, Scoring::WinLoss, random)));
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

#[test]
fn means_over_seeds_have_students_and_welchs_intervals() {
    let half_width = |mean: arena::Mean| mean.interval.map(|[low, high]| ((high - low) * 50.0).round() / 100.0);
    // The standard error is 10 / sqrt(3), and the quantile for two degrees of freedom is 4.303.
    let mean = arena::Mean::of(&[10.0, 20.0, 30.0]);
    assert_eq!((mean.value, half_width(mean)), (20.0, Some(24.84)));
    // Equal spreads give four degrees of freedom, whose quantile is 2.776.
    let difference = arena::Mean::difference(&[15.0, 25.0, 35.0], &[10.0, 20.0, 30.0]);
    assert_eq!((difference.value, half_width(difference)), (5.0, Some(22.67)));
    assert_eq!(arena::Mean::difference(&[15.0], &[10.0, 20.0]).interval, None);
}
