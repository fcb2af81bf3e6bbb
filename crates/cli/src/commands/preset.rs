use anyhow::Result;
use game_rules::Game;
use network::Device;

use crate::output::print;
use crate::{Config, Layer, Registration};

pub(crate) fn preset<G: Game>(game: &Registration<G>, name: &str) -> Result<()> {
    let layers = game.preset_layers(name)?;
    let mut budgets = vec![game.configure(&layers, Device::Cpu)?.minutes];
    for layer in &layers {
        budgets
            .extend(layer.sections()?.iter().map(|section| section.from_minutes.max(budgets[0])).collect::<Vec<_>>());
    }
    budgets.sort_by(f64::total_cmp);
    let [on_cpu, on_gpu] = [Device::Cpu, Device::Cuda(0)].map(|device| {
        let with_budget = |minutes| game.configure(&[&layers[..], &[Layer::of("minutes", minutes)]].concat(), device);
        budgets.iter().map(with_budget).collect::<Result<Vec<_>>>()
    });
    Ok(print(Config::preset_ron(&on_cpu?, &on_gpu?).trim_end())?)
}
