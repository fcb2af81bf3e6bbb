//! The fixed bots, and grading.

use std::sync::Arc;

use arena::connect_four::{read_solved, threats_and_centre};
use arena::{AlphaBeta, Bot, Grade, Match, Player, RandomBot, RolloutMcts, Sprt, Verdict, blob, chess};
use game_rules::{Blob, Chess, ConnectFour, DiceRace, Game, Notation, seeded};

const SOLVED: &str = include_str!("../../../fixtures/connect-four/solved.txt");

fn choice<G: Notation>(bot: impl Bot<G>, position: &str) -> String {
    let state = G::parse_position(position).unwrap();
    state.move_text(bot.choose(&state, &state.moves(), &mut seeded(&[])))
}

/// The low end of the interval of one bot's strength against another.
fn lead<G: Game>(player: impl Bot<G> + 'static, opponent: impl Bot<G> + 'static, games: u64) -> f64 {
    let outcome = Match::<G>::new(games).play(&Player::Bot(Arc::new(player)), &Player::Bot(Arc::new(opponent)));
    outcome.unwrap().interval.unwrap()[0]
}

#[test]
fn greedy_takes_the_most_and_depth_sees_the_reply() {
    let poisoned_rook = "4k3/8/2p5/3r4/6n1/8/8/3Q2K1 w - -";
    assert_eq!(choice::<Chess>(AlphaBeta::new(1, chess::material), poisoned_rook), "d1d5");
    assert_eq!(choice::<Chess>(AlphaBeta::new(2, chess::material), poisoned_rook), "d1g4");
    assert_eq!(choice::<Chess>(AlphaBeta::new(3, chess::material), "6k1/5ppp/8/8/8/8/8/R3K2n w - -"), "a1a8");
}

#[test]
fn more_search_is_stronger() {
    let depth = |depth| AlphaBeta::new(depth, threats_and_centre);
    assert!(lead::<ConnectFour>(depth(1), RandomBot, 100) > 100.0);
    assert!(lead::<ConnectFour>(depth(4), depth(1), 100) > 100.0);
    assert!(lead::<ConnectFour>(RolloutMcts::new(400), RolloutMcts::new(10), 100) > 50.0);
    assert!(lead::<Blob>(RolloutMcts::new(64), RandomBot, 20) > 10.0);
    assert!(lead::<Blob>(AlphaBeta::new(1, blob::nearness_to_bid), RandomBot, 100) > 10.0);
    assert!(lead::<DiceRace>(AlphaBeta::new(8, |_, _| 0.0), RandomBot, 1000) > 0.0);
}

#[test]
fn exhaustive_alpha_beta_makes_no_mistake_in_the_solved_set() {
    let (mut exhaustive, mut shallow) = (Grade::default(), Grade::default());
    for line in SOLVED.lines().filter(|line| line.find(' ') == Some(24)).take(20) {
        let solved = read_solved(line).unwrap();
        for (grade, depth) in [(&mut exhaustive, 18), (&mut shallow, 2)] {
            let bot = AlphaBeta::new(depth, |_, _| 0.0);
            grade.add(&solved, bot.choose(&solved.state, &solved.state.moves(), &mut seeded(&[])));
        }
    }
    assert!(exhaustive.positions == 20 && exhaustive.mistakes == 0 && shallow.mistakes > 3, "{shallow:?}");
    assert_eq!(SOLVED.lines().filter(|line| read_solved(line).is_ok()).count(), 4000);
}

#[test]
fn only_a_lower_result_is_a_mistake() {
    let solved = read_solved("111111 X 9 1 0 -1 -9 +2").unwrap();
    let mistakes = solved.state.moves().into_iter().map(|chosen| {
        let mut grade = Grade::default();
        grade.add(&solved, chosen);
        grade.mistakes
    });
    assert_eq!(mistakes.collect::<Vec<_>>(), [0, 0, 1, 1, 1, 0]);
    for (line, cause) in [("4 1", "found 1"), ("4 x 0 0 0 0 0 0", "whole number"), ("111111 0 0 0 0 0 0 0", "full")] {
        assert!(read_solved(line).unwrap_err().to_string().contains(cause));
    }
}

#[test]
fn sprt_ends_a_match_at_the_same_game_on_any_threads() {
    let [strong, weak] =
        [4, 1].map(|depth| Player::<ConnectFour>::Bot(Arc::new(AlphaBeta::new(depth, threats_and_centre))));
    let mut contest = Match::new(100_000);
    (contest.sprt, contest.opening_plies) = (Some(Sprt::new(0.0, 50.0)), 4);
    for (player, opponent, verdict) in [(&strong, &weak, Verdict::Passed), (&weak, &strong, Verdict::Failed)] {
        contest.threads = 1;
        let outcome = contest.play(player, opponent).unwrap();
        assert!(outcome.games < 400 && outcome.evidence.as_ref().unwrap().verdict() == verdict);
        contest.threads = 3;
        assert_eq!(contest.play(player, opponent).unwrap(), outcome);
    }
}
