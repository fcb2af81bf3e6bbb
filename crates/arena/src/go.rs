//! A heuristic for Go, and how its positions are told to other engines.

use game_rules::go::Move;
use game_rules::{Go, Notation, Seat};

use crate::GtpGame;

/// A stone is worth less than the empty point that it takes, so that a bot does not fill its own territory.
const STONE_WORTH: f32 = 0.9;

/// A [`Heuristic`](crate::Heuristic): a side's lead in stones, and in the empty points that only its stones touch.
pub fn stones_and_reach(state: &Go, seat: Seat) -> f32 {
    let board = state.board();
    let [own, other] = [seat, seat.after(1, 2)].map(|seat| board.stones(seat));
    let [own_reach, other_reach] = [own, other].map(|stones| board.empty().next_to(stones).len() as f32);
    STONE_WORTH * (own.len() as f32 - other.len() as f32) + own_reach - other_reach
}

impl GtpGame for Go {
    const PASS: Move = Move::Pass;
    const IMPLIES_PASSES: bool = false;

    fn board_size(&self) -> usize {
        self.board().size()
    }

    fn set_up_commands(&self) -> Result<Vec<String>, String> {
        let mut commands = vec![format!("komi {}", self.komi())];
        for seat in Seat::all(2) {
            let play = |point| format!("play {} {}", Self::colour(seat), self.move_text(Move::Play(point)));
            commands.extend(self.board().stones(seat).iter().map(play));
        }
        Ok(commands)
    }
}
