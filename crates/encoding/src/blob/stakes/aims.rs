//! Whether each seat is after more tricks, and what the scoring makes them worth.

use game_rules::blob::Points;
use game_rules::{Blob, Game, Seat};

use crate::blob::feature::number;
use crate::blob::wish::Wish;

/// A seat's wish with `tricks_left` to come. Once its bid is missed, the scoring decides.
#[inline]
pub(super) fn wish_of(round: &Blob, seat: Seat, tricks_left: usize) -> Wish {
    let Some(&bid) = round.bids().get(seat.index()) else { return Wish::Neither };
    let won = round.tricks_won(seat);
    let can_make_bid = (won..=won + tricks_left as u8).contains(&bid);
    if can_make_bid {
        return if won < bid { Wish::Win } else { Wish::Lose };
    }
    match gain_of_trick(round.rules().points, bid, won) {
        0 => Wish::Neither,
        1.. => Wish::Win,
        _ => Wish::Lose,
    }
}

/// What one more trick adds to a score, if it is the last that the seat takes.
#[inline]
fn gain_of_trick(points: Points, bid: u8, won: u8) -> i32 {
    points.score(bid, won + 1) - points.score(bid, won)
}

/// A seat's score if it makes its bid, its score if the round ended now, and what one more trick would add to that.
pub(super) fn stakes(round: &Blob, seat: Seat) -> [i8; 3] {
    let Some(&bid) = round.bids().get(seat.index()) else { return [0; 3] };
    let points = round.rules().points;
    let won = round.tricks_won(seat);
    let scores = [points.score(bid, bid), points.score(bid, won), gain_of_trick(points, bid, won)];
    scores.map(|score| number(score as f32 / Blob::SCORING.unit()))
}

/// What a trick scores once the bid is missed, and the penalty for each trick off.
pub(super) fn scoring_of_misses(round: &Blob) -> [i8; 2] {
    let points = round.rules().points;
    [number(points.missed_trick.into()), number(f32::from(points.penalty) / 2.0)]
}
