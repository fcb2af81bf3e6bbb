//! How a game talks to other programs: by UCI and xboard in chess, and by GTP in Go and Othello.

use std::any::Any;

use anyhow::Result;
use arena::ExternalEngine;
use game_rules::{Chess, Game, Go, Othello, Transcript};
use games::Registration;
use pipeline::LoadedModel;

use crate::arguments::{Gtp, Rate, Review, Uci};
use crate::ladder::Ladder;
use crate::review::review;
use crate::{chess, engines, go, gtp, othello};

/// A command for one game, with its arguments.
pub(crate) type Command<G, Arguments> = fn(&Registration<G>, &Arguments) -> Result<()>;

/// The same for a command whose model has been read.
pub(crate) type ModelCommand<G, Arguments> = fn(&Registration<G>, LoadedModel, &Arguments) -> Result<()>;

/// What a protocol adds to the commands of its game.
pub(crate) struct Protocol<G: Game> {
    /// Starts the program that a PLAYER names, if it names one.
    pub start_program: fn(&str) -> Result<Option<ExternalEngine<G>>>,
    /// Finds the rated programs for `rate`. The first ladder on which a model scores gives its rating.
    pub ladders: fn(&Rate) -> Result<Vec<Ladder>>,
    /// The openings for `rate`, if it is given no book. With none, games begin with random moves.
    pub openings: fn() -> Vec<Transcript<G>>,
    /// These two play a model as such a program, on standard input and output.
    pub uci: Option<Command<G, Uci>>,
    pub gtp: Option<ModelCommand<G, Gtp>>,
    /// Annotates games as such programs do.
    pub review: ModelCommand<G, Review>,
}

const CHESS: Protocol<Chess> = Protocol {
    start_program: chess::start_engine,
    ladders: chess::ladders,
    openings: chess::openings,
    uci: Some(chess::uci),
    gtp: None,
    review,
};

const GO: Protocol<Go> = Protocol {
    start_program: engines::start_gtp,
    ladders: go::ladders,
    openings: Vec::new,
    uci: None,
    gtp: Some(gtp::serve),
    review,
};

const OTHELLO: Protocol<Othello> = Protocol {
    start_program: engines::start_gtp,
    ladders: othello::ladders,
    openings: Vec::new,
    uci: None,
    gtp: Some(gtp::serve),
    review,
};

impl<G: Game> Protocol<G> {
    /// The game's protocol, if it has one. It goes with the type of the game, and so with any registration of that.
    pub fn of_game() -> Option<&'static Self> {
        let protocols: [&'static dyn Any; 3] = [&CHESS, &GO, &OTHELLO];
        protocols.into_iter().find_map(|protocol| protocol.downcast_ref())
    }
}
