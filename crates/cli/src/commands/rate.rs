//! `tabula rate`: a model plays up a ladder of ever stronger opponents until it loses, and is rated on the results.

use anyhow::{Context, Result, ensure};
use arena::{Match, Outcome, Pace, Pairing, Player, Rating, fit_ratings, rating_against};
use game_rules::rand::seq::SliceRandom;
use game_rules::{Game, Notation, Scoring, seeded};
use games::Registration;
use pipeline::metrics::rounded;
use pipeline::{LoadedModel, outcome_json};
use serde_json::json;

use super::match_runner::{MatchResult, MatchRunner, NamedPlayer};
use crate::arguments::Rate;
use crate::error::UsageError;
use crate::interruption::Interruptible;
use crate::ladder::{Ladder, Rung};
use crate::outcome::outcome_text;
use crate::output::{counted, grouped, log, print, warn};
use crate::play_settings::{OPENINGS, Overrides, PlaySettings};
use crate::players::{PlayerSpec, effort_of, simulations_of};
use crate::protocol::Protocol;
use crate::signals::signalled;

/// The lowest rungs of every ladder. The first is rated 0.
const BOTS: [&str; 3] = ["random", "greedy", "alpha-beta:3"];
/// The score that earns the next rung.
const PASSING_SCORE: f64 = 1.0 / 3.0;
/// Below this score against a ladder's lowest rung, weaker opponents give the better estimate.
const MIN_RATED_SCORE: f64 = 0.05;
/// Games on a clock are slow, so such a match ends if one side wins this many from the start.
const SWEEP_GAMES: u64 = 10;
const INTERRUPTED: &str = "interrupted before the climb ended, so there is no rating";

pub(crate) fn rate<G: Notation>(game: &Registration<G>, model: LoadedModel, arguments: &Rate) -> Result<()> {
    if G::SCORING != Scoring::WinLoss {
        return Err(UsageError::of(format!("{} is measured in points, not Elo; use `match` or `tournament`", G::NAME)));
    }
    let settings = PlaySettings::of_model(game, &model, overrides::<G>(arguments)?)?;
    settings.check_overrides(arguments.files.book.settings_read(), &[&settings.search()])?;
    let ladders = find_ladders::<G>(arguments)?;
    if let Some(anchor) = &arguments.anchor {
        // A wrong name is refused before any game.
        PlayerSpec::read(game, anchor)?;
    }
    let player = Player::Model(settings.player(model)?);
    let player = NamedPlayer { name: arguments.model.display().to_string(), player };
    let runner = MatchRunner::new(game, new_match(&settings, arguments), &arguments.files)?;

    let _interruptible = Interruptible::begin();
    log(format!("Playing on {} with {}.", settings.device, effort_of(&player.player).unwrap_or_default()));
    let mut climb = Climb { game, settings: &settings, runner, player, json: arguments.settings.json, games: 0 };
    let (rating, scale) = climb.find_rating(&ladders)?;
    let Climb { runner, player, games, .. } = climb;
    runner.finish();

    let elo = rounded(rating.strength, 0);
    let [low, high] = rating.interval.map(|end| rounded(end, 0));
    if arguments.settings.json {
        let simulations = simulations_of(&player.player);
        let clock = player.player.time_control().map(|clock| clock.to_string());
        print(json!({
            "elo": elo, "low": low, "high": high, "scale": scale, "games": games, "simulations": simulations,
            "clock": clock,
        }))?;
    } else {
        let games = grouped(games as f64);
        print(format!("Elo {elo} (95% interval {low} to {high}) after {games} games, on the scale of {scale}"))?;
    }
    Ok(())
}

/// Against rated programs the model is on the same clock as they are, unless it is given simulations.
fn overrides<G: Game>(arguments: &Rate) -> Result<Overrides> {
    let mut overrides = Overrides::new(&arguments.settings, arguments.simulations)?;
    let has_simulations = arguments.simulations.is_some() || overrides.sets("play.simulations");
    let meets_clocks = Protocol::<G>::of_game().is_some() && !arguments.asks_for_stockfish();
    if has_simulations && arguments.clock.is_some() && !meets_clocks {
        return Err(UsageError::of("--clock would have no effect here: the model has simulations"));
    }
    if !has_simulations && (meets_clocks || arguments.clock.is_some()) {
        overrides.pace = Some(Pace::Clock(arguments.time_control()));
    }
    Ok(overrides)
}

fn find_ladders<G: Game>(arguments: &Rate) -> Result<Vec<Ladder>> {
    let protocol = Protocol::<G>::of_game();
    if arguments.asks_for_stockfish() && protocol.is_none_or(|protocol| protocol.uci.is_none()) {
        return Err(UsageError::of("--stockfish and --movetime are for chess"));
    }
    if let Some(anchor) = &arguments.anchor {
        return Ok(vec![Ladder::anchored_on(anchor, anchor, 0.0)]);
    }
    protocol.map_or(Ok(Vec::new()), |protocol| (protocol.ladders)(arguments))
}

/// The games against each opponent. They start from the game's own openings, unless the user has asked for others.
fn new_match<G: Game>(settings: &PlaySettings<G>, arguments: &Rate) -> Match<G> {
    let mut new_match = settings.balanced_match(arguments.games);
    let openings = Protocol::<G>::of_game().map(|protocol| (protocol.openings)()).unwrap_or_default();
    if !openings.is_empty() && !settings.overrides.sets(OPENINGS) {
        new_match.book = openings;
        new_match.book.shuffle(&mut seeded(&[new_match.seed]));
        new_match.opening_plies = 0;
    }
    new_match
}

/// The model's way up the ladders.
struct Climb<'a, G: Notation> {
    game: &'a Registration<G>,
    settings: &'a PlaySettings<'a, G>,
    runner: MatchRunner<G>,
    player: NamedPlayer<G>,
    json: bool,
    /// The games that the model has played so far.
    games: usize,
}

impl<G: Notation> Climb<'_, G> {
    /// The rating and the name of its scale, which is that of the first ladder on which the model scores.
    fn find_rating(&mut self, ladders: &[Ladder]) -> Result<(Rating, String)> {
        let mut against_bots = Vec::new();
        let mut has_passed = true;
        for bot in BOTS {
            let outcome = self.play(bot, None)?.outcome;
            has_passed = outcome.score >= PASSING_SCORE;
            against_bots.push(outcome);
            if !has_passed {
                break;
            }
        }
        for ladder in ladders.iter().filter(|_| has_passed) {
            if let Some(rating) = self.climb(ladder)? {
                return Ok((rating, ladder.scale.clone()));
            }
        }
        Ok((rating_among_bots(self.game, &self.runner.setup, &against_bots)?, format!("{} = 0", BOTS[0])))
    }

    /// Plays the rungs until the model falls short of [`PASSING_SCORE`], and rates it if it has scored enough.
    fn climb(&mut self, ladder: &Ladder) -> Result<Option<Rating>> {
        let mut results = Vec::new();
        for rung in &ladder.rungs {
            let MatchResult { outcome, won_by_forfeit, .. } = self.play(&rung.player, Some(rung))?;
            let has_passed = outcome.score >= PASSING_SCORE;
            if won_by_forfeit == 0 {
                results.push((rung.rating, outcome));
            } else {
                warn(format!("{} forfeited games, so the rating leaves it out", rung.player));
            }
            if !has_passed {
                break;
            }
        }
        if results.last().is_some_and(|(_, outcome)| outcome.score > 1.0 - MIN_RATED_SCORE) {
            warn("the model outclasses the strongest rated opponent that it met, so its true rating may be far higher");
        }
        let has_scored = results.first().is_some_and(|(_, outcome)| outcome.score >= MIN_RATED_SCORE);
        Ok(if has_scored { rating_against(&results) } else { None })
    }

    /// Plays one opponent, and prints the result.
    fn play(&mut self, opponent: &str, rung: Option<&Rung>) -> Result<MatchResult> {
        let player = PlayerSpec::read(self.game, opponent)?.into_player(self.settings)?;
        let is_on_clock = player.time_control().is_some() || self.player.player.time_control().is_some();
        self.runner.sweep = is_on_clock.then_some(SWEEP_GAMES);
        let result = self.runner.play(&self.player, &NamedPlayer { name: opponent.to_owned(), player })?;
        ensure!(!signalled(), INTERRUPTED);
        self.games += result.outcome.games;
        // The fit takes the matches to be independent, so each has a seed of its own.
        self.runner.setup.seed = self.runner.setup.seed.wrapping_add(1);

        if self.json {
            let mut fields = outcome_json(&result.outcome, Scoring::WinLoss);
            fields["opponent"] = opponent.into();
            fields["rating"] = rung.map(|rung| rung.rating).into();
            fields["forfeits"] = result.forfeits.into();
            print(fields)?;
        } else {
            let name = rung.map_or(opponent.to_owned(), |rung| format!("{} ({})", rung.name, rung.rating));
            let games = counted(result.outcome.games as f64, "game");
            print(format!("Against {name}: {} over {games}", outcome_text(&result.outcome, Scoring::WinLoss)))?;
        }
        Ok(result)
    }
}

/// Each bot that the model met plays the one below it, and all are fitted together.
fn rating_among_bots<G: Notation>(game: &Registration<G>, setup: &Match<G>, outcomes: &[Outcome]) -> Result<Rating> {
    // The players are numbered from the weakest bot, and the model comes last.
    let model = outcomes.len();
    let mut pairings = Vec::new();
    for (bot, outcome) in outcomes.iter().enumerate() {
        pairings.push(Pairing::new(model, bot, outcome.clone()));
        if let Some(below) = bot.checked_sub(1) {
            let stronger = Player::Bot(game.find_bot(BOTS[bot])?);
            let weaker = Player::Bot(game.find_bot(BOTS[below])?);
            let end = setup.play_until(&stronger, &weaker, signalled, |_| {})?;
            pairings.push(Pairing::new(bot, below, end.whole().context(INTERRUPTED)?));
        }
    }
    let ratings = fit_ratings(model + 1, &pairings, G::SCORING).context("too few games for a rating; raise --games")?;
    Ok(ratings[model])
}
