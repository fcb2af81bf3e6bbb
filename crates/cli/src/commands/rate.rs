use anyhow::{Context, Result};
use arena::{Outcome, Pairing, Player, Rating, fit_ratings, rating_against};
use game_rules::{Notation, Scoring};
use serde_json::json;

use super::referee::Referee;
use crate::arguments::Rate;
use crate::models::Loaded;
use crate::outcome::{outcome_json, outcome_text};
use crate::output::{grouped, log, print, rounded};
use crate::players::read_player;
use crate::{Registration, UsageError};

/// The foot of every ladder. The first is rated 0.
const BOTS: [&str; 3] = ["random", "greedy", "alpha-beta:3"];
/// The score that earns the next rung.
const PASS: f64 = 1.0 / 3.0;
/// Below this score against the lowest rated rung, the bots say more than it does.
const FOOTHOLD: f64 = 0.05;

/// The rungs above the bots, whose ratings are known.
#[derive(Default)]
pub(crate) struct Ladder {
    /// Whose ratings they are.
    pub scale: String,
    /// Each one's PLAYER and rating, from the weakest up.
    pub rungs: Vec<(String, f64)>,
}

pub(crate) fn rate<G: Notation>(game: &Registration<G>, model: Loaded, arguments: &Rate) -> Result<()> {
    if G::SCORING != Scoring::WinLoss {
        return Err(UsageError::of(format!("{} is measured in points, not Elo; use `match` or `tournament`", G::NAME)));
    }
    let (config, device) = super::configure(game, Vec::new(), &arguments.settings)?;
    let ladder = (game.ladder)(arguments)?;
    let player = Player::Model(model.searcher(game, &config, device, arguments.simulations)?);
    let mut contest = config.contest::<G>(device);
    contest.games = arguments.games;
    let (mut referee, name) = (Referee::new(game, contest, &arguments.files)?, arguments.model.display().to_string());
    log(format!("Playing on {device}."));

    let mut outcomes = Vec::new();
    for rung in BOTS.into_iter().chain(ladder.rungs.iter().map(|(rung, _)| rung.as_str())) {
        let (outcome, forfeits) = referee.play((&name, &player), (rung, &read_player(game, &config, device, rung)?))?;
        if arguments.settings.json {
            let mut fields = outcome_json(&outcome, G::SCORING);
            (fields["opponent"], fields["forfeits"]) = (rung.into(), forfeits.into());
            print(fields)?;
        } else {
            print(format!("Against {rung}: {}", outcome_text(&outcome, G::SCORING)))?;
        }
        referee.contest.seed = referee.contest.seed.wrapping_add(1);
        outcomes.push(outcome);
        if outcomes.last().is_some_and(|outcome| outcome.score < PASS) {
            break;
        }
    }

    let rated: Vec<_> = ladder.rungs.iter().map(|rung| rung.1).zip(outcomes.iter().skip(BOTS.len()).cloned()).collect();
    let (rating, scale) = match rating_against(&rated).filter(|_| rated[0].1.score >= FOOTHOLD) {
        Some(rating) => (rating, ladder.scale),
        None => (among_bots(game, &referee, &outcomes)?, format!("{} = 0", BOTS[0])),
    };
    let games: usize = outcomes.iter().map(|outcome| outcome.games).sum();
    let [elo, low, high] = [rating.strength, rating.interval[0], rating.interval[1]].map(|elo| rounded(elo, 0));
    Ok(if arguments.settings.json {
        print(json!({ "elo": elo, "low": low, "high": high, "scale": scale, "games": games }))
    } else {
        let games = grouped(games as f64);
        print(format!("Elo {elo} (95% interval {low} to {high}) after {games} games, on the scale of {scale}"))
    }?)
}

/// Each bot that the model met plays the one below it, and all are fitted together.
fn among_bots<G: Notation>(game: &Registration<G>, referee: &Referee<G>, outcomes: &[Outcome]) -> Result<Rating> {
    let model = outcomes.len().min(BOTS.len());
    let mut pairings = Vec::new();
    for (bot, outcome) in outcomes[..model].iter().enumerate() {
        pairings.push(Pairing::new(model, bot, outcome.clone()));
        if let Some(below) = bot.checked_sub(1) {
            let (upper, lower) = (Player::Bot(game.find_bot(BOTS[bot])?), Player::Bot(game.find_bot(BOTS[below])?));
            pairings.push(Pairing::new(bot, below, referee.contest.play(&upper, &lower)?));
        }
    }
    Ok(fit_ratings(model + 1, &pairings, G::SCORING).context("too few games for a rating; raise --games")?[model])
}
