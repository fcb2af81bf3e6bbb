//! What Go adds to the commands: its rated engine, its side of GTP, and reviews in SGF.

mod gtp;
mod handicap;
mod ownership;
mod review;

use anyhow::Result;

use crate::arguments::Rate;
use crate::ladder::Ladder;

/// Without the last three flags, GNU Go would leave dead stones on the board, and lose games that it has won.
const GNU_GO: &str = "gtp:gnugo --mode gtp --level 10 --chinese-rules --positional-superko --capture-all-dead";
/// The Computer Go Server anchors its 9x9 ratings by giving this one to a release of GNU Go.
const GNU_GO_RATING: f64 = 1800.0;

pub(crate) fn ladders(_: &Rate) -> Result<Vec<Ladder>> {
    Ok(Ladder::anchored_on(GNU_GO, "GNU Go at level 10", GNU_GO_RATING).if_installed("gnugo", "gnugo"))
}
