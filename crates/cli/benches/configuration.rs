//! What every command pays at its start to settle a configuration.

use cli::Layer;
use criterion::Criterion;
use network::Device;

fn main() {
    let criterion = &mut Criterion::default().configure_from_args();
    let (game, changes) = (cli::games::blob(), [Layer::of("search.simulations", 64)]);
    criterion.bench_function("configure", |bencher| bencher.iter(|| game.configure(&changes, Device::Cpu).unwrap()));
    criterion.final_summary();
}
