//! The `info` lines, in which the engine reports on its search.

use std::cmp::Reverse;
use std::io;
use std::time::Duration;

use arena::SearchSession;
use game_rules::chess::cozy_chess::Move;
use game_rules::{Chess, Game, Notation};
use mcts::RootMove;

use super::options::Options;
use crate::output::print;
use crate::score::Score;

/// A message for the GUI's log.
pub(super) fn info_string(message: String) -> io::Result<()> {
    print(format!("info string {}", message.replace(char::is_control, " ")))
}

/// The moves of a line from `state`, in UCI. In Chess960, castling is always the king's move onto its rook.
pub(super) fn line_text(state: &Chess, line: &[Move], options: &Options) -> Vec<String> {
    let mut state = state.clone();
    let mut texts = Vec::new();
    for &chosen in line {
        texts.push(if options.chess960 { chosen.to_string() } else { state.move_text(chosen) });
        state.play(chosen);
    }
    texts
}

/// A report on a search.
pub(super) struct Report<'a> {
    pub root: &'a Chess,
    pub options: &'a Options,
    pub depth: u32,
    pub elapsed: Duration,
}

impl Report<'_> {
    /// Prints an `info` line for each of the best moves, beginning with `first` or else the search's own choice.
    pub fn print(&self, search: &mut SearchSession<Chess>, first: Option<Move>) -> io::Result<()> {
        let Self { root, options, depth, elapsed } = *self;
        let decision = search.decide(0.0);
        let first = first.unwrap_or(decision.chosen);
        let mut moves = decision.moves;
        moves.retain(|root_move| root_move.chosen == first || root_move.visits > 0);
        moves.sort_by_key(|root_move| {
            let mate_sign = Score::of_move(root, root_move).mate.map_or(0, i32::signum);
            Reverse((root_move.chosen == first, mate_sign, root_move.visits))
        });

        let graph = search.graph();
        let nodes = search.simulations();
        let nodes_per_second = (nodes as f64 / elapsed.as_secs_f64().max(1e-3)) as u64;
        let permille_full = (1000.0 * graph.fullness()).min(1000.0) as u32;
        let time = elapsed.as_millis();
        let counts = format!("nodes {nodes} nps {nodes_per_second} hashfull {permille_full} time {time}");
        for (rank, root_move) in (1..=options.multi_pv).zip(&moves) {
            let line = line_text(root, &graph.principal_variation(root_move.chosen), options);
            let score = self.score_text(root_move, graph.draw_chance(root_move.chosen));
            let pv = line.join(" ");
            print(format!("info depth {depth} seldepth {} multipv {rank} {score} {counts} pv {pv}", line.len()))?;
        }
        Ok(())
    }

    fn score_text(&self, root_move: &RootMove<Move>, draw_chance: Option<f32>) -> String {
        let score = Score::of_move(self.root, root_move);
        let text = match score.mate {
            Some(moves) => format!("score mate {moves}"),
            None => format!("score cp {}", score.centipawns()),
        };
        let Some(draw) = draw_chance.filter(|_| self.options.show_wdl) else { return text };

        // The network predicts the value and the draw apart, so together they may claim more than is possible.
        let draw = f64::from(draw).clamp(0.0, 1.0 - score.value.abs());
        let win_permille = (500.0 * (1.0 - draw + score.value)) as u32;
        let loss_permille = (500.0 * (1.0 - draw - score.value)) as u32;
        format!("{text} wdl {win_permille} {} {loss_permille}", 1000 - win_permille - loss_permille)
    }
}

/// Whether the search's best move is proven to mate within this many moves.
pub(super) fn mates_within(search: &mut SearchSession<Chess>, root: &Chess, max_moves: u32) -> bool {
    let decision = search.decide(0.0);
    let best = decision.moves.iter().find(|root_move| root_move.chosen == decision.chosen);
    let moves_to_mate = best.and_then(|best| Score::of_move(root, best).mate);
    moves_to_mate.is_some_and(|moves| moves > 0 && moves.unsigned_abs() <= max_moves)
}
