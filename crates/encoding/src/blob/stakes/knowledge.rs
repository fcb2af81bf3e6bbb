//! What the mover knows, in the forms that the tokens share.

use arrayvec::ArrayVec;
use game_rules::{Blob, MAX_SEATS};

use super::aims::wish_of;
use super::odds::Odds;
use crate::blob::view::View;
use crate::blob::wish::Wish;

pub(super) struct Knowledge<'a> {
    pub view: View<'a>,
    /// From the mover on.
    pub wishes: ArrayVec<Wish, MAX_SEATS>,
    pub odds: Odds,
}

impl<'a> Knowledge<'a> {
    pub fn new(round: &'a Blob) -> Self {
        let view = View::new(round);
        let wishes = view.seats().map(|seat| wish_of(round, seat, view.hand.len())).collect();
        let odds = Odds::new(&view);
        Self { view, wishes, odds }
    }
}
