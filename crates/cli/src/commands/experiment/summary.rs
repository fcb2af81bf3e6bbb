//! Each variant's strength over its seeds, and how it compares with the baseline's.

use arena::Mean;
use game_rules::Scoring;
use pipeline::metrics::Point;

use super::plan::Plan;
use super::pool::{Pool, RatedModel};
use crate::outcome::signed;

pub(super) struct Summary {
    pub scoring: Scoring,
    /// The variants that have a finished run. The first of them is the baseline.
    pub curves: Vec<Curve>,
}

/// One variant's strength as it trains.
pub(super) struct Curve {
    /// Its index in the plan.
    pub variant: usize,
    pub label: String,
    pub seeds: usize,
    /// There is at least one.
    pub stages: Vec<Stage>,
}

/// The means over a variant's seeds, at the end of one part of the budget.
pub(super) struct Stage {
    pub seconds: f64,
    pub games: f64,
    pub samples: f64,
    pub strength: Mean,
    /// How far it is ahead of the baseline at the same stage, unless it is the baseline.
    pub lead: Option<Mean>,
}

impl Summary {
    pub fn new(plan: &Plan, pool: &Pool, scoring: Scoring) -> Self {
        let models_of = |variant: usize, stage: u32| -> Vec<&RatedModel> {
            pool.models.iter().filter(|model| model.task.variant == variant && model.stage == stage).collect()
        };
        let mut curves: Vec<Curve> = Vec::new();
        for (variant, settings) in plan.variants.iter().enumerate() {
            let seeds = models_of(variant, 0).len();
            if seeds == 0 {
                continue;
            }
            let mut stages = Vec::new();
            for stage in 0..plan.stages {
                let baseline = curves.first().map(|baseline| models_of(baseline.variant, stage));
                stages.push(Stage::new(&models_of(variant, stage), baseline.as_deref()));
            }
            curves.push(Curve { variant, label: settings.label.clone(), seeds, stages });
        }
        Self { scoring, curves }
    }

    /// What strengths are given in.
    pub fn measure(&self) -> &'static str {
        if self.scoring == Scoring::WinLoss { "Elo" } else { "Margin" }
    }

    /// A strength or a lead with its interval, such as `+35 (-4 to +74)`.
    pub fn text_of(&self, mean: Mean) -> String {
        let value = signed(mean.value, self.scoring);
        match mean.interval.map(|ends| ends.map(|end| signed(end, self.scoring))) {
            Some([low, high]) => format!("{value} ({low} to {high})"),
            None => value,
        }
    }
}

impl Curve {
    pub fn end(&self) -> &Stage {
        &self.stages[self.stages.len() - 1]
    }
}

impl Stage {
    fn new(models: &[&RatedModel], baseline: Option<&[&RatedModel]>) -> Self {
        let strengths = |models: &[&RatedModel]| models.iter().map(|model| model.rating.strength).collect::<Vec<_>>();
        let mean_of = |total: fn(&Point) -> f64| {
            models.iter().map(|model| total(&model.point)).sum::<f64>() / models.len() as f64
        };
        Self {
            seconds: mean_of(|point| point.seconds),
            games: mean_of(|point| point.games as f64),
            samples: mean_of(|point| point.samples as f64),
            strength: Mean::of(&strengths(models)),
            lead: baseline.map(|baseline| Mean::difference(&strengths(models), &strengths(baseline))),
        }
    }

    /// How it compares with the baseline, in words.
    pub fn verdict(&self) -> &'static str {
        match self.lead.map(|lead| lead.interval) {
            None => "the baseline",
            Some(None) => "one seed cannot tell",
            Some(Some([low, _])) if low > 0.0 => "stronger",
            Some(Some([_, high])) if high < 0.0 => "weaker",
            Some(Some(_)) => "within noise",
        }
    }
}
