//! One game in flight, and its record so far.

use game_rules::rand::RngExt;
use game_rules::{
    Game, ModelVersion, Random, Scoring, Seat, Status, Transcript, random_move, random_sensible_move, seeded,
};
use mcts::{Decision, Search, SearchConfig};
use replay::{End, GameRecord, Ply};

use crate::Job;
use crate::batches::Batches;

/// The seats of a job's [`Opponent`](crate::Opponent) in one game.
struct OpponentSeats<G: Game> {
    /// The only seat that is not the opponent's.
    learner: Seat,
    /// It has no simulations, so it only fetches the policy.
    search: Search<G>,
}

impl<G: Game> OpponentSeats<G> {
    fn draw(seats: usize, random: &mut Random) -> Box<Self> {
        let mut policy_alone = SearchConfig::default();
        policy_alone.simulations = 0;
        let learner = Seat::new(random.random_range(0..seats));
        Box::new(Self { learner, search: Search::new(policy_alone) })
    }
}

/// Whose search chooses a move.
#[derive(Clone, Copy, PartialEq)]
enum Searcher {
    Learner,
    /// The learner's search with no simulations, in a game that is decided.
    LearnersPolicy,
    Opponent,
}

pub(crate) struct ActiveGame<G: Game> {
    pub search: Search<G>,
    random: Random,
    /// The model that made the latest evaluation.
    model: Option<ModelVersion>,
    start: G,
    plies: Vec<Ply>,
    state: G,
    /// The random moves of the opening that are still to be played.
    opening_moves_left: u32,
    searched_plies: u32,
    /// Whether the last search has found a clear winner.
    is_decided: bool,
    /// Who has started a search whose move has not yet been played.
    searcher: Option<Searcher>,
    opponent: Option<Box<OpponentSeats<G>>>,
    /// The stored game whose moves this one follows, if it is a reanalysis.
    stored: Option<Box<Transcript<G>>>,
}

impl<G: Game> ActiveGame<G> {
    /// Game `number` of a job. It takes over `search`, so that the memory of an earlier game's tree is used again.
    pub fn new(job: &Job<G>, number: u64, search: Search<G>) -> Self {
        let mut random = seeded(&[job.seed, number]);
        let state = G::start(&job.setup, &mut random);
        let opening_moves_left = random.random_range(0..=job.config.opening_plies);
        let opponent = job.opponent.is_some().then(|| OpponentSeats::draw(state.seats(), &mut random));
        Self {
            search,
            random,
            model: None,
            start: state.clone(),
            plies: Vec::new(),
            state,
            opening_moves_left,
            searched_plies: 0,
            is_decided: false,
            searcher: None,
            opponent,
            stored: None,
        }
    }

    /// Makes a game that has not begun follow a stored one. The positions that were samples there are searched again.
    pub fn reanalyse(&mut self, stored: Transcript<G>) {
        self.start = stored.start.clone();
        self.state = stored.start.clone();
        self.stored = Some(Box::new(stored));
    }

    /// Makes the random opening last for a random share of the length of a random game.
    pub fn start_partway(&mut self, job: &Job<G>) {
        let mut state = self.state.clone();
        let mut length = 0;
        while let Some(chosen) = random_move(&state, &mut self.random) {
            if length >= job.config.max_plies {
                break;
            }
            state.play(chosen);
            length += 1;
        }
        self.opening_moves_left = self.random.random_range(0..length.max(1));
    }

    /// The number of moves so far that the search chose among several.
    pub fn searched_plies(&self) -> u32 {
        self.searched_plies
    }

    /// Backs up the evaluations that have come for this game's leaves. `slot` is the game's number in the batch.
    #[inline]
    pub fn absorb_evaluations(&mut self, slot: usize, leaves: &mut Batches<G>) {
        let evaluated_by = leaves.learner.absorb(slot, &mut self.search);
        self.model = evaluated_by.or(self.model);
        if let Some((opponent, leaves)) = self.opponent.as_mut().zip(leaves.opponent.as_mut()) {
            leaves.absorb(slot, &mut opponent.search);
        }
    }

    /// Adds this game's next leaves to the batch, and returns the number of simulations that this made.
    #[inline]
    pub fn gather_leaves(&mut self, slot: usize, leaves: &mut Batches<G>) -> u32 {
        if self.searcher == Some(Searcher::Opponent)
            && let Some((opponent, leaves)) = self.opponent.as_mut().zip(leaves.opponent.as_mut())
        {
            leaves.gather(slot, &mut opponent.search, &mut self.random);
            return 0;
        }
        let simulations_before = self.search.simulations();
        leaves.learner.gather(slot, &mut self.search, &mut self.random);
        self.search.simulations() - simulations_before
    }

    /// Whether a search of this game is under way, and needs more evaluations.
    #[inline]
    pub fn is_waiting(&self) -> bool {
        match self.searcher {
            Some(Searcher::Learner | Searcher::LearnersPolicy) => !self.search.is_done(),
            Some(Searcher::Opponent) => self.opponent.as_ref().is_some_and(|opponent| !opponent.search.is_done()),
            None => false,
        }
    }

    /// Plays moves until a search has work to do. If the game ends first, it returns the record.
    pub fn advance(&mut self, job: &Job<G>) -> Option<GameRecord<G>> {
        loop {
            if self.is_waiting() {
                return None;
            }
            match self.searcher.take() {
                Some(Searcher::Learner) => self.play_searched_move(job),
                Some(Searcher::LearnersPolicy) => self.play_policys_move(),
                Some(Searcher::Opponent) => self.play_opponents_move(),
                None => {}
            }

            let status = self.state.status();
            if status == Status::Over {
                return Some(self.take_record(End::Finished));
            }
            if self.plies.len() >= job.config.max_plies as usize {
                return Some(self.take_record(End::Cut));
            }

            if let Some(stored) = &self.stored {
                let ply = self.plies.len();
                let Some(&chosen) = stored.moves.get(ply) else { return Some(self.take_record(End::Cut)) };
                if stored.no_target.contains(&ply) {
                    self.play(chosen, Ply::unsearched(G::move_code(chosen)));
                } else {
                    self.search.start(&self.state, &mut self.random);
                    self.searcher = Some(Searcher::Learner);
                }
                continue;
            }

            let is_opening_move = status != Status::Chance && self.opening_moves_left > 0;
            if is_opening_move {
                self.opening_moves_left -= 1;
            }
            if is_opening_move || status == Status::Chance {
                let chosen = random_sensible_move(&self.state, &mut self.random)?;
                self.play(chosen, Ply::unsearched(G::move_code(chosen)));
            } else if let Some(opponent) = &mut self.opponent
                && status != Status::Turn(opponent.learner)
            {
                opponent.search.start(&self.state, &mut self.random);
                self.searcher = Some(Searcher::Opponent);
            } else if self.skips_search(job) {
                self.search.start_without_simulations(&self.state, &mut self.random);
                self.searcher = Some(Searcher::LearnersPolicy);
            } else {
                self.search.start(&self.state, &mut self.random);
                self.searcher = Some(Searcher::Learner);
            }
        }
    }

    fn skips_search(&mut self, job: &Job<G>) -> bool {
        let share = job.config.decided_share;
        self.is_decided && share < 1.0 && job.uses_search() && !self.random.random_bool(share)
    }

    fn play_policys_move(&mut self) {
        let of_policy = self.search.decide(0.0, &mut self.random).chosen;
        let winning = if G::HIDDEN { None } else { self.state.winning_move() };
        let chosen = winning.unwrap_or(of_policy);
        self.play(chosen, Ply::unsearched(G::move_code(chosen)));
    }

    fn play_opponents_move(&mut self) {
        let Some(opponent) = &mut self.opponent else { return };
        let chosen = opponent.search.decide(0.0, &mut self.random).chosen;
        self.play(chosen, Ply::unsearched(G::move_code(chosen)));
    }

    fn play_searched_move(&mut self, job: &Job<G>) {
        let decision = self.search.decide(self.temperature(job), &mut self.random);
        let was_forced = decision.moves.len() <= 1;
        if was_forced {
            self.play(decision.chosen, Ply::unsearched(G::move_code(decision.chosen)));
            return;
        }
        let mut ply = self.ply_with_targets(job, &decision);
        let mut chosen = decision.chosen;
        if let Some(stored) = &self.stored {
            chosen = stored.moves[self.plies.len()];
            ply.code = G::move_code(chosen);
            ply.probability = None;
        }
        self.searched_plies += 1;
        self.is_decided =
            G::SCORING == Scoring::WinLoss && ply.values.iter().any(|&value| value > job.config.decided_at);
        self.play(chosen, ply);
    }

    fn temperature(&self, job: &Job<G>) -> f32 {
        if !job.uses_search() {
            // Policy gradient needs moves that are drawn from the policy itself.
            1.0
        } else if self.searched_plies < job.config.temperature_plies {
            job.config.temperature
        } else {
            0.0
        }
    }

    fn ply_with_targets(&self, job: &Job<G>, decision: &Decision<G::Move>) -> Ply {
        let mut ply = Ply::unsearched(G::move_code(decision.chosen));
        if job.uses_search() {
            let policy = decision.moves.iter().map(|root_move| (G::move_code(root_move.chosen), root_move.policy));
            ply = ply.with_policy(policy);
        }
        if let Some(values) = decision.values {
            ply.values = values.0[..self.state.seats()].to_vec();
        }
        ply.probability = Some(decision.probability);
        ply.model = self.model;
        ply
    }

    fn play(&mut self, chosen: G::Move, ply: Ply) {
        self.state.play(chosen);
        self.search.advance(chosen);
        self.plies.push(ply);
    }

    fn take_record(&mut self, end: End) -> GameRecord<G> {
        GameRecord::new(self.start.clone(), std::mem::take(&mut self.plies), end)
    }
}
