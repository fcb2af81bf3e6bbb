//! Follows the points of a run as they are stored.

use game_rules::ModelVersion;
use replay::RunStore;

use super::point::Point;
use crate::error::Result;

/// A run's points so far.
#[derive(Default)]
pub struct History {
    points: Vec<Point>,
    /// The number of the first stored point that has not been read.
    next_number: u32,
}

impl History {
    /// The points in the order of time.
    pub fn points(&self) -> &[Point] {
        &self.points
    }

    /// The run's wall time at the point in which a model is new, if there is such a point.
    pub fn seconds_at(&self, model: ModelVersion) -> Option<f64> {
        let has_it_new =
            |point: &&Point| point.previous_model_version < Some(model) && Some(model) <= point.model_version;
        self.points.iter().find(has_it_new).map(|point| point.seconds)
    }

    /// Reads the points that are new, and gives them. `warn` hears of any that are missing or damaged.
    pub fn update(&mut self, store: &RunStore, warn: &dyn Fn(String)) -> Result<Vec<Point>> {
        let (new_points, next_number) = store.metrics::<Point>(self.next_number)?;
        let lost = (next_number - self.next_number) as usize - new_points.len();
        if lost > 0 {
            let noun = if lost == 1 { "point" } else { "points" };
            warn(format!("passed over {lost} {noun} that {} lacks or has damaged", store.address_of("metrics")));
        }
        for point in &new_points {
            // After a crash a run goes on from its checkpoint, which undoes the points after that.
            let still_valid = self.points.partition_point(|earlier| earlier.seconds <= point.seconds);
            self.points.truncate(still_valid);
            self.points.push(point.clone());
        }
        self.next_number = next_number;
        Ok(new_points)
    }
}
