//! Searches a board game in slices of time, so that the page can show each slice's result, or move on.

use std::time::Duration;

use anyhow::{Result, ensure};
use arena::{MctsPlayer, SearchSession};
use game_rules::{Seat, Status, Transcript};
use games::{Analysis, StoredModel, TrainedRules};
use serde::Serialize;
use web_time::Instant;

use super::board_game::BoardGame;
use super::record::Record;

/// The memory of a graph in mebibytes, which a phone can spare.
const GRAPH_MEMORY: u32 = 128;
/// The simulations behind each point of the chart of values.
const ESTIMATE_SIMULATIONS: u64 = 24;

#[derive(Serialize)]
struct MoveThoughts {
    text: String,
    prior: f32,
    visits: u32,
    /// For the mover.
    value: Option<f32>,
    proven: Option<u16>,
}

/// What a search thinks so far.
#[derive(Serialize)]
pub(crate) struct Thoughts {
    /// The move that it would play.
    choice: String,
    /// The position's value for the first seat.
    value: Option<f32>,
    /// The most visited come first.
    moves: Vec<MoveThoughts>,
    simulations: u64,
    seconds: f64,
    proven: bool,
    warning: Option<String>,
}

/// Hides the type of the game. A record is given as its JSON.
pub(crate) trait BoardSearch {
    /// The start of a game under the rules that the model was trained on.
    fn opening(&self) -> Result<Record>;

    /// Starts on the last position of a record. With `afresh` it uses nothing that it has found before.
    fn start(&mut self, record: &str, afresh: bool) -> Result<()>;

    /// Searches on for this long, or until it has made `most` simulations since the start.
    fn think(&mut self, time: Duration, most: u64, temperature: f32) -> Result<Thoughts>;

    /// The first seat's value of a record's last position, by a short search that leaves the other one alone.
    fn estimate(&mut self, record: &str) -> Result<Option<f32>>;
}

pub(super) struct Searcher<G: BoardGame> {
    session: SearchSession<G>,
    estimator: SearchSession<G>,
    rules: TrainedRules,
    /// The position that `session` has started on, and when.
    started: Option<(G, Instant)>,
}

impl<G: BoardGame> Searcher<G> {
    pub fn new(model: &StoredModel, seed: u64) -> Result<Self> {
        let mut model = model.ready(&G::registration())?;
        model.search.memory = GRAPH_MEMORY;
        let player = MctsPlayer::new(model.encoder, model.engine, model.search);
        let session = || SearchSession::new(&player, 1, seed);
        Ok(Self { session: session()?, estimator: session()?, rules: model.rules, started: None })
    }
}

impl<G: BoardGame> BoardSearch for Searcher<G> {
    fn opening(&self) -> Result<Record> {
        Record::opening::<G>(&self.rules.setup::<G>()?)
    }

    fn start(&mut self, record: &str, afresh: bool) -> Result<()> {
        self.started = None;
        let game: Transcript<G> = Record::read(record)?;
        let state = game.end();
        ensure!(state.status() != Status::Over, "the game is over");
        if afresh {
            self.session.forget()?;
        }
        self.session.start(&game, &[])?;
        self.started = Some((state, Instant::now()));
        Ok(())
    }

    fn think(&mut self, time: Duration, most: u64, temperature: f32) -> Result<Thoughts> {
        let Some((state, started)) = &self.started else { anyhow::bail!("no search has been started") };
        let began = Instant::now();
        search_while(&mut self.session, most, || began.elapsed() < time)?;

        let decision = self.session.decide(temperature);
        let analysis = Analysis::new(state, &decision);
        let mut moves = Vec::new();
        for root in analysis.moves {
            let (prior, visits, value, proven) = (root.prior, root.visits, root.value, root.proven);
            moves.push(MoveThoughts { text: root.text, prior, visits, value, proven });
        }
        moves.sort_by(|one, other| other.visits.cmp(&one.visits).then(other.prior.total_cmp(&one.prior)));
        Ok(Thoughts {
            choice: analysis.best,
            value: decision.values.map(|values| values[Seat::new(0)]),
            moves,
            simulations: self.session.simulations(),
            seconds: started.elapsed().as_secs_f64(),
            proven: self.session.graph().is_proven(),
            warning: self.rules.warning(state),
        })
    }

    fn estimate(&mut self, record: &str) -> Result<Option<f32>> {
        let game: Transcript<G> = Record::read(record)?;
        let state = game.end();
        if state.status() == Status::Over {
            return Ok(Some(state.result()[Seat::new(0)]));
        }
        self.estimator.forget()?;
        self.estimator.start(&game, &[])?;
        search_while(&mut self.estimator, ESTIMATE_SIMULATIONS, || true)?;
        Ok(self.estimator.decide(0.0).values.map(|values| values[Seat::new(0)]))
    }
}

fn search_while<G: BoardGame>(session: &mut SearchSession<G>, most: u64, has_time: impl Fn() -> bool) -> Result<()> {
    while session.simulations() < most && !session.graph().is_proven() && has_time() {
        session.step(most - session.simulations())?;
    }
    Ok(())
}
