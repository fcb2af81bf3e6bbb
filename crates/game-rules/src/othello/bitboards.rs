//! Finds moves and the discs that they turn, for all squares at once.

/// The squares that are not in the first or the last column.
const INNER_COLUMNS: u64 = 0x7e7e_7e7e_7e7e_7e7e;
/// The shift for each line through a square, with the squares at which a disc can be turned along that line. Leaving
/// out the outer columns also keeps a line from wrapping round the board.
const LINES: [(u32, u64); 4] = [(1, INNER_COLUMNS), (7, INNER_COLUMNS), (8, u64::MAX), (9, INNER_COLUMNS)];

/// The unbroken runs of `discs` that begin next to any of `starts`, in the direction that `shift` goes. A run is at
/// most six long, and after its first two discs it is found two at a time.
#[inline(always)]
fn runs(starts: u64, discs: u64, shift: impl Fn(u64) -> u64) -> u64 {
    let pairs = discs & shift(discs);
    let mut runs = discs & shift(starts);
    runs |= discs & shift(runs);
    runs |= pairs & shift(shift(runs));
    runs | (pairs & shift(shift(runs)))
}

/// The squares at which the side with the discs `own` would turn some of `other`.
#[inline]
pub fn playable(own: u64, other: u64) -> u64 {
    let mut ends = 0;
    for (step, turnable) in LINES {
        ends |= runs(own, other & turnable, |squares| squares << step) << step;
        ends |= runs(own, other & turnable, |squares| squares >> step) >> step;
    }
    ends & !(own | other)
}

/// The discs of `other` that are turned if the side with the discs `own` plays on a square.
#[inline]
pub fn flips(own: u64, other: u64, square: usize) -> u64 {
    let mut flips = 0;
    for (step, turnable) in LINES {
        let forward = runs(1 << square, other & turnable, |squares| squares << step);
        let backward = runs(1 << square, other & turnable, |squares| squares >> step);
        flips |= if (forward << step) & own != 0 { forward } else { 0 };
        flips |= if (backward >> step) & own != 0 { backward } else { 0 };
    }
    flips
}

/// The numbers of a bitboard's squares, from the lowest up.
#[inline]
pub fn squares_of(mut squares: u64) -> impl Iterator<Item = usize> {
    (0..squares.count_ones()).map(move |_| {
        let lowest = squares.trailing_zeros() as usize;
        squares &= squares - 1;
        lowest
    })
}
