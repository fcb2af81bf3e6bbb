//! The means of a few independent measurements, such as the strengths of runs that differ only in their seeds.

use crate::interval::student_quantile;

/// A mean, or a difference of two means.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Mean {
    /// The estimate.
    pub value: f64,
    /// Its 95% interval. There is none unless each mean is of two or more numbers.
    pub interval: Option<[f64; 2]>,
}

impl Mean {
    /// The mean of at least one number, with Student's interval.
    pub fn of(numbers: &[f64]) -> Self {
        let value = mean(numbers);
        let half_width =
            variance_of_mean(numbers).map(|variance| student_quantile(numbers.len() - 1) * variance.sqrt());
        Self::with_half_width(value, half_width)
    }

    /// How far the mean of `numbers` is above that of `baseline`, with Welch's interval.
    pub fn difference(numbers: &[f64], baseline: &[f64]) -> Self {
        let half_width = variance_of_mean(numbers).zip(variance_of_mean(baseline)).map(|(ours, theirs)| {
            let spread = ours.powi(2) / (numbers.len() - 1) as f64 + theirs.powi(2) / (baseline.len() - 1) as f64;
            let degrees_of_freedom = (ours + theirs).powi(2) / spread;
            // Rounding down errs on the side of a wider interval. The addition keeps a whole number whole.
            student_quantile(((degrees_of_freedom + 1e-9) as usize).max(1)) * (ours + theirs).sqrt()
        });
        Self::with_half_width(mean(numbers) - mean(baseline), half_width)
    }

    fn with_half_width(value: f64, half_width: Option<f64>) -> Self {
        Self { value, interval: half_width.map(|width| [value - width, value + width]) }
    }
}

fn mean(numbers: &[f64]) -> f64 {
    numbers.iter().sum::<f64>() / numbers.len() as f64
}

/// The square of the standard error.
fn variance_of_mean(numbers: &[f64]) -> Option<f64> {
    let count = numbers.len() as f64;
    let mean = mean(numbers);
    let squares: f64 = numbers.iter().map(|number| (number - mean).powi(2)).sum();
    (numbers.len() > 1).then(|| squares / (count - 1.0) / count)
}
