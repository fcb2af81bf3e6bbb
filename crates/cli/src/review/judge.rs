//! Searches every position of a game, and says what each move gave away.

use anyhow::Result;
use arena::SearchSession;
use game_rules::{Game, Notation, Seat, Status, Transcript};

use crate::effort::Effort;
use crate::score::Score;

/// How bad a move is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Mark {
    Inaccuracy,
    Mistake,
    Blunder,
}

/// Each mark with the least expected score that a move must lose to earn it, from the worst down.
const MARKS: [(Mark, f64); 3] = [(Mark::Blunder, 0.2), (Mark::Mistake, 0.1), (Mark::Inaccuracy, 0.05)];

/// What the search makes of one move of a game.
pub(crate) struct Judgement<G: Game> {
    /// The position that it was played in.
    pub before: G,
    /// The search's own line from there.
    pub best_line: Vec<G::Move>,
    /// The mover's score after the search's move.
    pub best: Score,
    /// The mover's score after the move that was played.
    pub played: Score,
    /// The expected score that the move gave away, from 0 to 1.
    pub loss: f64,
}

impl<G: Notation> Judgement<G> {
    /// The mover's chances after the move, and after a better one if it is a mistake, in words.
    pub fn in_words(&self) -> String {
        let chances = format!("{:.0}% for the mover", self.played.percent());
        let (Some(mark), Some(&better)) = (self.mark(), self.best_line.first()) else { return chances };
        let better = self.before.move_text(better);
        format!("{chances}. {mark:?}: {better} gives {:.0}%", self.best.percent())
    }
}

impl<G: Game> Judgement<G> {
    pub fn mover(&self) -> Seat {
        mover_in(&self.before)
    }

    pub fn mark(&self) -> Option<Mark> {
        MARKS.into_iter().find(|&(_, least_loss)| self.loss >= least_loss).map(|(mark, _)| mark)
    }
}

pub(super) struct Judge<G: Game> {
    pub session: SearchSession<G>,
    pub effort: Effort,
}

/// The two sides of its games take turns.
impl<G: Game> Judge<G> {
    /// A judgement of each move, or `None` if it is told to stop first.
    pub fn judge(&mut self, game: &Transcript<G>, should_stop: fn() -> bool) -> Result<Option<Vec<Judgement<G>>>> {
        self.session.forget()?;
        let mut state = game.start.clone();
        let mut positions = Vec::new();
        for &chosen in &game.moves {
            positions.push(playing_on(&state));
            state.play(chosen);
        }
        // A draw that could have been claimed is one only if the game ended so.
        let is_drawn = game.result == Some(Default::default());
        let end = if is_drawn { state } else { playing_on(&state) };

        // The search goes back from the end, so that what it has seen of the later positions helps with the earlier.
        let mut next_movers_score = match positions.last() {
            Some(last) if end.status() == Status::Over => final_score(&end, mover_in(last).after(1, 2)),
            Some(_) => self.search(&end, should_stop)?.0,
            None => Score::default(),
        };
        let mut judgements = Vec::new();
        for (before, &chosen) in positions.into_iter().zip(&game.moves).rev() {
            // The rules may have ended a game that its players went on with.
            let is_over = before.status() == Status::Over;
            let (best, best_line) = if is_over { Default::default() } else { self.search(&before, should_stop)? };
            let played = next_movers_score.flipped();
            let is_best = best_line.first().is_none_or(|&first| first == chosen);
            let loss = if is_best { 0.0 } else { (best.value - played.value).max(0.0) / 2.0 };
            judgements.push(Judgement { before, best_line, best, played, loss });
            next_movers_score = best;
        }
        judgements.reverse();
        Ok((!should_stop()).then_some(judgements))
    }

    /// The mover's score, and the best line.
    fn search(&mut self, state: &G, should_stop: fn() -> bool) -> Result<(Score, Vec<G::Move>)> {
        let decision = self.effort.search(&mut self.session, &Transcript::new(state.clone()), should_stop)?;
        let best = decision.moves.iter().find(|root_move| root_move.chosen == decision.chosen);
        let score = best.map(|best| Score::of_move(state, best)).unwrap_or_default();
        Ok((score, self.session.graph().principal_variation(decision.chosen)))
    }
}

fn mover_in<G: Game>(state: &G) -> Seat {
    if let Status::Turn(mover) = state.status() { mover } else { Seat::default() }
}

fn final_score<G: Game>(end: &G, seat: Seat) -> Score {
    let value = end.reward()[seat].into();
    Score { value, mate: (value != 0.0).then_some(0) }
}

/// The position without any draw that the players did not claim.
fn playing_on<G: Game>(state: &G) -> G {
    let unclaimed = if state.status() == Status::Over { state.played_on() } else { None };
    unclaimed.unwrap_or_else(|| state.clone())
}
