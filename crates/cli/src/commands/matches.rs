//! `tabula match`: one player against another in every other seat.

use anyhow::{Result, ensure};
use arena::{Outcome, Sprt};
use game_rules::{Notation, Scoring};
use games::Registration;
use pipeline::metrics::rounded;
use pipeline::outcome_json;
use serde_json::{Value, json};

use super::match_runner::{MatchResult, MatchRunner, NamedPlayer, SURE_WIN};
use crate::arguments::Match;
use crate::error::UsageError;
use crate::interruption::Interruptible;
use crate::outcome::{interval_text, outcome_text};
use crate::output::{grouped, log, print};
use crate::play_settings::{Overrides, PlaySettings};
use crate::players::{PlayerSpec, effort_of, search_of, simulations_of};
use crate::signals::signalled;

const DEFAULT_GAMES: u64 = 100;
/// The most games of a match that SPRT is to end.
const DEFAULT_SPRT_GAMES: u64 = 100_000;

/// How one player did against the opponent.
struct Standing<'a> {
    name: &'a str,
    simulations: Option<u32>,
    outcome: Outcome,
    forfeits: u64,
}

pub(crate) fn play_match<G: Notation>(game: &Registration<G>, arguments: &Match) -> Result<()> {
    let sprt = read_sprt(arguments)?;
    let (settings, players) = load_players(game, arguments)?;
    let (player, opponent, baseline_player) = (&players[0], &players[1], players.get(2));
    let mut setup = settings.config.new_match::<G>(settings.device);
    setup.sprt = sprt;
    setup.games = arguments.games.unwrap_or(if sprt.is_some() { DEFAULT_SPRT_GAMES } else { DEFAULT_GAMES });
    if arguments.adjudicate {
        if G::SCORING != Scoring::WinLoss || players.iter().any(|named| search_of(&named.player).is_none()) {
            return Err(UsageError::of("--adjudicate needs a model on each side, in a game that is won or lost"));
        }
        setup.adjudicate_at = Some(SURE_WIN);
    }
    let runner = MatchRunner::new(game, setup, &arguments.files)?;

    let _interruptible = Interruptible::begin();
    log_searches(&settings, &players);
    let standing = play(&runner, player, opponent)?;
    let baseline = match baseline_player {
        Some(baseline_player) if !signalled() => Some(play(&runner, baseline_player, opponent)?),
        _ => None,
    };
    let baseline = baseline.filter(|baseline| baseline.outcome.games > 0);
    let interrupted = signalled();
    ensure!(standing.outcome.games > 0, "interrupted before there was a result");

    if arguments.settings.json {
        let mut fields = standing_json::<G>(&standing, baseline.as_ref());
        fields["opponent_simulations"] = json!(simulations_of(&opponent.player));
        fields["interrupted"] = interrupted.into();
        print(fields)?;
    } else {
        print_for_people::<G>(&standing, baseline.as_ref(), &opponent.name)?;
    }
    ensure!(!interrupted, "interrupted; the result is that of the games so far");
    runner.finish();
    Ok(())
}

fn read_sprt(arguments: &Match) -> Result<Option<Sprt>> {
    let Some([low, high]) = arguments.sprt else { return Ok(None) };
    let mut sprt = Sprt::new(low, high);
    sprt.error_rate = arguments.error_rate;
    sprt.check().map_err(|error| UsageError::of(format!("--sprt: {error}")))?;
    Ok(Some(sprt))
}

/// The player, the opponent and any baseline, in that order. The first run among them gives the match its settings.
fn load_players<'a, G: Notation>(
    game: &'a Registration<G>,
    arguments: &Match,
) -> Result<(PlaySettings<'a, G>, Vec<NamedPlayer<G>>)> {
    let names: Vec<&String> = [&arguments.player, &arguments.opponent].into_iter().chain(&arguments.baseline).collect();
    let mut specs = Vec::new();
    for name in &names {
        specs.push(PlayerSpec::read(game, name)?);
    }

    let first_run = specs.iter().find_map(|spec| spec.run(game).transpose()).transpose()?;
    let mut overrides = Overrides::new(&arguments.settings, None)?;
    overrides.add_rules(arguments.rules.layers(game)?);
    let settings = PlaySettings::new(game, first_run, overrides)?;

    let mut players = Vec::new();
    for (name, spec) in names.into_iter().zip(specs) {
        players.push(NamedPlayer { name: name.clone(), player: spec.into_player(&settings)? });
    }
    let searches: Vec<_> = players.iter().filter_map(|named| search_of(&named.player)).collect();
    settings.check_overrides(arguments.files.book.settings_read(), &searches)?;
    Ok((settings, players))
}

/// Says how much each model searches, if any plays.
fn log_searches<G: Notation>(settings: &PlaySettings<G>, players: &[NamedPlayer<G>]) {
    let mut searches = Vec::new();
    for NamedPlayer { name, player } in players {
        searches.extend(effort_of(player).map(|effort| format!("{name} with {effort}")));
    }
    if !searches.is_empty() {
        log(format!("Playing on {}: {}.", settings.device, searches.join(", and ")));
    }
}

fn play<'a, G: Notation>(
    runner: &MatchRunner<G>,
    player: &'a NamedPlayer<G>,
    opponent: &NamedPlayer<G>,
) -> Result<Standing<'a>> {
    let MatchResult { outcome, forfeits, .. } = runner.play(player, opponent)?;
    Ok(Standing { name: &player.name, simulations: simulations_of(&player.player), outcome, forfeits })
}

fn standing_json<G: Notation>(standing: &Standing, baseline: Option<&Standing>) -> Value {
    let mut fields = outcome_json(&standing.outcome, G::SCORING);
    fields["forfeits"] = standing.forfeits.into();
    fields["simulations"] = json!(standing.simulations);
    if let Some(baseline) = baseline {
        let (gain, interval) = standing.outcome.gain_over(&baseline.outcome);
        fields["baseline"] = standing_json::<G>(baseline, None);
        fields["gain"] = rounded(gain, 4).into();
        fields["gain_low"] = interval.map(|[low, _]| rounded(low, 4)).into();
        fields["gain_high"] = interval.map(|[_, high]| rounded(high, 4)).into();
    }
    fields
}

fn print_for_people<G: Notation>(standing: &Standing, baseline: Option<&Standing>, opponent: &str) -> Result<()> {
    for Standing { name, outcome, forfeits, .. } in std::iter::once(standing).chain(baseline) {
        let games = grouped(outcome.games as f64);
        let distinct = grouped(outcome.distinct_games as f64);
        let text = outcome_text(outcome, G::SCORING);
        print(format!("{name} against {opponent}: {text} over {games} games, {distinct} distinct"))?;
        if *forfeits > 0 {
            print(format!("{forfeits} of them ended in a forfeit"))?;
        }
    }
    if let Some(baseline) = baseline {
        let (gain, interval) = standing.outcome.gain_over(&baseline.outcome);
        let gain_text = |gain: f64| match G::SCORING {
            Scoring::WinLoss => format!("{:+.1}%", 100.0 * gain),
            Scoring::Points { .. } => format!("{gain:+.1}"),
        };
        print(format!("The gain is {} ({})", gain_text(gain), interval_text(interval, gain_text)))?;
    }
    Ok(())
}
