use anyhow::Result;
use game_rules::Game;
use network::Device;

use crate::Registration;
use crate::output::print;

pub(crate) fn preset<G: Game>(game: &Registration<G>, name: &str) -> Result<()> {
    let layers = game.preset_layers(name)?;
    let (on_cpu, on_gpu) = (game.configure(&layers, Device::Cpu)?, game.configure(&layers, Device::Cuda(0))?);
    Ok(print(on_cpu.to_ron(Some(&on_gpu)).trim_end())?)
}
