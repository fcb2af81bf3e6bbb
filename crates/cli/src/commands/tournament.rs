//! `tabula tournament`: rates a run's models in a round robin with a fixed anchor.

use anyhow::{Context, Result, ensure};
use arena::{Match, Pairing, Played, Player, Rating, fit_ratings};
use game_rules::{Game, ModelVersion, Notation, Scoring};
use games::Registration;
use indicatif::{ProgressBar, ProgressFinish};
use pipeline::LoadedModel;
use pipeline::metrics::{measure_name, rounded};
use pipeline::runs::spaced_models;
use replay::RunStore;
use serde_json::json;

use crate::arguments::Tournament;
use crate::error::UsageError;
use crate::interruption::Interruptible;
use crate::outcome::signed;
use crate::output::{log, print, warn};
use crate::play_settings::{OPENINGS, OPPONENTS, Overrides, PlaySettings, RULES, TREE_REUSE};
use crate::players::{PlayerSpec, search_of, simulations_of};
use crate::signals::signalled;

/// The index of the anchor among the entrants.
const ANCHOR: usize = 0;

struct Entrant<G: Game> {
    name: String,
    /// Only the run's own models have one.
    version: Option<ModelVersion>,
    player: Player<G>,
}

pub(crate) fn tournament<G: Notation>(game: &Registration<G>, arguments: &Tournament) -> Result<()> {
    let store = RunStore::open(&arguments.run)?;
    let mut overrides = Overrides::new(&arguments.settings, arguments.simulations)?;
    overrides.add_rules(arguments.rules.layers(game)?);
    // Every model gets the same simulations, whichever run it is from.
    if !overrides.sets("play.simulations") {
        overrides.simulations.get_or_insert(0);
    }
    let settings = PlaySettings::new(game, Some(&store), overrides)?;
    let entrants = load_entrants(game, &settings, &store, arguments)?;
    let mut reads = vec![RULES, OPENINGS, TREE_REUSE];
    if arguments.anchor.is_none() {
        reads.push(OPPONENTS);
    }
    let searches: Vec<_> = entrants.iter().filter_map(|entrant| search_of(&entrant.player)).collect();
    settings.check_overrides(&reads, &searches)?;

    let setup = settings.balanced_match(arguments.games);
    let games_each = setup.games * (entrants.len() as u64 - 1);
    let pairs = round_robin(entrants.len());
    let _interruptible = Interruptible::begin();
    log(format!("Playing {} matches of {} games on {}.", pairs.len(), setup.games, settings.device));
    let pairings = play_pairs(setup, &entrants, &pairs)?;

    let ratings =
        fit_ratings(entrants.len(), &pairings, G::SCORING).context("too few games for ratings; raise --games")?;
    if arguments.settings.json { print_json(&entrants, &ratings, games_each) } else { print_table(&entrants, &ratings) }
}

/// Every pair of `count` players.
fn round_robin(count: usize) -> Vec<(usize, usize)> {
    (1..count).flat_map(|player| (0..player).map(move |opponent| (player, opponent))).collect()
}

/// The anchor, the other players that were named, and then the run's models.
fn load_entrants<G: Notation>(
    game: &Registration<G>,
    settings: &PlaySettings<G>,
    store: &RunStore,
    arguments: &Tournament,
) -> Result<Vec<Entrant<G>>> {
    let anchor = arguments.anchor.as_ref().or(settings.config.strength.opponents.last());
    let anchor = anchor.ok_or_else(|| UsageError::of("name a fixed player with --anchor"))?;
    let mut entrants = Vec::new();
    for name in std::iter::once(anchor).chain(&arguments.with) {
        let player = PlayerSpec::read(game, name)?.into_player(settings)?;
        entrants.push(Entrant { name: name.clone(), version: None, player });
    }
    for version in spaced_models(store, arguments.models as usize)? {
        let Some(model) = LoadedModel::of_run(store, version, &warn)? else { continue };
        let player = Player::Model(settings.player(model)?);
        entrants.push(Entrant { name: format!("model {version}"), version: Some(version), player });
    }
    ensure!(entrants.iter().any(|entrant| entrant.version.is_some()), "the run holds no usable model");
    Ok(entrants)
}

fn play_pairs<G: Game>(mut setup: Match<G>, entrants: &[Entrant<G>], pairs: &[(usize, usize)]) -> Result<Vec<Pairing>> {
    let bar = ProgressBar::new(pairs.len() as u64 * setup.games).with_finish(ProgressFinish::AndClear);
    let on_game_end = |played: &Played<G>| {
        bar.inc(1);
        if let Some(cause) = &played.forfeit {
            bar.suspend(|| warn(format!("a game is forfeited: {cause}")));
        }
    };
    let mut pairings = Vec::new();
    for &(player, opponent) in pairs {
        // The fit takes the matches to be independent, so each has deals of its own.
        setup.seed = setup.seed.wrapping_add(1);
        let end = setup.play_until(&entrants[player].player, &entrants[opponent].player, signalled, on_game_end)?;
        let outcome = end.whole().with_context(|| {
            format!("interrupted after {} of {} matches, so there are no ratings", pairings.len(), pairs.len())
        })?;
        pairings.push(Pairing::new(player, opponent, outcome));
    }
    Ok(pairings)
}

fn print_json<G: Game>(entrants: &[Entrant<G>], ratings: &[Rating], games_each: u64) -> Result<()> {
    for (index, (entrant, rating)) in entrants.iter().zip(ratings).enumerate() {
        let [low, high] = rating.interval;
        print(json!({
            "player": entrant.name,
            "model_version": entrant.version,
            "simulations": simulations_of(&entrant.player),
            "anchor": index == ANCHOR,
            "games": games_each,
            measure_name(G::SCORING): rounded(rating.strength, 2),
            "low": rounded(low, 2),
            "high": rounded(high, 2),
        }))?;
    }
    Ok(())
}

fn print_table<G: Game>(entrants: &[Entrant<G>], ratings: &[Rating]) -> Result<()> {
    let width = entrants.iter().map(|entrant| entrant.name.chars().count()).max().unwrap_or(0);
    let measure = if G::SCORING == Scoring::WinLoss { "Elo" } else { "margin" };
    print(format!("{:width$}  simulations  {measure:>7}  95% interval", "player"))?;

    for (index, (Entrant { name, player, .. }, rating)) in entrants.iter().zip(ratings).enumerate() {
        let simulations = simulations_of(player).map_or("-".to_owned(), |count| count.to_string());
        let strength = signed(rating.strength, G::SCORING);
        let [low, high] = rating.interval.map(|end| signed(end, G::SCORING));
        let interval = if index == ANCHOR { "the anchor".to_owned() } else { format!("{low} to {high}") };
        print(format!("{name:width$}  {simulations:>11}  {strength:>7}  {interval}"))?;
    }
    Ok(())
}
