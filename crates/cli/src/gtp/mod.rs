//! `tabula gtp`: a model as an engine for any GUI that speaks the Go Text Protocol, in its version 2.

mod clocks;
mod command;
mod engine;
mod served;
mod table;

use anyhow::Result;
use games::Registration;
use pipeline::LoadedModel;

use self::command::Command;
pub(crate) use self::command::{Answer, SYNTAX_ERROR, argument};
use self::engine::Engine;
pub(crate) use self::served::{Model, Served};
pub(crate) use self::table::Table;
use crate::arguments::Gtp;
use crate::lines::{lines, too_long};
use crate::output::print;

/// Answers the commands on standard input, until one is `quit` or the input ends.
pub(crate) fn serve<G: Served>(game: &Registration<G>, model: LoadedModel, arguments: &Gtp) -> Result<()> {
    arguments.settings.refuse_json("gtp")?;
    let mut engine = Engine::load(game, model, arguments)?;
    for line in lines(std::io::stdin()) {
        let Some(line) = line? else {
            print(format!("? {}\n", too_long()))?;
            continue;
        };
        let Some(command) = Command::parse(&line) else { continue };
        print(command.response(engine.answer(&command.name, &command.arguments)))?;
        if command.name == "quit" {
            break;
        }
    }
    Ok(())
}
