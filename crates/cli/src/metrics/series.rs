//! The figures of a point by name, which every view shows in the same order.

use super::Point;

/// A figure over a run's wall time.
pub(crate) struct Curve {
    pub name: String,
    /// Seconds and values.
    pub points: Vec<[f64; 2]>,
}

impl Point {
    pub fn figures(&self) -> Vec<(String, f64)> {
        let strength = self.strength.iter().map(|standing| {
            (format!("{} against {}", standing.measure.replace("elo", "Elo"), standing.opponent), standing.value)
        });
        let others = [
            ("training loss", self.loss.map(|losses| losses.total())),
            ("held-out loss", self.held_out_loss.map(|losses| losses.total())),
            ("held-out value loss", self.held_out_loss.map(|losses| losses.value)),
            ("games a minute", Some(self.games_per_minute)),
            ("evaluations a second", self.evaluations_per_second),
            ("batch fill, %", self.batch_fill.map(|fill| 100.0 * fill)),
            ("CPU use, %", Some(self.cpu_percent)),
            ("GPU use, %", self.gpu_percent),
            ("trainer waiting, %", Some(100.0 * self.trainer_waiting)),
            ("workers", Some(self.workers as f64)),
        ];
        strength.chain(others.into_iter().filter_map(|(name, value)| Some((name.to_owned(), value?)))).collect()
    }
}

/// Strength first, and then the losses, the rates and the machine.
pub(crate) fn curves(points: &[Point]) -> Vec<Curve> {
    let mut curves: Vec<Curve> = Vec::new();
    for point in points {
        // A figure that is new goes just after the one before it in this point.
        let mut after = 0;
        for (name, value) in point.figures().into_iter().filter(|(_, value)| value.is_finite()) {
            let place = curves.iter().position(|curve| curve.name == name).unwrap_or_else(|| {
                curves.insert(after, Curve { name, points: Vec::new() });
                after
            });
            curves[place].points.push([point.seconds, value]);
            after = place + 1;
        }
    }
    curves
}

impl Curve {
    /// Its lowest and highest value. All but a loss reach to 0, so that a small wobble looks small.
    pub fn range(&self) -> [f64; 2] {
        let start = if self.name.ends_with("loss") { [f64::MAX, f64::MIN] } else { [0.0; 2] };
        self.points.iter().fold(start, |[low, high], &[_, value]| [low.min(value), high.max(value)])
    }

    /// A value with as many digits as mean something.
    pub fn shown(value: f64) -> String {
        match value.abs() {
            size if size >= 100.0 => format!("{}{}", if value < 0.0 { "-" } else { "" }, crate::output::grouped(size)),
            size if size.fract() == 0.0 => format!("{}", value + 0.0),
            size if size >= 10.0 => format!("{value:.1}"),
            _ => format!("{value:.3}"),
        }
    }
}
