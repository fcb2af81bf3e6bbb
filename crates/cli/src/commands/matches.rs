use std::path::Path;

use anyhow::Result;
use arena::Player;
use game_rules::Game;
use indicatif::ProgressBar;
use network::Device;

use crate::arguments::Match;
use crate::models::Loaded;
use crate::output::{grouped, log, outcome_json, outcome_text, print};
use crate::{Config, Layer, Registration, UsageError};

pub(crate) fn play_match<G: Game>(game: &Registration<G>, arguments: &Match) -> Result<()> {
    let table = [("rules.players", arguments.players), ("rules.cards", arguments.cards)];
    let table = table.into_iter().filter_map(|(path, value)| Some(Layer::of(path, value?))).collect();
    let (config, device) = super::configure(game, table, &arguments.settings)?;
    let [player, opponent] =
        [&arguments.player, &arguments.opponent].map(|text| read_player(game, &config, device, text));
    let (player, opponent) = (player?, opponent?);
    if [&player, &opponent].iter().any(|side| matches!(side, Player::Model(_))) {
        log(format!("Playing on {device}."));
    }

    let mut contest = arena::Match::<G>::new(arguments.games);
    (contest.setup, contest.seed, contest.threads) = (config.rules.clone(), config.seed, config.threads_on(device));
    contest.opening_plies = config.strength.opening_plies;
    let bar = ProgressBar::new(arguments.games);
    let outcome = contest.play_watched(&player, &opponent, || bar.inc(1));
    bar.finish_and_clear();
    let outcome = outcome?;
    if arguments.settings.json {
        return Ok(print(outcome_json(&outcome, G::SCORING))?);
    }
    let (games, distinct) = (grouped(outcome.games as f64), grouped(outcome.distinct_games as f64));
    let summary = outcome_text(&outcome, G::SCORING);
    Ok(print(format!(
        "{} against {}: {summary} over {games} games, {distinct} distinct",
        arguments.player, arguments.opponent
    ))?)
}

/// Reads a bot's name, or `MODEL[,simulations=N]`.
fn read_player<G: Game>(
    game: &Registration<G>,
    config: &Config<G::Setup>,
    device: Device,
    text: &str,
) -> Result<Player<G>> {
    let not_a_bot = match game.find_bot(text) {
        Ok(bot) => return Ok(Player::Bot(bot)),
        Err(error) => error,
    };
    let (path, simulations) = match text.rsplit_once(',').filter(|_| !Path::new(text).exists()) {
        None => (text, None),
        Some((path, option)) => {
            let number = option.trim().strip_prefix("simulations=").and_then(|number| number.parse().ok());
            let refusal = || {
                UsageError::of(format!("`{option}` is not simulations=N, with N from 0 to {}", mcts::MAX_SIMULATIONS))
            };
            (path, Some(number.filter(|&number| number <= mcts::MAX_SIMULATIONS).ok_or_else(refusal)?))
        }
    };
    if !Path::new(path).exists() {
        return Err(UsageError::of(format!("there is no model file or run at {path}, and {not_a_bot}")));
    }
    Ok(Player::Model(Loaded::find(Path::new(path))?.searcher(game, config, device, simulations)?))
}
