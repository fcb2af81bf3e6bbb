//! Writes judgements into a game, beside the annotations that it has.

use std::io::Read;

use game_rules::chess::cozy_chess::Color;
use game_rules::chess::pgn::{self, AnnotatedGame, Annotation};
use game_rules::{Chess, Game, Notation, ReadError, Transcript};

use crate::review::{Judgement, Mark, Reviewable, sign};
use crate::score::Score;

/// How the command begins that gives an evaluation in a comment. Lichess and most GUIs read it.
const EVALUATION_COMMAND: &str = "[%eval";
/// The most plies of a better line.
const LINE_PLIES: usize = 8;

impl Reviewable for Chess {
    type Record = AnnotatedGame;
    const SIMULATIONS: u64 = 50_000;

    fn read(source: Box<dyn Read + Send>) -> impl Iterator<Item = Result<AnnotatedGame, ReadError>> {
        pgn::Reader::new(source).annotated()
    }

    fn game_of(annotated: &AnnotatedGame) -> &Transcript<Self> {
        &annotated.game
    }

    fn write(mut annotated: AnnotatedGame, judgements: &[Judgement<Self>]) -> String {
        sign(&mut annotated.game);
        for (annotations, judgement) in annotated.annotations[1..].iter_mut().zip(judgements) {
            annotate_move(annotations, judgement);
        }
        pgn::write_annotated(&annotated)
    }
}

/// A mark or a line that the move already has is not added again, so a review can be reviewed.
fn annotate_move(annotations: &mut Vec<Annotation>, judgement: &Judgement<Chess>) {
    remove_evaluations(annotations);
    let glyphs = annotations.iter().take_while(|annotation| matches!(annotation, Annotation::Glyph(_))).count();
    let is_mate = judgement.played.mate == Some(0);
    if !is_mate {
        annotations.insert(glyphs, evaluation(judgement, judgement.played));
    }

    let Some(mark) = judgement.mark() else { return };
    let glyph = Annotation::Glyph(match mark {
        Mark::Inaccuracy => 6,
        Mark::Mistake => 2,
        Mark::Blunder => 4,
    });
    if !annotations.contains(&glyph) {
        annotations.insert(0, glyph);
    }
    if !annotations.iter().any(|annotation| begins_with_best_move(annotation, judgement)) {
        annotations.push(better_line(judgement));
    }
}

fn remove_evaluations(annotations: &mut Vec<Annotation>) {
    annotations.retain_mut(|annotation| {
        let Annotation::Comment(text) = annotation else { return true };
        let Some(start) = text.find(EVALUATION_COMMAND) else { return true };
        let Some(length) = text[start..].find(']') else { return true };
        text.replace_range(start..=start + length, "");
        !text.trim().is_empty()
    });
}

/// A comment with the mover's `score`, from White's side and in pawns.
fn evaluation(judgement: &Judgement<Chess>, score: Score) -> Annotation {
    let for_white = if judgement.before.board().side_to_move() == Color::White { score } else { score.flipped() };
    let text = match for_white.mate {
        Some(moves) => format!("#{moves}"),
        None => format!("{:.2}", f64::from(for_white.centipawns()) / 100.0),
    };
    Annotation::Comment(format!("{EVALUATION_COMMAND} {text}]"))
}

fn begins_with_best_move(annotation: &Annotation, judgement: &Judgement<Chess>) -> bool {
    let Annotation::Variation(parts) = annotation else { return false };
    let words = parts.iter().filter_map(|part| if let Annotation::Word(word) = part { Some(word) } else { None });
    // The first word may be a move number.
    let first_move = words.take(2).find_map(|word| judgement.before.parse_move(word).ok());
    first_move.as_ref() == judgement.best_line.first()
}

fn better_line(judgement: &Judgement<Chess>) -> Annotation {
    let mut state = judgement.before.clone();
    let mut parts = Vec::new();
    for &chosen in judgement.best_line.iter().take(LINE_PLIES) {
        let number = state.board().fullmove_number();
        match state.board().side_to_move() {
            Color::White => parts.push(Annotation::Word(format!("{number}."))),
            Color::Black if parts.is_empty() => parts.push(Annotation::Word(format!("{number}..."))),
            Color::Black => {}
        }
        parts.push(Annotation::Word(state.san(chosen)));
        state.play(chosen);
    }
    // The count of a mate would be out of date at the end of the line.
    if judgement.best.mate.is_none() {
        parts.push(evaluation(judgement, judgement.best));
    }
    Annotation::Variation(parts)
}
