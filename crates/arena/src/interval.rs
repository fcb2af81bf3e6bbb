//! 95% intervals.

pub(crate) const Z: f64 = 1.959_964;

/// Student's quantile. Past the table it is the Cornish-Fisher expansion, which is within 0.2% there.
fn student(freedom: usize) -> f64 {
    let n = freedom as f64;
    let expansion = Z + (Z.powi(3) + Z) / (4.0 * n) + (5.0 * Z.powi(5) + 16.0 * Z.powi(3) + 3.0 * Z) / (96.0 * n * n);
    [12.706, 4.303, 3.182, 2.776, 2.571, 2.447, 2.365].get(freedom - 1).copied().unwrap_or(expansion)
}

/// Half the width of the interval for the mean of all numbers in `groups`, which are independent of each other but
/// not within themselves. It takes two groups.
pub(crate) fn half_width(groups: &[Vec<f64>], mean: f64) -> Option<f64> {
    let (count, freedom) =
        (groups.iter().map(Vec::len).sum::<usize>() as f64, groups.len().checked_sub(1).filter(|&n| n > 0)?);
    let squares: f64 = groups.iter().map(|group| group.iter().map(|number| number - mean).sum::<f64>().powi(2)).sum();
    Some(student(freedom) * (squares * groups.len() as f64 / freedom as f64).sqrt() / count)
}

/// Wilson's interval for a mean score over this many win-or-lose games. It stays between 0 and 1, and is never a
/// single point.
pub(crate) fn wilson(score: f64, games: f64) -> [f64; 2] {
    let spread = score * (1.0 - score);
    let pull = Z * Z / games;
    let (centre, reach) = (score + pull / 2.0, (pull * spread + pull * pull / 4.0).sqrt());
    [(centre - reach) / (1.0 + pull), (centre + reach) / (1.0 + pull)]
}
