//! Other engines as players.

use std::path::{Path, PathBuf};

use anyhow::Result;
use arena::{EngineConfig, EngineError, ExternalEngine, GtpGame};
use game_rules::Game;

use crate::error::UsageError;

/// Debian puts its engines in this folder, which is not on every PATH.
const DEBIAN_GAMES: &str = "/usr/games";

/// How a PLAYER names a protocol, and how an engine that speaks it is started.
pub(crate) type Starter<G> = (&'static str, fn(EngineConfig) -> Result<ExternalEngine<G>, EngineError>);

/// Starts the engine of `gtp:PATH[,NAME=VALUE]...`, if the text is of that kind.
pub(crate) fn start_gtp<G: GtpGame>(text: &str) -> Result<Option<ExternalEngine<G>>> {
    start(text, &[("gtp:", ExternalEngine::gtp)])
}

/// Starts the engine of `PROTOCOL:PATH[,NAME=VALUE]...`, if the text names one of these protocols.
pub(crate) fn start<G: Game>(text: &str, starters: &[Starter<G>]) -> Result<Option<ExternalEngine<G>>> {
    let mut kinds = starters.iter().filter_map(|&(prefix, start)| Some((text.strip_prefix(prefix)?, start)));
    let Some((mut path, start)) = kinds.next() else { return Ok(None) };
    let mut config = EngineConfig::default();
    // A path may hold commas, so options are taken from the end until a file is left.
    while let Some((rest, option)) = path.rsplit_once(',')
        && !Path::new(path).exists()
    {
        prepend_option(&mut config, option)?;
        path = rest;
    }
    // It may hold blanks too, so the program's arguments are taken off in the same way.
    while let Some((rest, argument)) = path.rsplit_once(' ')
        && !Path::new(path).exists()
        && has_program_before_blank(path)
    {
        config.arguments.splice(..0, (!argument.is_empty()).then(|| argument.to_owned()));
        path = rest;
    }
    config.path = find_program(path).unwrap_or(path.into());
    start(config).map(Some).map_err(UsageError::of)
}

fn has_program_before_blank(text: &str) -> bool {
    let mut beginnings = text.match_indices(' ').map(|(end, _)| &text[..end]);
    beginnings.any(|name| Path::new(name).is_file() || find_program(name).is_some())
}

/// Adds an option that was written before those that `config` has, so a limit that is already set stays.
fn prepend_option(config: &mut EngineConfig, option: &str) -> Result<()> {
    let Some((name, value)) = option.split_once('=') else {
        return Err(UsageError::of(format!("`{option}` is not NAME=VALUE, such as movetime=100 or UCI_Elo=1500")));
    };
    let (name, value) = (name.trim(), value.trim());
    let limit = || match value.parse::<u32>() {
        Ok(number) if number > 0 => Ok(Some(number)),
        _ => Err(UsageError::of(format!("{name}={value}: expected a whole number above 0"))),
    };
    let clock = || value.parse().map(Some).map_err(|cause| UsageError::of(format!("{name}={value}: {cause}")));
    match name.to_ascii_lowercase().as_str() {
        "clock" => config.clock = config.clock.or(clock()?),
        "movetime" => config.movetime = config.movetime.or(limit()?),
        "nodes" => config.nodes = config.nodes.or(limit()?),
        "depth" => config.depth = config.depth.or(limit()?),
        "timeout" => config.timeout = config.timeout.or(limit()?),
        "arg" => config.arguments.insert(0, value.to_owned()),
        "command" => config.commands.insert(0, value.to_owned()),
        _ => config.options.insert(0, (name.to_owned(), value.to_owned())),
    }
    Ok(())
}

/// Where a program is installed, if `name` is its bare name.
pub(crate) fn find_program(name: &str) -> Option<PathBuf> {
    if name.contains(std::path::is_separator) {
        return None;
    }
    let search_path = std::env::var_os("PATH").unwrap_or_default();
    let folders =
        std::env::split_paths(&search_path).filter(|folder| folder.is_absolute()).chain([DEBIAN_GAMES.into()]);
    let file_name = format!("{name}{}", std::env::consts::EXE_SUFFIX);
    folders.map(|folder| folder.join(&file_name)).find(|path| path.is_file())
}
