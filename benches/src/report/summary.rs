use crate::row::{Row, SETTINGS};

/// A configuration's repeats in the latest sweep that has it.
pub(super) struct Summary {
    /// The last of them, for the settings and the status.
    pub row: Row,
    repeats: Vec<Row>,
}

pub(super) fn summarise(rows: &[Row]) -> Vec<Summary> {
    let mut summaries: Vec<Summary> = Vec::new();
    for row in rows.iter().filter(|row| row.is_measurement()) {
        let earlier = summaries
            .iter()
            .position(|summary| summary.row.agrees(row, &["config_id"]))
            .map(|index| summaries.remove(index));
        let mut repeats =
            earlier.filter(|earlier| earlier.row.agrees(row, &["sweep"])).map_or(Vec::new(), |earlier| earlier.repeats);
        repeats.push(row.clone());
        summaries.push(Summary { row: row.clone(), repeats });
    }
    summaries
}

/// The columns that say what was measured.
pub(super) fn settings() -> impl Iterator<Item = &'static str> {
    SETTINGS.into_iter().chain(["batch_size"])
}

impl Summary {
    fn figures(&self, column: &str) -> Vec<f64> {
        self.repeats.iter().filter_map(|row| row.number(column)).collect()
    }

    pub fn mean(&self, column: &str) -> Option<f64> {
        let figures = self.figures(column);
        (!figures.is_empty()).then(|| figures.iter().sum::<f64>() / figures.len() as f64)
    }

    /// The standard deviation, if there were repeats.
    pub fn spread(&self, column: &str) -> Option<f64> {
        let (figures, mean) = (self.figures(column), self.mean(column)?);
        (figures.len() > 1).then(|| {
            (figures.iter().map(|figure| (figure - mean).powi(2)).sum::<f64>() / (figures.len() - 1) as f64).sqrt()
        })
    }

    /// The column that says how fast it was.
    pub fn rate_column(&self) -> &'static str {
        match self.row.text("suite").as_str() {
            "training" => "samples_per_second",
            "iteration" => "games_per_minute",
            _ => "simulations_per_second",
        }
    }

    pub fn rate(&self) -> Option<f64> {
        self.mean(self.rate_column())
    }

    /// The settings in which it differs from `other`.
    pub fn differences(&self, other: &Self) -> Vec<&'static str> {
        settings().filter(|column| !self.row.agrees(&other.row, &[column])).collect()
    }
}
