//! The game that a GUI has set up, with its past for `undo`.

use game_rules::{Game, Transcript};

/// A GUI may let one side move twice, or go on after the end. Each such break starts a new stretch of the game.
pub(crate) struct Table<G: Game> {
    earlier_stretches: Vec<Transcript<G>>,
    stretch: Transcript<G>,
}

impl<G: Game> Table<G> {
    pub fn new(game: Transcript<G>) -> Self {
        Self { earlier_stretches: Vec::new(), stretch: game }
    }

    /// The moves since the last break.
    pub fn stretch(&self) -> &Transcript<G> {
        &self.stretch
    }

    pub fn state(&self) -> G {
        self.stretch.end()
    }

    /// Makes a move in the last position of `stretch`, which is either the table's own or a new one.
    pub fn play(&mut self, mut stretch: Transcript<G>, chosen: G::Move) {
        let is_new = stretch != self.stretch;
        stretch.moves.push(chosen);
        let before = std::mem::replace(&mut self.stretch, stretch);
        if is_new {
            self.earlier_stretches.push(before);
        }
    }

    /// Takes the last move back, and returns whether there was one.
    pub fn undo(&mut self) -> bool {
        let had_move = self.stretch.moves.pop().is_some();
        if self.stretch.moves.is_empty()
            && let Some(earlier) = self.earlier_stretches.pop()
        {
            self.stretch = earlier;
        }
        had_move
    }

    /// Changes something that holds for the whole game, such as the komi. It stops at the first refusal.
    pub fn change(&mut self, change: impl Fn(&G) -> Option<G>) -> Option<()> {
        for stretch in self.earlier_stretches.iter_mut().chain([&mut self.stretch]) {
            stretch.start = change(&stretch.start)?;
        }
        Some(())
    }
}
