//! One game in flight, and its record so far.

use game_rules::rand::RngExt;
use game_rules::{Game, ModelVersion, Random, Status, random_move, random_sensible_move, seeded};
use mcts::{Decision, Search};
use replay::{End, GameRecord, Ply};

use crate::Job;

pub(crate) struct Table<G: Game> {
    pub search: Search<G>,
    pub random: Random,
    /// The model of the latest evaluation.
    pub model: Option<ModelVersion>,
    record: GameRecord<G>,
    state: G,
    opening_left: u32,
    pub searched_plies: u32,
    searching: bool,
}

impl<G: Game> Table<G> {
    /// Game `number` of a job. It takes over a search, and so the memory of its tree.
    pub fn new(job: &Job<G>, number: u64, search: Search<G>) -> Self {
        let mut random = seeded(&[job.seed, number]);
        let state = G::start(&job.setup, &mut random);
        let opening_left = random.random_range(0..=job.config.opening_plies);
        let record = GameRecord::new(state.clone(), Vec::new(), End::Finished);
        Self { search, random, model: None, record, state, opening_left, searched_plies: 0, searching: false }
    }

    /// Lengthens the random opening to a random share of what a random game would last.
    pub fn partway(mut self, job: &Job<G>) -> Self {
        let (mut state, mut length) = (self.state.clone(), 0);
        while let Some(chosen) = random_move(&state, &mut self.random).filter(|_| length < job.config.max_plies) {
            state.play(chosen);
            length += 1;
        }
        self.opening_left = self.random.random_range(0..length.max(1));
        self
    }

    /// Plays on until a search has work to do, or returns the record if the game ends first.
    pub fn play_on(&mut self, job: &Job<G>) -> Option<GameRecord<G>> {
        loop {
            if self.searching && !self.search.is_done() {
                return None;
            }
            if std::mem::take(&mut self.searching) {
                let warm = self.searched_plies < job.config.temperature_plies;
                let temperature = match (job.searches(), warm) {
                    (false, _) => 1.0,
                    (true, true) => job.config.temperature,
                    (true, false) => 0.0,
                };
                let decision = self.search.decide(temperature, &mut self.random);
                let ply = self.ply(job, &decision);
                self.searched_plies += u32::from(decision.moves.len() > 1);
                self.play(decision.chosen, ply);
            }
            let status = self.state.status();
            if status == Status::Over || self.record.plies.len() >= job.config.max_plies as usize {
                let end = if status == Status::Over { End::Finished } else { End::Cut };
                return Some(GameRecord::new(self.record.start.clone(), std::mem::take(&mut self.record.plies), end));
            }
            if status == Status::Chance || self.opening_left > 0 {
                self.opening_left -= u32::from(status != Status::Chance);
                let chosen = random_sensible_move(&self.state, &mut self.random)?;
                self.play(chosen, Ply::unsearched(G::move_code(chosen)));
            } else {
                self.search.start(&self.state, &mut self.random);
                self.searching = true;
            }
        }
    }

    fn ply(&self, job: &Job<G>, decision: &Decision<G::Move>) -> Ply {
        let mut ply = Ply::unsearched(G::move_code(decision.chosen));
        if decision.moves.len() > 1 {
            if job.searches() {
                ply = ply.with_policy(decision.moves.iter().map(|root| (G::move_code(root.chosen), root.policy)));
            }
            ply.values = decision.values.map_or(Vec::new(), |values| values.0[..self.state.seats()].to_vec());
            (ply.probability, ply.model) = (Some(decision.probability), self.model);
        }
        ply
    }

    fn play(&mut self, chosen: G::Move, ply: Ply) {
        self.state.play(chosen);
        self.search.advance(chosen);
        self.record.plies.push(ply);
    }
}
