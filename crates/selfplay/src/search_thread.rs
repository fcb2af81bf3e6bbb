//! The loop of one search thread, which keeps many games in flight and batches their leaves.

use evaluator::{Engine, EngineConfig, EvaluatorError};
use game_rules::Game;
use mcts::Search;

use crate::Job;
use crate::active_game::ActiveGame;
use crate::batches::{Batches, Ports};
use crate::game_channel::GameSender;
use crate::play_state::PlayState;
use crate::reanalysis::ReanalysisQueue;

/// A slot's turn ends after this many games, so that it ends even if no game ever needs an evaluation.
const MAX_GAMES_PER_TURN: u32 = 2;

/// Picks this share of all numbers, evenly spaced.
fn is_among_share(number: u64, share: f64) -> bool {
    let picked_below = |number: u64| (number as f64 * share) as u64;
    picked_below(number + 1) > picked_below(number)
}

/// The games that share a batch.
struct Group<G: Game> {
    /// A slot holds one game after another, and is `None` once the job has no more games to start.
    slots: Vec<Option<ActiveGame<G>>>,
    leaves: Batches<G>,
    /// The slot that has the first turn in the next batch, so that full batches leave out each slot in turn.
    first_slot: usize,
}

/// The work that went into one batch. It is added to the shared counters once, to keep them out of the inner loop.
#[derive(Default)]
struct SearchWork {
    searches: u64,
    simulations: u64,
}

pub(crate) struct SearchThread<'a, G: Game> {
    pub job: &'a Job<G>,
    pub state: &'a PlayState,
    pub sender: &'a GameSender<G>,
    pub stored_games: &'a ReanalysisQueue<G>,
}

impl<G: Game> SearchThread<'_, G> {
    /// Plays until the job has no more games, or until it is told to stop.
    pub fn run(&self, engine: &Engine) -> Result<(), EvaluatorError> {
        let mut ports = Ports::open(self.job, engine)?;
        let mut groups = self.start_groups(engine.config());
        while !groups.is_empty() {
            for group in &mut groups {
                let goes_on = self.state.signal.wait_while_paused();
                if !goes_on {
                    return Ok(());
                }
                group.leaves.receive(&mut ports)?;
                self.fill_batch(group);
                group.leaves.submit(&mut ports)?;
            }
            groups.retain(|group| group.slots.iter().any(Option::is_some));
        }
        Ok(())
    }

    /// Starts this thread's first games, and divides them evenly into groups.
    fn start_groups(&self, config: &EngineConfig) -> Vec<Group<G>> {
        let mut slot_count = self.job.config.games_per_thread;
        if let Some(games) = self.job.games {
            let fair_share = (games as usize).div_ceil(self.job.threads.max(1));
            slot_count = slot_count.min(fair_share);
        }
        // With a group for each lane and one more to work on, neither search nor inference waits for the other.
        let group_count = (config.lanes + 1).min(slot_count);

        let mut groups = Vec::with_capacity(group_count);
        for index in 0..group_count {
            let size = (slot_count - index).div_ceil(group_count);
            let mut slots = Vec::with_capacity(size);
            for _ in 0..size {
                slots.push(self.start_first_game());
            }
            let leaves = Batches::new(self.job, config.batch_size);
            groups.push(Group { slots, leaves, first_slot: 0 });
        }
        groups
    }

    /// Games that start together end together, in waves. So in endless play each slot's first game starts partway.
    fn start_first_game(&self) -> Option<ActiveGame<G>> {
        let mut game = self.start_game(Search::new(self.job.search.clone()))?;
        if self.job.games.is_none() {
            game.start_partway(self.job);
        }
        Some(game)
    }

    /// Starts the job's next game, if it has any left.
    fn start_game(&self, search: Search<G>) -> Option<ActiveGame<G>> {
        let number = self.state.take_game_number();
        if self.job.games.is_some_and(|games| number >= games) {
            return None;
        }
        let mut game = ActiveGame::new(self.job, number, search);
        if is_among_share(number, self.job.config.reanalysis)
            && let Some(stored) = self.stored_games.pop()
        {
            game.reanalyse(stored);
        }
        Some(game)
    }

    /// Gives each game its evaluations from the last batch, and a turn to add leaves to the next one while it has room.
    fn fill_batch(&self, group: &mut Group<G>) {
        let mut work = SearchWork::default();
        let slot_count = group.slots.len();
        let first_slot = group.first_slot;
        for index in (first_slot..slot_count).chain(0..first_slot) {
            if let Some(Some(next_game)) = group.slots.get(index + 1) {
                next_game.search.prefetch();
            }

            let slot = &mut group.slots[index];
            if let Some(game) = slot {
                game.absorb_evaluations(index, &mut group.leaves);
            }
            if !group.leaves.learner.is_full() {
                self.take_turn(slot, index, &mut group.leaves, &mut work);
                group.first_slot = (index + 1) % slot_count;
            }
        }
        self.state.count_search_work(work.searches, work.simulations);
    }

    /// Plays in one slot until its search has to wait for evaluations. A game that ends is replaced by a new one.
    fn take_turn(
        &self,
        slot: &mut Option<ActiveGame<G>>,
        index: usize,
        leaves: &mut Batches<G>,
        work: &mut SearchWork,
    ) {
        let mut games_ended = 0;
        while games_ended < MAX_GAMES_PER_TURN
            && let Some(game) = slot
        {
            let searched_before = game.searched_plies();
            let finished = game.advance(self.job);
            work.searches += u64::from(game.searched_plies() - searched_before);

            if let Some(record) = finished {
                self.state.count_game(record.samples());
                self.sender.send(record);
                games_ended += 1;
                if let Some(ended) = slot.take() {
                    *slot = self.start_game(ended.search);
                }
                continue;
            }

            let simulations = game.gather_leaves(index, leaves);
            work.simulations += u64::from(simulations);
            if game.is_waiting() {
                return;
            }
        }
    }
}
