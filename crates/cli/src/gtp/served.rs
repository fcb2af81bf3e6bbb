//! What a game must add to be served.

use std::sync::Arc;

use arena::GtpGame;
use encoding::Encoder;
use game_rules::{Game, Seat};
use network::ModelFile;

use super::command::Answer;
use super::table::Table;

/// The model that plays, for what a game asks of it without a search.
pub(crate) struct Model<G: Game> {
    pub file: ModelFile,
    pub encoder: Arc<dyn Encoder<G>>,
}

pub(crate) trait Served: GtpGame {
    /// The engine resigns once its search's value is below this.
    const RESIGNS_BELOW: f64;
    /// The commands that [`answer_own`](Self::answer_own) answers.
    const OWN_COMMANDS: &'static [&'static str] = &[];

    /// The start of a game on a board of this size, with the same komi, if the game has such a board.
    fn cleared(&self, size: usize) -> Option<Self>;

    /// The same position with this komi, if the game allows it.
    fn given_komi(&self, komi: f32) -> Option<Self>;

    /// The same position with a seat to move whose turn it is not, if the game allows that.
    fn handed_to(&self, seat: Seat) -> Option<Self>;

    /// Black's lead if the game ends here.
    fn final_lead(&self, model: &Model<Self>) -> f32;

    /// Whether the game has gone on for long enough to be given up.
    fn may_resign(&self) -> bool {
        true
    }

    /// Whether the mover should pass without a search.
    fn has_nothing_to_play(&self, _model: &Model<Self>) -> bool {
        false
    }

    fn answer_own(_name: &str, _arguments: &[&str], _table: &mut Table<Self>, _model: &Model<Self>) -> Answer {
        Err("unknown command".to_owned())
    }
}
