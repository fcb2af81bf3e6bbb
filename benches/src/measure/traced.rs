//! Finds the time in rules and in encoding with no clock in the hot path. Wrappers mark which of the two a thread
//! is in, and another thread looks at the marks now and then.

use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::{Relaxed, SeqCst};
use std::sync::atomic::compiler_fence;
use std::sync::{Arc, Mutex, PoisonError};

use encoding::{Encoder, PolicyIndex, Spec};
use game_rules::{Game, Random, Scoring, Seat, Status, Values};
use serde::{Deserialize, Serialize};

const ELSEWHERE: usize = 0;
const RULES: usize = 1;
const ENCODING: usize = 2;

/// A cache line to itself, so that threads do not slow each other.
#[derive(Default)]
#[repr(align(128))]
struct Mark(AtomicUsize);

static MARKS: Mutex<Vec<&'static Mark>> = Mutex::new(Vec::new());

thread_local! {
    static MARK: &'static Mark = {
        let mark = Box::leak(Box::default());
        MARKS.lock().unwrap_or_else(PoisonError::into_inner).push(mark);
        mark
    };
}

#[inline]
fn marked<T>(place: usize, work: impl FnOnce() -> T) -> T {
    let mark = MARK.with(|mark| *mark);
    mark.0.store(place, Relaxed);
    compiler_fence(SeqCst);
    let result = work();
    compiler_fence(SeqCst);
    mark.0.store(ELSEWHERE, Relaxed);
    result
}

/// Counts of where threads were found.
#[derive(Default)]
pub(super) struct Sightings {
    looks: u64,
    found: [u64; 3],
}

impl Sightings {
    pub fn look(&mut self) {
        self.looks += 1;
        MARKS
            .lock()
            .unwrap_or_else(PoisonError::into_inner)
            .iter()
            .for_each(|mark| self.found[mark.0.load(Relaxed)] += 1);
    }

    /// The shares of the time of `threads` threads that went on rules and on encoding.
    pub fn shares(&self, threads: usize) -> [f64; 2] {
        [RULES, ENCODING].map(|place| self.found[place] as f64 / (self.looks.max(1) * threads as u64) as f64)
    }
}

/// A game or an encoder that leaves marks.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(transparent)]
pub(super) struct Traced<T>(pub T);

impl<G: Game> Game for Traced<G> {
    const NAME: &'static str = G::NAME;
    const SCORING: Scoring = G::SCORING;
    const HIDDEN: bool = G::HIDDEN;
    type Move = G::Move;
    type Setup = G::Setup;

    fn start(setup: &G::Setup, random: &mut Random) -> Self {
        Self(marked(RULES, || G::start(setup, random)))
    }

    fn seats(&self) -> usize {
        self.0.seats()
    }

    fn status(&self) -> Status {
        marked(RULES, || self.0.status())
    }

    fn result(&self) -> Values {
        marked(RULES, || self.0.result())
    }

    fn legal_moves(&self, moves: &mut Vec<G::Move>) {
        marked(RULES, || self.0.legal_moves(moves));
    }

    fn play(&mut self, chosen: G::Move) {
        marked(RULES, || self.0.play(chosen));
    }

    fn move_code(chosen: G::Move) -> u16 {
        G::move_code(chosen)
    }

    fn chance_outcomes(&self) -> Vec<(G::Move, f32)> {
        marked(RULES, || self.0.chance_outcomes())
    }

    fn sample_world(&self, random: &mut Random) -> Self {
        Self(marked(RULES, || self.0.sample_world(random)))
    }

    fn resample_world(&self, kept: &[Seat], random: &mut Random) -> Self {
        Self(marked(RULES, || self.0.resample_world(kept, random)))
    }

    fn rewind(&self, history: &mut Vec<G::Move>) -> Option<Self> {
        marked(RULES, || self.0.rewind(history)).map(Self)
    }

    fn loses_at_once(&self, chosen: G::Move) -> bool {
        self.0.loses_at_once(chosen)
    }

    fn winning_move(&self) -> Option<G::Move> {
        marked(RULES, || self.0.winning_move())
    }
}

impl<G: Game> Encoder<Traced<G>> for Traced<Arc<dyn Encoder<G>>> {
    fn spec(&self) -> Spec {
        self.0.spec()
    }

    fn encode(
        &self,
        state: &Traced<G>,
        moves: &[G::Move],
        symmetry: usize,
        features: &mut [i8],
        indices: &mut Vec<PolicyIndex>,
    ) {
        marked(ENCODING, || self.0.encode(&state.0, moves, symmetry, features, indices));
    }

    fn encode_hidden(&self, state: &Traced<G>, symmetry: usize, features: &mut [i8]) {
        marked(ENCODING, || self.0.encode_hidden(&state.0, symmetry, features));
    }
}
