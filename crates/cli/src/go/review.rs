//! Writes judgements into SGF, beside the comments and variations that it has.

use std::io::Read;

use game_rules::go::sgf::{self, Record};
use game_rules::{Go, ReadError, Transcript};

use crate::review::{Judgement, Mark, REVIEWER, Reviewable};

/// How the line of a comment begins that a review has added.
const OWN_LINE: &str = "Tabula: ";

impl Reviewable for Go {
    type Record = Record;
    const SIMULATIONS: u64 = 400;
    const SIGNATURE: &'static str = "REVIEWED[Tabula ";

    fn read(source: Box<dyn Read + Send>) -> impl Iterator<Item = Result<Record, ReadError>> {
        sgf::Reader::new(source).records()
    }

    fn game_of(record: &Record) -> &Transcript<Self> {
        record.game()
    }

    fn write(mut record: Record, judgements: &[Judgement<Self>]) -> String {
        record.set_property("REVIEWED", REVIEWER);
        for (ply, judgement) in judgements.iter().enumerate() {
            let earlier = record.move_property(ply, "C").unwrap_or_default();
            let own_line = format!("{OWN_LINE}{}.", judgement.in_words());
            let lines: Vec<&str> =
                earlier.lines().filter(|line| !line.starts_with(OWN_LINE)).chain([&*own_line]).collect();
            record.set_move_property(ply, "C", &lines.join("\n"));

            // SGF allows a move only one mark.
            let has_mark = ["BM", "DO", "IT", "TE"].iter().any(|name| record.move_property(ply, name).is_some());
            match judgement.mark().filter(|_| !has_mark) {
                Some(Mark::Inaccuracy) => record.set_move_property(ply, "DO", ""),
                Some(Mark::Mistake) => record.set_move_property(ply, "BM", "1"),
                Some(Mark::Blunder) => record.set_move_property(ply, "BM", "2"),
                None => {}
            }
        }
        record.to_string()
    }
}
