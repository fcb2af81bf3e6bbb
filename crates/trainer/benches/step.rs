//! A training step of 512 samples on one core.

use criterion::{Criterion, Throughput};
use encoding::{BlobEncoder, ConnectFourEncoder, Encoder};
use game_rules::{Game, Values, seeded};
use network::{Device, Network};
use trainer::{Examples, Optimiser, TrainingConfig};

fn step<G: Game>(criterion: &mut Criterion, encoder: &dyn Encoder<G>, architecture: &str) {
    let (network, config) =
        (Network::new(encoder.spec(), architecture.parse().unwrap()).unwrap(), TrainingConfig::default());
    let (mut examples, random) = (Examples::new(&encoder.spec()), &mut seeded(&[]));
    for _ in 0..config.batch_size {
        examples.push(
            encoder,
            &replay::Sample::new(G::start(&Default::default(), random), &[(0, 1.0)], Values::default()),
            0,
        );
    }
    let mut optimiser = Optimiser::new(network.clone(), network.initial_weights(0), config, Device::Cpu, 1).unwrap();
    let mut group = criterion.benchmark_group(G::NAME);
    group.throughput(Throughput::Elements(examples.len() as u64));
    group.bench_function(architecture, |bencher| {
        bencher.iter(|| optimiser.step(1e-6, |_, _| examples.clone()).unwrap())
    });
}

fn main() {
    let criterion = &mut Criterion::default().configure_from_args();
    step(criterion, &BlobEncoder, "mlp:1x128");
    step(criterion, &ConnectFourEncoder, "resnet:2x32");
    criterion.final_summary();
}
