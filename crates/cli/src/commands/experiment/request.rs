//! Turns a command line into a plan, and checks it against the plan that the folder already has.

use anyhow::Result;
use game_rules::Game;
use games::Registration;
use network::Device;
use pipeline::{Change, Config, Layer, cores};

use super::plan::{FORMAT, Plan, Variant};
use super::variants::combinations;
use crate::arguments::Experiment;
use crate::catalog::Catalog;
use crate::device::choose_device;
use crate::error::UsageError;
use crate::slurm::batch_script::CORES_PER_GPU;
use crate::train::RunSource;

const DEFAULT_SEEDS: u64 = 3;
const DEFAULT_STAGES: u32 = 4;
const DEFAULT_GAMES: u64 = 100;
const DEFAULT_SIMULATIONS: u32 = 32;

pub(crate) struct Request<'a> {
    pub(super) arguments: &'a Experiment,
    runs: Runs,
}

/// Where the settings of the runs come from.
enum Runs {
    /// The command line has none, so the folder's plan goes on.
    Stored(Plan),
    Described {
        source: Box<RunSource>,
        stored: Option<Plan>,
    },
}

impl<'a> Request<'a> {
    pub fn read(catalog: &Catalog, arguments: &'a Experiment) -> Result<Self> {
        if arguments.train.run.is_some() {
            return Err(UsageError::of("an experiment has no --run: its runs go into the folder that --out names"));
        }
        let describes_runs = !arguments.train.words().is_empty() || !arguments.vary.is_empty();
        let runs = match Plan::find(&arguments.out)? {
            Some(plan) if !describes_runs => Runs::Stored(plan),
            _ if arguments.train.source.is_none() => {
                return Err(UsageError::of("name a preset or a file of settings, as in `experiment connect-four`"));
            }
            stored => {
                // The settings are worked out as for a run that does not exist.
                let address = arguments.out.join("runs").join("new");
                Runs::Described {
                    source: Box::new(RunSource::for_run(catalog, &arguments.train, Some(address))?),
                    stored,
                }
            }
        };
        Ok(Self { arguments, runs })
    }

    pub fn game(&self) -> &str {
        match &self.runs {
            Runs::Stored(plan) => &plan.game,
            Runs::Described { source, .. } => &source.game,
        }
    }

    /// It writes nothing.
    pub fn into_plan<G: Game>(self, game: &Registration<G>) -> Result<Plan> {
        let arguments = self.arguments;
        let mut plan = match self.runs {
            Runs::Stored(plan) => plan,
            Runs::Described { source, stored: None } => new_plan(game, &source, arguments, device_for(arguments)?)?,
            Runs::Described { source, stored: Some(stored) } => {
                check_same_runs(game, &new_plan(game, &source, arguments, stored.device())?, &stored)?;
                stored
            }
        };
        check_same_shares(arguments, &plan)?;
        plan.seeds = arguments.seeds.unwrap_or(plan.seeds);
        plan.games = arguments.games.unwrap_or(plan.games);
        plan.simulations = arguments.simulations.unwrap_or(plan.simulations);
        plan.check_size()?;
        Ok(plan)
    }
}

/// A job's GPU cannot be seen from where it is submitted.
fn device_for(arguments: &Experiment) -> Result<Device> {
    if arguments.jobs.slurm {
        return Ok(if arguments.jobs.gpus == Some(1) { Device::Cuda(0) } else { Device::Cpu });
    }
    choose_device(&arguments.train.settings.machine())
}

fn new_plan<G: Game>(
    game: &Registration<G>,
    source: &RunSource,
    arguments: &Experiment,
    device: Device,
) -> Result<Plan> {
    let fixed = arguments.train.changes_for(game)?;
    if fixed.iter().any(|layer| layer.sets("device") || layer.sets("threads")) {
        return Err(UsageError::of("an experiment takes its device and threads from --device and --threads"));
    }
    // The pool takes the place of each run's own strength checks.
    let mut defaults =
        vec![("strength.games", 0), ("strength.final_games", 0), ("store.models_per_budget", DEFAULT_STAGES)];
    defaults.retain(|(path, _)| !source.file.as_ref().is_some_and(|file| file.sets(path)));

    let mut variants: Vec<Variant> = Vec::new();
    let mut configs: Vec<Config<G::Setup>> = Vec::new();
    for combination in combinations(game, &arguments.vary, &fixed, arguments.one_at_a_time)? {
        let training =
            source.clone().into_training(game).layers(defaults.iter().map(|(path, value)| Layer::of(path, value)));
        let training = training.layers(fixed.clone()).layers(combination.layers()?);
        let (config, _) = training.play_on(&[device]).config()?;
        if let Some(twin) = configs.iter().position(|earlier| *earlier == config) {
            let twin = &variants[twin].label;
            return Err(UsageError::of(format!("--vary: {twin} and {} are the same settings", combination.label)));
        }
        variants.push(Variant { label: combination.label, settings: config.to_ron() });
        configs.push(config);
    }

    let baseline = &configs[0];
    let seeds = arguments.seeds.unwrap_or(DEFAULT_SEEDS);
    let usual_threads = match (arguments.jobs.slurm, device) {
        (true, Device::Cpu) => 1,
        (true, _) => CORES_PER_GPU as usize - 1,
        (false, Device::Cpu) => (cores() / (variants.len() * seeds as usize)).max(1),
        (false, _) => baseline.threads_on(device),
    };
    Ok(Plan {
        format: FORMAT,
        folder: arguments.out.clone(),
        game: G::NAME.to_owned(),
        gpu: if let Device::Cuda(number) = device { Some(number) } else { None },
        threads: arguments.train.settings.threads.map_or(usual_threads, |threads| threads as usize),
        first_seed: baseline.seed,
        seeds,
        stages: baseline.store.models_per_budget,
        games: DEFAULT_GAMES,
        simulations: if G::HIDDEN { 0 } else { DEFAULT_SIMULATIONS },
        variants,
    })
}

fn check_same_runs<G: Game>(game: &Registration<G>, asked: &Plan, stored: &Plan) -> Result<()> {
    if asked.game != stored.game {
        return Err(another_experiment(stored, &format!("it is of {}", stored.game)));
    }
    if asked.variants.len() != stored.variants.len() {
        return Err(another_experiment(stored, &format!("it has {} combinations", stored.variants.len())));
    }
    let device = stored.device();
    for (asked, earlier) in asked.variants.iter().zip(&stored.variants) {
        if let Some(Change { path, old, new, .. }) =
            earlier.config(game, device)?.changes(&asked.config(game, device)?).first()
        {
            return Err(another_experiment(stored, &format!("its {path} is {old}, and not {new}")));
        }
    }
    Ok(())
}

/// Runs can be compared only if they have had the same device and as many threads.
fn check_same_shares(arguments: &Experiment, plan: &Plan) -> Result<()> {
    let settings = &arguments.train.settings;
    if settings.threads.is_some_and(|threads| threads as usize != plan.threads) {
        return Err(another_experiment(plan, &format!("its runs have --threads {}", plan.threads)));
    }
    let names_device = settings.device.is_some() || arguments.jobs.gpus.is_some();
    if names_device && device_for(arguments)? != plan.device() {
        return Err(another_experiment(plan, &format!("its runs are on {}", plan.device())));
    }
    Ok(())
}

fn another_experiment(stored: &Plan, difference: &str) -> anyhow::Error {
    let folder = stored.folder.display();
    UsageError::of(format!("{folder} holds another experiment: {difference}; name another folder with --out"))
}
