use std::collections::{BTreeMap, VecDeque};

use encoding::Spec;
use evaluator::Model;
use game_rules::rand::RngExt;
use game_rules::{Game, ModelVersion, Random, seeded};
use network::{ModelFile, Network};
use replay::{GameRecord, Item, Part, ReplayError, RunStatus, RunStore, Shard, ShardId, Window, WorkerId};

use crate::checkpoint::{Checkpoint, Ledger};
use crate::{Budget, Course, Examples, Limit, Losses, Optimiser, TrainerError};

/// The newest models stay stored, so that a reader of the status still finds the one that it names.
const RECENT_MODELS: usize = 3;

/// The trainer of a run.
pub struct Learner<G: Game> {
    store: RunStore,
    course: Course<G>,
    spec: Spec,
    window: Window<G>,
    optimiser: Optimiser,
    ledger: Ledger,
    next_version: ModelVersion,
    /// The stored models that are not to be kept, oldest first.
    recent: VecDeque<ModelVersion>,
    /// For each worker, whether it is an import.
    imports: BTreeMap<WorkerId, bool>,
    importing: bool,
    notices: Vec<String>,
}

impl<G: Game> Learner<G> {
    /// Goes on from the run's newest good checkpoint, or starts the run.
    pub fn open(store: RunStore, course: Course<G>) -> Result<Self, TrainerError> {
        let (spec, mut notices) = (course.encoder.spec(), Vec::new());
        let network = Network::new(spec.clone(), course.architecture)?;
        let Checkpoint { ledger, window: (earlier, shards), snapshot } =
            Checkpoint::latest(&store, &network, course.seed, &mut notices)?;
        let mut learner = Self {
            optimiser: Optimiser::resume(network, snapshot, course.training.clone(), course.device, course.threads)?,
            window: Window::new(course.window.clone(), earlier),
            next_version: store.models()?.last().map_or(ModelVersion(0), |last| ModelVersion(last.0 + 1)),
            recent: VecDeque::new(),
            imports: BTreeMap::new(),
            importing: false,
            store,
            course,
            spec,
            ledger,
            notices,
        };
        for id in shards {
            if learner.take_in(id)?.is_none() {
                learner.notices.push(format!("{} is missing", learner.store.address_of(Item::Shard(id))));
            }
        }
        Ok(learner)
    }

    /// Sets the budget. An interrupted one with the same limit goes on, and the result says so. Any other starts
    /// anew, and the learning rate warms up again.
    pub fn begin(&mut self, limit: Limit) -> bool {
        let goes_on = self.ledger.budget.limit == limit && self.progress() < 1.0;
        if !goes_on {
            (self.ledger.budget, self.ledger.iteration_start) = (Budget::new(limit), self.ledger.status.games);
        }
        goes_on
    }

    /// Counts wall time against the budget.
    pub fn spend(&mut self, seconds: f64) {
        self.ledger.budget.seconds += seconds;
        self.ledger.status.seconds += seconds;
    }

    /// The budget, and how much of it is spent.
    pub fn budget(&self) -> &Budget {
        &self.ledger.budget
    }

    /// The share of the budget that is spent.
    pub fn progress(&self) -> f64 {
        self.ledger.budget.progress(self.steps_owed())
    }

    /// The counters, as the next status will have them.
    pub fn status(&self) -> &RunStatus {
        &self.ledger.status
    }

    /// The games taken in during this iteration.
    pub fn iteration_games(&self) -> u64 {
        self.ledger.status.games - self.ledger.iteration_start
    }

    /// What it has passed over since the last call, in words for people.
    pub fn take_notices(&mut self) -> Vec<String> {
        std::mem::take(&mut self.notices)
    }

    /// Takes in new shards, until there are no more or this iteration has `games` games.
    ///
    /// Imported shards come first, and only as they are learnt from, so that none passes through the window unused.
    /// Their games belong to no iteration.
    pub fn ingest(&mut self, games: u64) -> Result<(), TrainerError> {
        for worker in self.store.workers()? {
            if !self.imports.contains_key(&worker) {
                self.imports.insert(worker, self.store.imported_game(worker)?.is_some());
            }
        }
        let (imports, players): (Vec<_>, Vec<_>) = self.imports.clone().into_iter().partition(|&(_, imports)| imports);
        self.importing &= self.steps_owed() > 0;
        for (worker, _) in imports {
            while !self.importing {
                let Some(games) = self.take_next(worker)? else { break };
                self.ledger.iteration_start += games;
                self.importing = self.steps_owed() > 0;
            }
        }
        for (worker, _) in players {
            while !self.importing && self.iteration_games() < games {
                let Some(games) = self.take_next(worker)? else { break };
                self.ledger.budget.games += games;
            }
        }
        Ok(())
    }

    /// Whether it is learning from imported games, and so has no use yet for self-play.
    pub fn is_importing(&self) -> bool {
        self.importing
    }

    /// Takes in a worker's next shard if it is stored, and gives its games.
    fn take_next(&mut self, worker: WorkerId) -> Result<Option<u64>, TrainerError> {
        let (sequence, before) = (self.ledger.cursors.get(&worker.0).copied().unwrap_or(0), self.window.total());
        let Some((games, samples)) = self.take_in(ShardId { worker, sequence })? else { return Ok(None) };
        let (ledger, reuse) = (&mut self.ledger, self.course.training.reuse);
        ledger.cursors.insert(worker.0, sequence + 1);
        ledger.status.games += games;
        ledger.status.samples += samples;
        // Uses that a sample missed before it left the window are not made up for on others.
        let most = reuse * self.window.len(Part::Training) as f64 + self.course.training.batch_size as f64;
        ledger.credit = (ledger.credit + reuse * (self.window.total() - before) as f64).min(most);
        Ok(Some(games))
    }

    /// Adds a shard to the window if it is stored, and gives its games and samples. A damaged one has none.
    fn take_in(&mut self, id: ShardId) -> Result<Option<(u64, u64)>, TrainerError> {
        let Some(bytes) = self.store.read(Item::Shard(id))? else { return Ok(None) };
        let file = || self.store.address_of(Item::Shard(id));
        match Shard::from_bytes(&bytes).and_then(|shard| self.window.add(id, &shard).map(|()| shard.games)) {
            Ok(games) => Ok(Some((games.len() as u64, games.iter().map(GameRecord::samples).sum::<usize>() as u64))),
            Err(error @ ReplayError::Damaged(_)) => {
                self.notices.push(format!("passed over {}: {error}", file()));
                Ok(Some((0, 0)))
            }
            Err(error) => Err(TrainerError::Unusable { file: file(), cause: error.to_string() }),
        }
    }

    /// The steps that the cap on reuse allows now.
    pub fn steps_owed(&self) -> u64 {
        if self.window.len(Part::Training) == 0 {
            0
        } else {
            self.ledger.credit as u64 / self.course.training.batch_size as u64
        }
    }

    /// Makes a step if one is owed, and says whether it did.
    pub fn step(&mut self) -> Result<bool, TrainerError> {
        let (owed, course, ledger) = (self.steps_owed(), &self.course, &mut self.ledger);
        if owed == 0 {
            return Ok(false);
        }
        let (rate, number) = (
            course.training.learning_rate * ledger.budget.rate(owed, course.training.warmup_steps),
            ledger.status.steps,
        );
        let source = Source { course, spec: &self.spec, window: &self.window };
        self.optimiser.step(rate, |part, rows| {
            source.draw(Part::Training, rows, &mut seeded(&[course.seed, number, part as u64]))
        })?;
        ledger.credit -= course.training.batch_size as f64;
        ledger.status.steps += 1;
        ledger.budget.steps += 1;
        Ok(true)
    }

    /// The mean losses of the steps since the last call, if there were any.
    pub fn take_losses(&mut self) -> Result<Option<Losses>, TrainerError> {
        self.optimiser.take_losses()
    }

    /// The losses on about `samples` samples of the window's held-out games, if it has any.
    pub fn validate(&self, samples: usize) -> Result<Option<Losses>, TrainerError> {
        if self.window.len(Part::HeldOut) == 0 {
            return Ok(None);
        }
        let (source, rows) = (
            Source { course: &self.course, spec: &self.spec, window: &self.window },
            self.course.training.batch_size.min(256),
        );
        let random = &mut seeded(&[self.course.seed]);
        self.optimiser
            .losses_on((0..samples.div_ceil(rows).max(1)).map(|_| source.draw(Part::HeldOut, rows, random)))
            .map(Some)
    }

    /// The optimiser, with the current weights and its timing.
    pub fn optimiser(&self) -> &Optimiser {
        &self.optimiser
    }

    /// The weights as they are now, as the model that [`publish`](Self::publish) would store next.
    pub fn model(&self) -> Result<Model, TrainerError> {
        Ok(ModelFile::new(self.optimiser.network().clone(), self.next_version, self.optimiser.weights()).to_model()?)
    }

    /// Stores the current weights as the newest model, and deletes one that is neither recent nor kept.
    pub fn publish(&mut self) -> Result<Model, TrainerError> {
        let model = self.model()?;
        self.store.write(Item::Model(model.version), model.bytes.to_vec())?;
        self.next_version.0 += 1;
        (self.ledger.status.model_version, self.ledger.status.progress) = (model.version, self.progress());
        self.store.set_status(&self.ledger.status)?;
        if !self.ledger.status.kept_models.contains(&model.version) {
            self.recent.push_back(model.version);
        }
        self.prune(RECENT_MODELS)?;
        Ok(model)
    }

    fn prune(&mut self, left: usize) -> Result<(), ReplayError> {
        self.recent
            .drain(..self.recent.len().saturating_sub(left))
            .try_for_each(|version| self.store.delete(Item::Model(version)))
    }

    /// Ends an iteration of `games` games with a model that is kept, and a checkpoint.
    pub fn end_iteration(&mut self, games: u64) -> Result<Model, TrainerError> {
        self.ledger.iteration_start += games.min(self.iteration_games());
        self.ledger.status.iterations += 1;
        self.keep()
    }

    /// Leaves the run as it should stand while nothing trains: a checkpoint, and only kept models, the last of them
    /// with the current weights.
    pub fn close(&mut self) -> Result<Model, TrainerError> {
        let model = self.keep()?;
        self.prune(0)?;
        Ok(model)
    }

    /// Holds self-play to a kept model until the next promotion.
    pub fn promote(&mut self, version: ModelVersion) -> Result<(), TrainerError> {
        self.ledger.status.promoted = Some(version);
        self.store.set_status(&self.ledger.status)?;
        self.checkpoint()
    }

    /// The model that self-play is held to. If none can be read, the current weights are kept and promoted.
    pub fn promoted(&mut self) -> Result<Model, TrainerError> {
        if let Some(version) = self.ledger.status.promoted
            && let Some(bytes) = self.store.read(Item::Model(version))?
            && ModelFile::from_bytes(&bytes).is_ok()
        {
            return Ok(Model { version, bytes: bytes.into() });
        }
        self.ledger.status.promoted = Some(self.next_version);
        self.keep()
    }

    /// Lets self-play follow every model from the next one on.
    pub fn end_promotions(&mut self) {
        self.ledger.status.promoted = None;
    }

    fn keep(&mut self) -> Result<Model, TrainerError> {
        self.ledger.status.kept_models.push(self.next_version);
        let model = self.publish()?;
        self.checkpoint()?;
        Ok(model)
    }

    /// Stores all that is needed to go on exactly from here.
    pub fn checkpoint(&self) -> Result<(), TrainerError> {
        let checkpoint = Checkpoint {
            ledger: self.ledger.clone(),
            window: self.window.contents(),
            snapshot: self.optimiser.snapshot(),
        };
        checkpoint.write(&self.store, self.optimiser.network())
    }
}

/// Draws samples from a window and encodes each under a random symmetry.
struct Source<'a, G: Game> {
    course: &'a Course<G>,
    spec: &'a Spec,
    window: &'a Window<G>,
}

impl<G: Game> Source<'_, G> {
    fn draw(&self, part: Part, rows: usize, random: &mut Random) -> Examples {
        let mut examples = Examples::new(self.spec);
        examples.features.reserve(rows * examples.width);
        for _ in 0..rows {
            let Some(sample) = self.window.sample(part, random) else { break };
            let symmetry = random.random_range(0..self.spec.symmetries);
            examples.push(&*self.course.encoder, &sample, symmetry);
        }
        examples
    }
}
