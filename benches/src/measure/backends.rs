//! The native back end beside libtorch. They are timed in alternating slices, so that both meet the same load.

use std::sync::OnceLock;
use std::time::{Duration, Instant};

use anyhow::Result;
use encoding::Encoder;
use game_rules::{Game, Values};
use network::{Backend, Device};
use replay::Sample;
use trainer::{Examples, Optimiser};

use super::bare_network::BareNetwork;
use super::positions::random_positions;
use super::prepared_case::PreparedCase;
use crate::row::Row;

/// The slices that each back end gets in a repeat.
const SLICES: u32 = 10;
/// So low that the weights stay those of an ordinary network, however many steps are made on the one batch.
const LEARNING_RATE: f64 = 1e-6;

/// Works for about the given time, and gives the rows that it has done in a second.
type Timer<'a> = Box<dyn FnMut(Duration) -> Result<f64> + 'a>;

pub(super) fn measure<G: Game>(prepared: &PreparedCase<G>, emit: &mut dyn FnMut(Row)) -> Result<()> {
    let timer_of = if prepared.case.is_training() { training_timer } else { inference_timer };
    let mut native = timer_of(prepared, Backend::Native)?;
    let mut torch = timer_of(prepared, Backend::Torch)?;

    let slice = prepared.duration() / (2 * SLICES);
    // The first slice of each only warms it up.
    native(slice)?;
    torch(slice)?;
    for _ in 0..prepared.repeats {
        let began = Instant::now();
        let mut native_sum = 0.0;
        let mut torch_sum = 0.0;
        for _ in 0..SLICES {
            native_sum += native(slice)?;
            torch_sum += torch(slice)?;
        }

        let mut row = prepared.new_row();
        row.set("elapsed_sec", began.elapsed().as_secs_f64());
        row.set("native_per_second", native_sum / f64::from(SLICES));
        row.set("torch_per_second", torch_sum / f64::from(SLICES));
        emit(row);
    }
    Ok(())
}

fn inference_timer<'a, G: Game>(prepared: &'a PreparedCase<G>, backend: Backend) -> Result<Timer<'a>> {
    let bare = BareNetwork::with_backend(prepared, backend)?;
    Ok(Box::new(move |duration| bare.rate(duration)))
}

/// Makes steps of the optimiser on one batch, which is encoded beforehand.
fn training_timer<'a, G: Game>(prepared: &'a PreparedCase<G>, backend: Backend) -> Result<Timer<'a>> {
    let config = prepared.config.training.clone();
    let batch_size = config.batch_size;
    let threads = prepared.config.threads.min(batch_size);
    let network = prepared.model.network.clone();
    let weights = prepared.model.weights.clone();
    let mut optimiser = Optimiser::with_backend(backend, network, weights, config, Device::Cpu, threads)?;

    // The optimiser chooses the rows of each thread's part, so a part is encoded when it is first asked for.
    let parts: Vec<OnceLock<Examples>> = (0..threads).map(|_| OnceLock::new()).collect();
    let encoder = prepared.encoder.clone();
    let positions = random_positions(prepared, batch_size, usize::MAX);
    Ok(Box::new(move |duration| {
        let began = Instant::now();
        let mut samples = 0;
        while samples == 0 || began.elapsed() < duration {
            optimiser.step(LEARNING_RATE, |part, rows| {
                parts[part].get_or_init(|| examples_of(&*encoder, &positions[..rows.len()])).clone()
            })?;
            samples += batch_size;
        }
        Ok(samples as f64 / began.elapsed().as_secs_f64())
    }))
}

/// Examples whose policy target is the first legal move.
fn examples_of<G: Game>(encoder: &dyn Encoder<G>, positions: &[G]) -> Examples {
    let mut examples = Examples::new(&encoder.spec());
    for state in positions {
        examples.push(encoder, &Sample::new(state.clone(), &[(0, 1.0)], Values::default()), 0);
    }
    examples
}
