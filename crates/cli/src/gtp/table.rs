//! The game that a GUI has set up, with its past for `undo`.

use game_rules::{Game, Transcript};

/// A GUI may let one side move twice, or go on after the end. Each such break starts a new stretch of the game.
pub(crate) struct Table<G: Game> {
    earlier_stretches: Vec<Transcript<G>>,
    /// The moves since the last break.
    stretch: Transcript<G>,
    /// The last position of that stretch.
    state: G,
}

/// A position in which a move is about to be made.
pub(super) struct Turn<G> {
    pub state: G,
    /// Whether it follows a break. Otherwise it is the table's own position.
    pub starts_stretch: bool,
}

impl<G: Game> Table<G> {
    pub fn new(game: Transcript<G>) -> Self {
        Self { earlier_stretches: Vec::new(), state: game.end(), stretch: game }
    }

    pub fn state(&self) -> &G {
        &self.state
    }

    /// The moves that lead from the last break to a turn.
    pub(super) fn stretch_up_to(&self, turn: &Turn<G>) -> Transcript<G> {
        if turn.starts_stretch { Transcript::new(turn.state.clone()) } else { self.stretch.clone() }
    }

    pub(super) fn play(&mut self, turn: Turn<G>, chosen: G::Move) {
        if turn.starts_stretch {
            let ended = std::mem::replace(&mut self.stretch, Transcript::new(turn.state.clone()));
            self.earlier_stretches.push(ended);
        }
        self.stretch.moves.push(chosen);
        self.state = turn.state;
        self.state.play(chosen);
    }

    /// Takes the last move back, and returns whether there was one.
    pub fn undo(&mut self) -> bool {
        let had_move = self.stretch.moves.pop().is_some();
        if self.stretch.moves.is_empty()
            && let Some(earlier) = self.earlier_stretches.pop()
        {
            self.stretch = earlier;
        }
        self.state = self.stretch.end();
        had_move
    }

    /// Changes something that holds for the whole game, such as the komi. It stops at the first refusal.
    pub fn change(&mut self, change: impl Fn(&G) -> Option<G>) -> Option<()> {
        for stretch in self.earlier_stretches.iter_mut().chain([&mut self.stretch]) {
            stretch.start = change(&stretch.start)?;
        }
        self.state = self.stretch.end();
        Some(())
    }
}
