//! `tabula uci`: a model as an engine for any chess GUI.
//!
//! One thread reads commands. The other searches a batch at a time, and looks at them in between.

mod command;
mod inbox;
mod limits;
mod options;
mod report;
mod turn;

use std::time::{Duration, Instant};

use anyhow::{Context, Result};
use arena::{Searcher, Thinker};
use game_rules::{Chess, Transcript};

use self::command::Command;
use self::inbox::Inbox;
use self::options::Options;
use self::report::say;
use crate::arguments::Uci;
use crate::models::Loaded;
use crate::output::print;
use crate::{Layer, Registration};

/// The first batch of each size is slow, so the engine searches for this long before it is ready.
const WARM_UP: Duration = Duration::from_millis(100);

struct Session {
    inbox: Inbox,
    options: Options,
    /// Whether the options name another model, device or batch than the one that is loaded.
    stale: bool,
    /// The game so far, unless the last `position` was refused.
    game: Option<Transcript<Chess>>,
    /// The simulations of a `go` with no limit.
    simulations: u32,
    /// What was loaded and where. Clients expect `info` during a search, so it waits for one.
    news: Option<String>,
}

pub(crate) fn uci(game: &Registration<Chess>, arguments: &Uci) -> Result<()> {
    let changes: Vec<Layer> = arguments.set.iter().map(|text| Layer::from_assignment(text)).collect::<Result<_>>()?;
    let options = Options::new(arguments);
    let simulations = options.configure(game, &changes)?.0.play.simulations;
    options.model.as_deref().map(|path| Loaded::find(path)?.encoder(game)).transpose()?;
    let start = Some(Transcript::new(Chess::default()));
    let mut session = Session { inbox: Inbox::open(), options, stale: true, game: start, simulations, news: None };
    let mut searcher: Option<Searcher<Chess>> = None;
    while session.serve(searcher.as_ref().map(warm_thinker).transpose()?)? {
        let load = || {
            let (config, device) = session.options.configure(game, &changes)?;
            let path = session.options.model.as_deref().context("there is no model; set the option Model")?;
            let loaded = Loaded::find(path)?.searcher(game, &config, device, None)?;
            anyhow::Ok((Some(loaded), Some(format!("{} on {device}", path.display()))))
        };
        match load() {
            Ok(loaded) => (searcher, session.news) = loaded,
            Err(error) if searcher.is_some() => say(format!("error: {error:#}; the last model plays on"))?,
            Err(error) => say(format!("error: {error:#}"))?,
        }
    }
    Ok(())
}

fn warm_thinker(searcher: &Searcher<Chess>) -> Result<Thinker<'_, Chess>> {
    let mut thinker = Thinker::new(searcher)?;
    thinker.start(&Transcript::new(Chess::default()), &[])?;
    let began = Instant::now();
    while began.elapsed() < WARM_UP {
        thinker.step(u32::MAX)?;
    }
    thinker.forget();
    Ok(thinker)
}

impl Session {
    /// Answers commands until one needs a model loaded, which gives true, or until the end.
    fn serve(&mut self, mut thinker: Option<Thinker<Chess>>) -> Result<bool> {
        loop {
            match self.inbox.next() {
                command @ (Command::IsReady | Command::Go(_)) if self.stale => {
                    self.inbox.put_back(vec![command]);
                    self.stale = false;
                    return Ok(true);
                }
                Command::Uci => {
                    print(concat!("id name Tabula ", env!("CARGO_PKG_VERSION"), "\nid author the Tabula project"))?;
                    print(self.options.declarations())?;
                    print("uciok")?;
                }
                Command::IsReady => print("readyok")?,
                Command::NewGame => thinker.iter_mut().for_each(Thinker::forget),
                Command::SetOption { name, value } => match self.options.set(&name, &value) {
                    Ok(reload) => self.stale |= reload,
                    Err(error) => say(format!("error: {error}"))?,
                },
                Command::Position(Ok(game)) => self.game = Some(*game),
                Command::Position(Err(cause)) => {
                    self.game = None;
                    say(format!("error: {cause}"))?;
                }
                Command::Go(go) => self.take_turn(thinker.as_mut(), &go)?,
                Command::Unknown(text) => say(format!("error: {text}"))?,
                Command::Stop | Command::PonderHit => {}
                Command::Quit | Command::EndOfInput => return Ok(false),
            }
        }
    }
}
