//! Searches many positions at once.

use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;

use evaluator::{EvaluatorError, LeafBatch};
use game_rules::{Game, Random, seeded};
use mcts::{Decision, Search};

use crate::MctsPlayer;
use crate::inference::Inference;
use crate::player::Timer;
use crate::threads::run_on_threads;

/// Searches positions in batches, and returns each one's decision in order. Each position must be a seat's turn.
///
/// Every search starts anew from `seed`, so that its decision does not depend on the other positions.
pub fn analyse<G: Game>(
    player: &MctsPlayer<G>,
    positions: &[G],
    threads: usize,
    seed: u64,
) -> Result<Vec<Decision<G::Move>>, EvaluatorError> {
    analyse_until(player, positions, threads, seed, || false)
}

/// Like [`analyse`], but it calls `should_stop` before each batch. Once told to stop, it returns the decisions up to
/// the first position that was not finished, so that quick positions are not favoured.
pub fn analyse_until<G: Game>(
    player: &MctsPlayer<G>,
    positions: &[G],
    threads: usize,
    seed: u64,
    should_stop: impl Fn() -> bool + Sync,
) -> Result<Vec<Decision<G::Move>>, EvaluatorError> {
    positions.iter().try_for_each(|state| player.check(state))?;
    let threads = threads.min(positions.len()).max(1);
    let slot_count = player.searches_in_flight().min(positions.len().div_ceil(threads));
    let analysis = Analysis { player, positions, seed, next_position: AtomicUsize::new(0) };
    let by_thread =
        run_on_threads(threads, || EvaluatorError::catching(|| analysis.search_positions(slot_count, &should_stop)))?;

    let mut answers: Vec<Answer<G>> = by_thread.into_iter().flatten().collect();
    answers.sort_by_key(|answer| answer.position);
    let mut decisions = Vec::new();
    for answer in answers {
        if answer.position != decisions.len() {
            break;
        }
        decisions.push(answer.decision);
    }
    Ok(decisions)
}

/// A decision, and the index of the position that it is for.
struct Answer<G: Game> {
    position: usize,
    decision: Decision<G::Move>,
}

/// One of a thread's searches, which takes one position after another.
struct Slot<G: Game> {
    /// The slot's number in the batch.
    number: usize,
    search: Search<G>,
    random: Random,
    /// The index of the position that is being searched.
    position: Option<usize>,
    /// The time of that position's search.
    timer: Timer,
}

/// What the threads of an analysis share.
struct Analysis<'a, G: Game> {
    player: &'a MctsPlayer<G>,
    positions: &'a [G],
    seed: u64,
    next_position: AtomicUsize,
}

impl<G: Game> Analysis<'_, G> {
    /// One thread's loop, which runs until no position is left or it is told to stop.
    fn search_positions(
        &self,
        slot_count: usize,
        should_stop: &dyn Fn() -> bool,
    ) -> Result<Vec<Answer<G>>, EvaluatorError> {
        let mut inference = Inference::new(self.player)?;
        let mut slots: Vec<Slot<G>> = (0..slot_count).map(|number| self.empty_slot(number)).collect();
        let mut answers = Vec::new();
        loop {
            for slot in &mut slots {
                inference.leaves.absorb(slot.number, &mut slot.search);
                self.take_turn(slot, &mut inference.leaves, &mut answers);
            }
            if should_stop() {
                return Ok(answers);
            }
            let had_leaves = inference.submit()?;
            if !had_leaves {
                return Ok(answers);
            }
            inference.receive()?;
        }
    }

    fn empty_slot(&self, number: usize) -> Slot<G> {
        let search = self.player.new_search();
        Slot { number, search, random: seeded(&[]), position: None, timer: self.player.start_timer(None) }
    }

    /// Searches in one slot until it has to wait for evaluations, or no position is left.
    fn take_turn(&self, slot: &mut Slot<G>, leaves: &mut LeafBatch<G>, answers: &mut Vec<Answer<G>>) {
        loop {
            if slot.position.is_none() {
                self.start_next_position(slot);
            }
            let Some(position) = slot.position else { return };

            leaves.gather(slot.number, &mut slot.search, &mut slot.random);
            if !slot.search.is_done() {
                return;
            }
            if slot.timer.has_finished(&mut slot.search) {
                let decision = slot.search.decide(0.0, &mut slot.random);
                answers.push(Answer { position, decision });
                slot.position = None;
            }
        }
    }

    fn start_next_position(&self, slot: &mut Slot<G>) {
        let position = self.next_position.fetch_add(1, Relaxed);
        if let Some(state) = self.positions.get(position) {
            slot.position = Some(position);
            slot.random = seeded(&[self.seed]);
            slot.search.start(state, &mut slot.random);
            slot.timer = self.player.start_timer(None);
        }
    }
}
