//! Chess on the page.

use anyhow::Result;
use game_rules::chess::cozy_chess::{Color, Move};
use game_rules::chess::pgn::{self, AnnotatedGame, Annotation};
use game_rules::{Chess, Game, Notation, Status, text};
use games::Registration;

use super::board_game::{BoardGame, CommentedGame};

impl BoardGame for Chess {
    fn registration() -> Registration<Self> {
        games::chess()
    }

    fn picture(&self) -> String {
        self.fen()
    }

    /// Castling is shown where the king lands, which is the square that its text ends with.
    fn cell_of(&self, chosen: Move) -> Option<usize> {
        let written: Move = self.move_text(chosen).parse().ok()?;
        Some(written.to.flip_rank() as usize)
    }

    fn move_number(&self, ply: usize) -> Option<String> {
        let number = self.board().fullmove_number();
        match self.board().side_to_move() {
            Color::White => Some(format!("{number}.")),
            Color::Black => (ply == 0).then(|| format!("{number}…")),
        }
    }

    fn remark(&self) -> String {
        let is_check = !self.board().checkers().is_empty();
        let can_move = self.board().generate_moves(|_| true);
        let remark = match self.status() {
            Status::Over if !can_move && is_check => "Checkmate.",
            Status::Over if !can_move => "Stalemate.",
            Status::Over if self.repetitions() >= 2 => "The position has come three times.",
            Status::Over if self.board().halfmove_clock() >= 100 => "Fifty moves had no capture or pawn move.",
            Status::Over => "Neither side can mate.",
            _ if is_check => "Check.",
            _ => "",
        };
        remark.to_owned()
    }

    fn read(contents: &[u8]) -> Vec<Result<CommentedGame<Self>>> {
        let text = text::decode(contents);
        let position = CommentedGame::of_position(&text);
        // Outside tags and comments, no word of a PGN has more slashes than the two of a draw.
        let has_ranks = text.split_whitespace().any(|word| word.matches('/').count() > 2);
        let looks_like_fen = has_ranks && !text.contains(['[', '{']);
        if position.is_ok() || looks_like_fen {
            return vec![position];
        }
        pgn::Reader::new(contents).annotated().map(|game| Ok(with_comments(game?))).collect()
    }
}

fn with_comments(AnnotatedGame { game, annotations }: AnnotatedGame) -> CommentedGame<Chess> {
    let mut commented = CommentedGame::plain(game);
    for (ply, annotations) in annotations.into_iter().enumerate() {
        for annotation in annotations {
            if let Annotation::Comment(text) = annotation {
                *commented.comments.entry(ply).or_default() += &format!("{} ", text.trim());
            }
        }
    }
    commented
}
