use anyhow::{Context, Result, ensure};
use arena::{Pairing, Player, Rating, fit_ratings};
use game_rules::{Game, ModelVersion, Scoring};
use indicatif::ProgressBar;
use replay::RunStore;
use serde_json::json;

use crate::arguments::Tournament;
use crate::models::Loaded;
use crate::outcome::{measure_name, signed};
use crate::output::{log, print, rounded};
use crate::players::read_player;
use crate::{Registration, UsageError};

struct Entrant<G: Game> {
    name: String,
    version: Option<ModelVersion>,
    player: Player<G>,
}

pub(crate) fn tournament<G: Game>(game: &Registration<G>, arguments: &Tournament) -> Result<()> {
    let (config, device) = super::configure(game, arguments.table.layers(), &arguments.settings)?;
    let anchor = arguments.anchor.as_ref().or(config.strength.opponents.last());
    let anchor = anchor.ok_or_else(|| UsageError::of("name a fixed player with --anchor"))?;
    let mut entrants = Vec::new();
    for name in std::iter::once(anchor).chain(&arguments.with) {
        entrants.push(Entrant { name: name.clone(), version: None, player: read_player(game, &config, device, name)? });
    }
    let store = RunStore::open(&arguments.run)?;
    for version in spread(&store.models()?, arguments.models as usize) {
        let Some(model) = Loaded::of_run(&store, version)? else { continue };
        let player = Player::Model(model.searcher(game, &config, device, Some(arguments.simulations))?);
        entrants.push(Entrant { name: format!("model {version}"), version: Some(version), player });
    }
    ensure!(entrants.iter().any(|entrant| entrant.version.is_some()), "the run holds no usable model");

    let pairs: Vec<_> = (1..entrants.len()).flat_map(|player| (0..player).map(move |other| (player, other))).collect();
    log(format!("Playing {} matches of {} games on {device}.", pairs.len(), arguments.games));
    let (mut contest, bar) = (config.contest::<G>(device), ProgressBar::new(pairs.len() as u64 * arguments.games));
    contest.games = arguments.games;
    let play = |(player, opponent): (usize, usize)| {
        // The fit takes the matches to be independent, so each has deals of its own.
        contest.seed = contest.seed.wrapping_add(1);
        let outcome = contest.play_watched(&entrants[player].player, &entrants[opponent].player, |_| bar.inc(1))?;
        Ok(Pairing::new(player, opponent, outcome))
    };
    let pairings: Result<Vec<_>> = pairs.into_iter().map(play).collect();
    bar.finish_and_clear();
    let ratings =
        fit_ratings(entrants.len(), &pairings?, G::SCORING).context("too few games for ratings; raise --games")?;
    let games = arguments.games * (entrants.len() as u64 - 1);
    report(&entrants, &ratings, games, arguments.settings.json)
}

/// At most `most` of `versions`, evenly spaced and ending with the last.
fn spread(versions: &[ModelVersion], most: usize) -> Vec<ModelVersion> {
    let count = most.min(versions.len());
    (1..=count).map(|number| versions[number * versions.len() / count - 1]).collect()
}

fn report<G: Game>(entrants: &[Entrant<G>], ratings: &[Rating], games: u64, json: bool) -> Result<()> {
    let width = entrants.iter().map(|entrant| entrant.name.chars().count()).max().unwrap_or(0);
    if !json {
        let measure = if G::SCORING == Scoring::WinLoss { "Elo" } else { "margin" };
        print(format!("{:width$}  {measure:>7}  95% interval", "player"))?;
    }
    for (number, (Entrant { name, version, .. }, rating)) in entrants.iter().zip(ratings).enumerate() {
        let [low, high] = rating.interval;
        if json {
            print(json!({
                "player": name,
                "model_version": version,
                "anchor": number == 0,
                "games": games,
                measure_name(G::SCORING): rounded(rating.strength, 2),
                "low": rounded(low, 2),
                "high": rounded(high, 2),
            }))?;
        } else {
            let [strength, low, high] = [rating.strength, low, high].map(|number| signed(number, G::SCORING));
            let interval = if number == 0 { "the anchor".to_owned() } else { format!("{low} to {high}") };
            print(format!("{name:width$}  {strength:>7}  {interval}"))?;
        }
    }
    Ok(())
}
