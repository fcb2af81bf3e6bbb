//! A position as the page draws it.

use game_rules::{Seat, Status, Transcript};
use serde::Serialize;

use super::board_game::BoardGame;

#[derive(Serialize)]
struct MoveView {
    /// The move as a record has it.
    text: String,
    /// The move as people say it.
    name: String,
    cell: Option<usize>,
}

#[derive(Serialize)]
struct PlayedMove {
    #[serde(flatten)]
    view: MoveView,
    number: Option<String>,
}

#[derive(Serialize)]
pub(super) struct BoardView {
    picture: String,
    /// The seat to move, unless the game is over.
    mover: Option<usize>,
    /// The first seat's result, once the game is over.
    result: Option<f32>,
    remark: String,
    legal: Vec<MoveView>,
    /// All the moves of the game, including those after this position.
    played: Vec<PlayedMove>,
}

impl BoardView {
    /// The position after `ply` moves.
    pub fn new<G: BoardGame>(game: &Transcript<G>, ply: usize) -> Self {
        let registration = G::registration();
        let view_of = |state: &G, chosen| MoveView {
            text: state.move_text(chosen),
            name: registration.game_view().name(state, chosen),
            cell: state.cell_of(chosen),
        };

        let mut state = game.start.clone();
        let mut shown = state.clone();
        let mut played = Vec::new();
        for (index, &chosen) in game.moves.iter().enumerate() {
            played.push(PlayedMove { view: view_of(&state, chosen), number: state.move_number(index) });
            state.play(chosen);
            if index < ply {
                shown = state.clone();
            }
        }

        let mover = if let Status::Turn(seat) = shown.status() { Some(seat.index()) } else { None };
        Self {
            picture: shown.picture(),
            mover,
            result: mover.is_none().then(|| shown.result()[Seat::new(0)]),
            remark: shown.remark(),
            legal: shown.moves().into_iter().map(|chosen| view_of(&shown, chosen)).collect(),
            played,
        }
    }
}
