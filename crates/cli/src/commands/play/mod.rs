//! `tabula play`: a person in one seat, and a model in the others.

mod saver;
mod series;
mod session;

use anyhow::{Context, Result};
use game_rules::{Game, Leg, Notation, Seat, Status, seeded};
use games::Registration;

use self::saver::Saver;
use self::series::Series;
use self::session::Session;
use crate::arguments::{Play, read_position};
use crate::error::UsageError;
use crate::model::load_model;
use crate::output::{log, warn};
use crate::play_settings::{Overrides, PlaySettings, RULES};

pub(crate) fn play<G: Notation>(game: &Registration<G>, arguments: &Play) -> Result<()> {
    arguments.settings.refuse_json("play")?;
    let model = load_model(game, arguments.model.as_deref())?;
    let mut overrides = Overrides::new(&arguments.settings, arguments.simulations)?;
    overrides.add_rules(arguments.rules.layers(game)?);
    let settings = PlaySettings::of_model(game, &model, overrides)?;
    let reads: &[&str] = if arguments.position.is_some() { &[] } else { &[RULES] };
    settings.check_overrides(reads, &[&settings.search()])?;
    settings.refuse_threads()?;

    let seed = settings.seed_or_clock();
    let legs = match &arguments.position {
        Some(text) => vec![Leg { start: read_position(text)?, first: Seat::new(0) }],
        None => G::series(&settings.config.rules, &mut seeded(&[seed])),
    };
    let start = &legs.first().context("the game has no rounds")?.start;
    let place = place_of_person(start, arguments.seat)?;
    let saver = arguments.save.as_deref().map(|path| Saver::new::<G>(path, &settings.config.rules)).transpose()?;
    if let Some(warning) = model.rules.warning(start) {
        warn(warning);
    }
    let player = settings.player_for_positions(model)?;
    player.check(start).map_err(UsageError::of)?;

    log(format!("Playing on {}. --seed {seed} repeats this game's luck.", settings.device));
    let series = Series::new(legs, place, seeded(&[seed, 1]));
    Session::new(game.game_view(), player, seed, series, saver).run()
}

/// The seat of `--seat`, which counts from 1, or else the one to move.
fn place_of_person<G: Game>(start: &G, seat_flag: Option<u8>) -> Result<Seat> {
    let mover = if let Status::Turn(mover) = start.status() { mover.index() } else { 0 };
    let place = seat_flag.map_or(mover, |seat| seat as usize - 1);
    if place >= start.seats() {
        return Err(UsageError::of(format!("--seat is from 1 to {}", start.seats())));
    }
    Ok(Seat::new(place))
}
