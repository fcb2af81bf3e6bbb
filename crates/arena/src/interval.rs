//! 95% confidence intervals.

/// The 97.5% quantile of the standard normal distribution.
pub(crate) const Z_95: f64 = 1.959_964;

/// The 97.5% quantiles of Student's t distribution, from 1 degree of freedom on.
const STUDENT_TABLE: [f64; 7] = [12.706, 4.303, 3.182, 2.776, 2.571, 2.447, 2.365];

/// The 97.5% quantile of Student's t distribution. Past the table it is the Cornish-Fisher expansion, which is within
/// 0.2% there.
pub(crate) fn student_quantile(degrees_of_freedom: usize) -> f64 {
    if let Some(&quantile) = STUDENT_TABLE.get(degrees_of_freedom - 1) {
        return quantile;
    }
    let n = degrees_of_freedom as f64;
    let first_order = (Z_95.powi(3) + Z_95) / (4.0 * n);
    let second_order = (5.0 * Z_95.powi(5) + 16.0 * Z_95.powi(3) + 3.0 * Z_95) / (96.0 * n * n);
    Z_95 + first_order + second_order
}

/// Half the width of the interval for the mean of all the numbers in `groups`, from the cluster-robust standard error.
/// Groups must be independent of each other, but the numbers within one need not be. It takes at least two groups.
pub(crate) fn clustered_half_width(groups: &[Vec<f64>], mean: f64) -> Option<f64> {
    if groups.len() < 2 {
        return None;
    }
    let degrees_of_freedom = groups.len() - 1;
    let count: usize = groups.iter().map(Vec::len).sum();

    let residual = |group: &Vec<f64>| group.iter().map(|number| number - mean).sum::<f64>();
    let squared_residuals: f64 = groups.iter().map(|group| residual(group).powi(2)).sum();
    let variance_of_sum = squared_residuals * groups.len() as f64 / degrees_of_freedom as f64;
    Some(student_quantile(degrees_of_freedom) * variance_of_sum.sqrt() / count as f64)
}

/// Wilson's interval for a mean score over this many win-or-lose games. It stays between 0 and 1, and is never a
/// single point.
///
/// With `k = z² / games`, its ends are `(score + k / 2 ± sqrt(k * score * (1 - score) + k² / 4)) / (1 + k)`.
pub(crate) fn wilson(score: f64, games: f64) -> [f64; 2] {
    let k = Z_95 * Z_95 / games;
    let variance = score * (1.0 - score);
    let centre = score + k / 2.0;
    let half_width = (k * variance + k * k / 4.0).sqrt();
    [(centre - half_width) / (1.0 + k), (centre + half_width) / (1.0 + k)]
}
