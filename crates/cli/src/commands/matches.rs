use anyhow::Result;
use arena::{Outcome, Player, Sprt};
use game_rules::{Notation, Scoring};

use super::referee::Referee;
use crate::arguments::Match;
use crate::outcome::{interval_text, outcome_json, outcome_text};
use crate::output::{grouped, log, print, rounded};
use crate::players::read_player;
use crate::{Registration, UsageError};

const GAMES: u64 = 100;
/// The most games of a match that SPRT is to end.
const SPRT_GAMES: u64 = 100_000;

pub(crate) fn play_match<G: Notation>(game: &Registration<G>, arguments: &Match) -> Result<()> {
    let (config, device) = super::configure(game, arguments.table.layers(), &arguments.settings)?;
    let sprt = arguments.sprt.map(|[low, high]| {
        let mut sprt = Sprt::new(low, high);
        sprt.error_rate = arguments.error_rate;
        sprt.check().map(|()| sprt).map_err(|error| UsageError::of(format!("--sprt: {error}")))
    });
    let mut contest = config.contest::<G>(device);
    contest.sprt = sprt.transpose()?;
    contest.games = arguments.games.unwrap_or(if contest.sprt.is_some() { SPRT_GAMES } else { GAMES });
    let read = |text: &String| read_player(game, &config, device, text);
    let (player, opponent) = (read(&arguments.player)?, read(&arguments.opponent)?);
    let baseline = arguments.baseline.as_ref().map(read).transpose()?;
    if [&player, &opponent].into_iter().chain(&baseline).any(|side| matches!(side, Player::Model(_))) {
        log(format!("Playing on {device}."));
    }

    let referee = Referee::new(game, contest, &arguments.files)?;
    let play = |side| referee.play(side, (&arguments.opponent, &opponent));
    let (outcome, forfeits) = play((&arguments.player, &player))?;
    let baseline = arguments.baseline.as_deref().zip(baseline.as_ref()).map(play).transpose()?.map(|played| played.0);
    if arguments.settings.json {
        let mut fields = outcome_json(&outcome, G::SCORING);
        fields["forfeits"] = forfeits.into();
        if let Some(baseline) = &baseline {
            let (gain, interval) = outcome.gain_over(baseline);
            let [low, high] = [0, 1].map(|end| interval.map(|interval| rounded(interval[end], 4)));
            fields["baseline"] = outcome_json(baseline, G::SCORING);
            (fields["gain"], fields["gain_low"], fields["gain_high"]) =
                (rounded(gain, 4).into(), low.into(), high.into());
        }
        return Ok(print(fields)?);
    }
    let summary = |name: &str, outcome: &Outcome| {
        let (games, distinct) = (grouped(outcome.games as f64), grouped(outcome.distinct_games as f64));
        let text = outcome_text(outcome, G::SCORING);
        print(format!("{name} against {}: {text} over {games} games, {distinct} distinct", arguments.opponent))
    };
    summary(&arguments.player, &outcome)?;
    if forfeits > 0 {
        print(format!("{forfeits} of them ended in a forfeit"))?;
    }
    if let Some((name, baseline)) = arguments.baseline.as_ref().zip(baseline) {
        summary(name, &baseline)?;
        let (gain, interval) = outcome.gain_over(&baseline);
        let shown = |gain: f64| match G::SCORING {
            Scoring::WinLoss => format!("{:+.1}%", 100.0 * gain),
            Scoring::Points { .. } => format!("{gain:+.1}"),
        };
        print(format!("The gain is {} ({})", shown(gain), interval_text(interval, shown)))?;
    }
    Ok(())
}
