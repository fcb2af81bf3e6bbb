//! What Othello adds to the commands: its rated engine, its side of GTP, and its reviews.

use std::io::Read;

use anyhow::Result;
use game_rules::othello::{Move, SIZE, records};
use game_rules::{Game, Othello, ReadError, Seat, Transcript};

use crate::arguments::Rate;
use crate::gtp::{Model, Served};
use crate::ladder::Ladder;
use crate::review::{Judgement, Mark, Reviewable, sign};

/// No rating of GRhino is known, so it only anchors a scale. At level 5 it can take longer over a move than an engine is
/// given, and its forfeits would count as wins.
pub(crate) fn ladders(_: &Rate) -> Result<Vec<Ladder>> {
    let ladder = Ladder::anchored_on("gtp:gtp-rhino --level=3", "GRhino at level 3", 0.0);
    Ok(ladder.if_installed("gtp-rhino", "grhino"))
}

impl Served for Othello {
    const RESIGNS_BELOW: f64 = f64::MIN;

    fn cleared(&self, size: usize) -> Option<Self> {
        (size == SIZE).then(Self::default)
    }

    fn given_komi(&self, komi: f32) -> Option<Self> {
        (komi == 0.0).then(|| self.clone())
    }

    fn handed_to(&self, _: Seat) -> Option<Self> {
        let must_pass = self.moves() == [Move::PASS];
        must_pass.then(|| {
            let mut passed = self.clone();
            passed.play(Move::PASS);
            passed
        })
    }

    fn final_lead(&self, _: &Model<Self>) -> f32 {
        self.lead()
    }
}

impl Reviewable for Othello {
    type Record = Transcript<Self>;
    const SIMULATIONS: u64 = 50_000;

    fn read(source: Box<dyn Read + Send>) -> impl Iterator<Item = Result<Transcript<Self>, ReadError>> {
        records::Reader::new(source)
    }

    fn game_of(game: &Transcript<Self>) -> &Transcript<Self> {
        game
    }

    fn write(mut game: Transcript<Self>, judgements: &[Judgement<Self>]) -> String {
        sign(&mut game);
        records::write_annotated(&game, 1, |ply| {
            let mark = match judgements[ply].mark() {
                Some(Mark::Inaccuracy) => "?!",
                Some(Mark::Mistake) => "?",
                Some(Mark::Blunder) => "??",
                None => "",
            };
            format!("{mark} {{{}}}", judgements[ply].in_words())
        })
    }
}
