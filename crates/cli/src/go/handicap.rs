//! Where the Go Text Protocol puts the stones of a fixed handicap.

use game_rules::go::{Point, Points};

/// The points of a handicap of so many stones, unless the board has no such handicap.
pub(super) fn fixed_handicap(size: usize, stones: usize) -> Option<Points> {
    let most = match size {
        ..7 => 0,
        7 => 4,
        _ if size.is_multiple_of(2) => 4,
        _ => 9,
    };
    if !(2..=most).contains(&stones) {
        return None;
    }

    let low = if size >= 13 { 3 } else { 2 };
    let (middle, high) = (size / 2, size - 1 - low);
    let corners_then_sides = [
        (low, low),
        (high, high),
        (high, low),
        (low, high),
        (middle, low),
        (middle, high),
        (low, middle),
        (high, middle),
    ];
    let has_centre = stones > 4 && stones % 2 == 1;
    let around = corners_then_sides.into_iter().take(stones - usize::from(has_centre));
    Some(around.chain(has_centre.then_some((middle, middle))).map(|(row, column)| Point::new(row, column)).collect())
}
