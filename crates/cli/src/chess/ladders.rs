//! Other chess engines: the rated ones that `rate` plays, and the openings of those games.

use anyhow::{Context, Result};
use arena::{ExternalEngine, TimeControl};
use game_rules::{Chess, Game, Notation, Transcript};

use crate::arguments::Rate;
use crate::engines::{self, find_program};
use crate::error::UsageError;
use crate::ladder::{Ladder, Rung};
use crate::output::warn;

/// An engine that the Computer Chess Rating Lists (CCRL) have rated on one thread.
struct RatedEngine {
    /// The name of its program, and of its package in Debian and Ubuntu.
    package: &'static str,
    protocol: &'static str,
    /// What keeps it to one thread, with no book of its own and no thinking on its opponent's time.
    options: &'static str,
    /// How the rated version begins its name.
    name: &'static str,
    rating: f64,
}

/// Glaurung's rating is from the list at 40 moves in 15 minutes, and the others are from the blitz list.
const RATED_ENGINES: [RatedEngine; 4] = [
    RatedEngine {
        package: "hoichess",
        protocol: "xboard",
        options: "command=book close",
        name: "HoiChess 0.22.0",
        rating: 1798.0,
    },
    RatedEngine {
        package: "phalanx",
        protocol: "xboard",
        options: "arg=-b-,arg=-l-",
        name: "Phalanx XXV",
        rating: 2644.0,
    },
    RatedEngine {
        package: "glaurung",
        protocol: "uci",
        options: "Threads=1,Ponder=false,OwnBook=false",
        name: "Glaurung 2.2",
        rating: 2793.0,
    },
    RatedEngine {
        package: "ethereal-chess",
        protocol: "uci",
        options: "Threads=1",
        name: "Ethereal 12.00",
        rating: 3391.0,
    },
];

/// The values of `UCI_Elo` on Stockfish's ladder. Every release since Stockfish 11 takes these.
const STOCKFISH_ELOS: [u32; 6] = [1350, 1600, 1900, 2200, 2500, 2800];
/// Stockfish's milliseconds for a move.
const DEFAULT_MOVETIME: u32 = 100;

/// Starts the engine of `uci:PATH[,NAME=VALUE]...` or `xboard:PATH[,NAME=VALUE]...`, if the text is of that kind.
pub(crate) fn start_engine(text: &str) -> Result<Option<ExternalEngine<Chess>>> {
    engines::start(text, &[("uci:", ExternalEngine::uci), ("xboard:", ExternalEngine::xboard)])
}

/// The rated engines, and then Stockfish for a model that is too weak for those. A flag for Stockfish asks for it alone.
pub(crate) fn ladders(arguments: &Rate) -> Result<Vec<Ladder>> {
    let mut ladders = Vec::new();
    if !arguments.asks_for_stockfish() {
        ladders.push(rated_engines(arguments.time_control())?);
    }
    ladders.extend(limited_stockfish(arguments)?);
    Ok(ladders)
}

fn rated_engines(clock: TimeControl) -> Result<Ladder> {
    let mut rungs = Vec::new();
    let mut missing = Vec::new();
    for RatedEngine { package, protocol, options, name, rating } in RATED_ENGINES {
        if find_program(package).is_none() {
            missing.push(package);
            continue;
        }
        let player = format!("{protocol}:{package},{options},clock={clock}");
        match engine_name(&player) {
            Ok(found) if found.starts_with(name) => rungs.push(Rung { player, name: name.to_owned(), rating }),
            Ok(found) => warn(format!("{package} is {found}, and only {name} is rated, so the ladder leaves it out")),
            Err(error) => warn(format!("the ladder leaves {package} out: {error}")),
        }
    }
    if !missing.is_empty() {
        let count = format!("{} of its {} rated engines", rungs.len(), RATED_ENGINES.len());
        warn(format!("the ladder has {count}. On Debian or Ubuntu, `apt install {}` adds more.", missing.join(" ")));
    }
    Ok(Ladder { scale: format!("CCRL, as an estimate at {clock} s"), rungs })
}

/// Stockfish at rising strengths, if it is installed.
fn limited_stockfish(arguments: &Rate) -> Result<Option<Ladder>> {
    let Some(path) = arguments.stockfish.clone().or_else(|| find_program("stockfish")) else {
        if arguments.movetime.is_some() {
            return Err(UsageError::of(
                "--movetime is for Stockfish, which was not found; install it, or give --stockfish",
            ));
        }
        return Ok(None);
    };
    let movetime = arguments.movetime.unwrap_or(DEFAULT_MOVETIME);
    let player = |elo: u32| format!("uci:{},UCI_Elo={elo},movetime={movetime}", path.display());

    // Starting it once gives its name, and shows that it takes `UCI_Elo`.
    let name = engine_name(&player(STOCKFISH_ELOS[0]))?;
    let rung = |elo: u32| Rung { player: player(elo), name: format!("{name} with UCI_Elo"), rating: elo.into() };
    let scale = format!("{name}'s UCI_Elo at {movetime} ms a move");
    Ok(Some(Ladder { scale, rungs: STOCKFISH_ELOS.map(rung).into() }))
}

fn engine_name(player: &str) -> Result<String> {
    let engine = start_engine(player)?.context("it is not an engine")?;
    Ok(engine.name().to_owned())
}

/// Fifty standard openings, of five moves each.
pub(crate) fn openings() -> Vec<Transcript<Chess>> {
    let read = |line: &str| {
        let mut state = Chess::default();
        let mut opening = Transcript::new(state.clone());
        for text in line.split(' ') {
            let chosen = state.parse_move(text).expect("the built-in openings are legal");
            opening.moves.push(chosen);
            state.play(chosen);
        }
        opening
    };
    include_str!("openings.txt").lines().map(read).collect()
}

#[cfg(test)]
mod tests {
    use std::collections::HashSet;

    use super::*;

    #[test]
    fn openings_are_legal_and_lead_to_fifty_positions() {
        assert!(openings().iter().all(|opening| opening.moves.len() == 10));
        let positions: HashSet<_> = openings().iter().map(|opening| opening.end().position_key()).collect();
        assert_eq!(positions.len(), 50);
    }
}
