//! Starts self-play on each of a machine's devices.

use std::path::Path;
use std::sync::Arc;

use encoding::Encoder;
use evaluator::{Engine, Model};
use game_rules::Game;
use games::Registration;
use network::Device;
use replay::RunStore;
use selfplay::{Job, Opponent, WorkerPool};

use crate::config::{Config, MAX_SEARCH_THREADS_PER_GPU};
use crate::error::{PipelineError, Result};
use crate::event::{DeviceReport, Event};
use crate::event_channel::EventSender;
use crate::machine::cores;
use crate::models::LoadedModel;

/// The self-play of one device, before it starts.
pub(crate) struct Assignment<G: Game> {
    pub job: Job<G>,
    pub engine: Arc<Engine>,
}

/// Loads the model on each device, and shares the threads out among them.
pub(crate) fn assign<G: Game>(
    game: &Registration<G>,
    config: &Config<G::Setup>,
    encoder: &Arc<dyn Encoder<G>>,
    devices: &[Device],
    model: &Model,
    events: &EventSender,
) -> Result<Vec<Assignment<G>>> {
    let opponent = load_opponent(game, config, &events.warner())?;
    let all_threads = total_threads(config, devices);
    let mut assignments = Vec::new();
    for (index, &device) in devices.iter().enumerate() {
        let engine = config.engine(model.clone(), device).map_err(|error| on_device(device, error))?;
        // Adding the index gives the remainder to the last devices.
        let threads = ((all_threads + index) / devices.len()).max(1);
        let mut job = config.job(encoder.clone(), engine.config(), threads);
        job.device = device.to_string();
        if let Some(opponent) = &opponent {
            let engine = config.engine(opponent.model.clone(), device).map_err(|error| on_device(device, error))?;
            job.opponent = Some(Opponent::new(opponent.encoder(game)?, engine));
        }
        if config.iterations > 0 && config.selfplay.games_per_thread == 0 {
            // More games in flight than an iteration has would be played by models that are iterations old.
            let most = (config.games_per_iteration as usize).div_ceil(devices.len() * threads);
            job.config.games_per_thread = job.config.games_per_thread.min(most);
        }
        assignments.push(Assignment { job, engine });
    }
    Ok(assignments)
}

/// The model that the setting `opponent` names, if it names one.
pub(crate) fn load_opponent<G: Game>(
    game: &Registration<G>,
    config: &Config<G::Setup>,
    warn: &dyn Fn(String),
) -> Result<Option<LoadedModel>> {
    if config.opponent.is_empty() {
        return Ok(None);
    }
    let in_setting = |error| PipelineError::usage(format!("opponent: {error}"));
    let opponent = LoadedModel::of_game(game, Path::new(&config.opponent), warn).map_err(in_setting)?;
    let encoder = opponent.encoder(game).map_err(in_setting)?;
    config.check_rules_with(&*encoder).map_err(in_setting)?;
    if let Some(warning) = opponent.rules.warning_for_setup::<G>(&config.rules) {
        warn(warning);
    }
    Ok(Some(opponent))
}

/// With several GPUs, one core is left to feed each, and one for the learner.
fn total_threads<S: Clone + Default>(config: &Config<S>, devices: &[Device]) -> usize {
    let has_several_gpus = matches!(devices, [Device::Cuda(_), _, ..]);
    if config.threads == 0 && has_several_gpus {
        return cores().saturating_sub(1 + devices.len()).min(MAX_SEARCH_THREADS_PER_GPU * devices.len());
    }
    config.threads_on(devices[0])
}

fn on_device(device: Device, error: PipelineError) -> PipelineError {
    let message = format!("{device}: {error}");
    match error {
        PipelineError::Usage(_) => error,
        PipelineError::OutOfMemory(_) => PipelineError::OutOfMemory(message),
        _ => PipelineError::DeviceFailed(message),
    }
}

pub(crate) fn start<G: Game>(
    store: &RunStore,
    assignments: Vec<Assignment<G>>,
    events: &EventSender,
) -> Result<WorkerPool> {
    let mut pool = WorkerPool::default();
    for Assignment { job, engine } in assignments {
        events.send(Event::SelfPlayStarted {
            device: job.device.clone(),
            threads: job.threads,
            games_in_flight: job.threads * job.config.games_per_thread,
        });
        pool.add(store, job, engine)?;
    }
    Ok(pool)
}

pub(crate) fn device_reports(pool: &WorkerPool) -> Vec<DeviceReport> {
    pool.reports().into_iter().map(|(report, failure)| DeviceReport { report, failure }).collect()
}

/// Fails if any device has. The others have played on, but the call has not done all that it was asked.
pub(crate) fn check_devices(devices: &[DeviceReport]) -> Result<()> {
    let mut failures = Vec::new();
    for DeviceReport { report, failure } in devices {
        if let Some(failure) = failure {
            failures.push(format!("{}: {failure}", report.device));
        }
    }
    if failures.is_empty() {
        return Ok(());
    }
    Err(PipelineError::DeviceFailed(format!("self-play failed on {}", failures.join("; and on "))))
}

#[cfg(test)]
mod tests {
    use std::time::Duration;

    use encoding::ConnectFourEncoder;
    use evaluator::{EngineConfig, Simulated};
    use network::{AutoLoader, Precision};

    use super::*;

    #[test]
    fn device_that_fails_while_others_play_on_fails_the_call() {
        let store = RunStore::in_memory();
        let mut pool = WorkerPool::default();
        // A model with no bytes is enough for a simulated device, but not for a real one.
        let real = AutoLoader::new(Device::Cpu, Precision::Fp32, 8);
        let engines = [
            ("simulated", Engine::new(Simulated::default(), Model::default(), EngineConfig::default())),
            ("real", Engine::new(real, Model::default(), EngineConfig::default())),
        ];
        for (device, engine) in engines {
            check_devices(&device_reports(&pool)).unwrap();
            let mut job = Job::new(Arc::new(ConnectFourEncoder));
            job.device = device.to_owned();
            pool.add(&store, job, Arc::new(engine.unwrap())).unwrap();
        }
        while device_reports(&pool)[1].failure.is_none() {
            assert!(pool.wait(Duration::from_secs(1)));
        }
        pool.finish().unwrap();
        let error = check_devices(&device_reports(&pool)).unwrap_err();
        assert!(error.to_string().starts_with("self-play failed on real: "));
    }
}
