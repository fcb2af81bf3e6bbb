//! The methods of a game that is written in Python, with a check of all that they return.

use std::collections::{BTreeMap, HashSet};
use std::sync::{Arc, Mutex, PoisonError};

use encoding::ONE;
use game_rules::{MAX_SEATS, Seat, Status, Values};
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;
use pyo3::types::PyBytes;

use crate::callbacks::call_python;

/// What `mover` returns before a chance event.
const CHANCE: i64 = -1;
/// A move is stored in 16 bits, and a network reads at most as many numbers.
const MAX_SIZE: usize = 1 << 16;

/// The rules that were last given under each name. Settings and shards name their game, and cannot hold it.
static KNOWN_RULES: Mutex<BTreeMap<String, Arc<Rules>>> = Mutex::new(BTreeMap::new());

/// One of the game's own states.
pub(crate) type State = Py<PyAny>;

pub(crate) struct Rules {
    pub name: String,
    pub seats: usize,
    pub move_count: usize,
    pub input_shape: Vec<usize>,
    game: Py<PyAny>,
    /// `numpy.asarray`.
    as_array: Py<PyAny>,
}

impl Rules {
    /// Reads a game's attributes, and makes it the one that its name stands for.
    pub fn register(game: &Bound<PyAny>) -> PyResult<Arc<Self>> {
        let rules = Arc::new(Self {
            name: convert(&game.getattr("name")?, "name", "text")?,
            seats: convert(&game.getattr("seats")?, "seats", "a count")?,
            move_count: convert(&game.getattr("move_count")?, "move_count", "a count")?,
            input_shape: convert(&game.getattr("input_shape")?, "input_shape", "a tuple of sizes")?,
            game: game.clone().unbind(),
            as_array: game.py().import("numpy")?.getattr("asarray")?.unbind(),
        });
        let inputs: f64 = rules.input_shape.iter().map(|&size| size as f64).product();
        let is_one_line = !rules.name.is_empty() && !rules.name.contains(char::is_control);
        require(is_one_line, || "name must be one line of text".to_owned())?;
        require((1..=MAX_SEATS).contains(&rules.seats), || format!("seats must be from 1 to {MAX_SEATS}"))?;
        require((1..=MAX_SIZE).contains(&rules.move_count), || format!("move_count must be from 1 to {MAX_SIZE}"))?;
        require((1.0..=MAX_SIZE as f64).contains(&inputs), || {
            format!("input_shape must hold 1 to {MAX_SIZE} numbers")
        })?;

        // The rules that are replaced may run Python as they are dropped, which must not happen under the lock.
        let replaced =
            KNOWN_RULES.lock().unwrap_or_else(PoisonError::into_inner).insert(rules.name.clone(), rules.clone());
        drop(replaced);
        Ok(rules)
    }

    pub fn named(name: &str) -> Result<Arc<Self>, String> {
        let found = KNOWN_RULES.lock().unwrap_or_else(PoisonError::into_inner).get(name).cloned();
        found.ok_or_else(|| format!("no game in Python is called `{name}`"))
    }

    /// Runs `work` on the game's object. The traits of a game have no errors, so an exception unwinds to the caller's
    /// boundary. Nothing is stored on the way.
    fn with_game<T>(&self, work: impl FnOnce(&Bound<PyAny>) -> PyResult<T>) -> T {
        let outcome = call_python("the game", |py| work(self.game.bind(py)));
        // Unlike a panic, this prints nothing.
        outcome.unwrap_or_else(|message| std::panic::resume_unwind(Box::new(message)))
    }

    /// Raises a `ValueError` that completes the words "the game's".
    pub fn fail(&self, fault: &str) {
        self.with_game(|_| require(false, || fault.to_owned()));
    }

    pub fn start(&self) -> (State, Status) {
        self.with_game(|game| self.with_status(game, game.call_method0("start")?))
    }

    pub fn play(&self, state: &State, chosen: u16) -> (State, Status) {
        self.with_game(|game| {
            self.with_status(game, game.call_method1(pyo3::intern!(game.py(), "play"), (state, chosen))?)
        })
    }

    fn with_status(&self, game: &Bound<PyAny>, state: Bound<PyAny>) -> PyResult<(State, Status)> {
        let mover = game.call_method1(pyo3::intern!(game.py(), "mover"), (&state,))?;
        let status = match convert(&mover, "mover()", "a seat, CHANCE or None")? {
            None => Status::Over,
            Some(CHANCE) => Status::Chance,
            Some(seat) => {
                require((0..self.seats as i64).contains(&seat), || format!("mover() is {seat}, which is not a seat"))?;
                Status::Turn(Seat::new(seat as usize))
            }
        };
        Ok((state.unbind(), status))
    }

    pub fn legal_moves(&self, state: &State) -> Vec<u16> {
        self.with_game(|game| {
            let listed = game.call_method1(pyo3::intern!(game.py(), "legal_moves"), (state,))?;
            let moves: Vec<u16> = convert(&listed, "legal_moves()", "a list of move numbers")?;
            require(!moves.is_empty(), || "legal_moves() is empty, although mover() names a seat".to_owned())?;
            let mut seen = HashSet::with_capacity(moves.len());
            for &chosen in &moves {
                let count = self.move_count;
                require(usize::from(chosen) < count, || {
                    format!("legal_moves() has {chosen}, and move_count is {count}")
                })?;
                require(seen.insert(chosen), || format!("legal_moves() has {chosen} twice"))?;
            }
            Ok(moves)
        })
    }

    pub fn chance_outcomes(&self, state: &State) -> Vec<(u16, f32)> {
        self.with_game(|game| {
            let listed = game.call_method1("chance_outcomes", (state,))?;
            let outcomes: Vec<(u16, f32)> = convert(&listed, "chance_outcomes()", "a list of (outcome, probability)")?;
            let are_possible = outcomes.iter().all(|&(_, weight)| weight > 0.0 && weight.is_finite());
            require(!outcomes.is_empty() && are_possible, || {
                format!("chance_outcomes() is {outcomes:?}, and needs probabilities above 0")
            })?;
            Ok(outcomes)
        })
    }

    pub fn result(&self, state: &State) -> Values {
        self.with_game(|game| {
            let values: Vec<f32> = convert(&game.call_method1("result", (state,))?, "result()", "a list of numbers")?;
            let fits = values.len() == self.seats && values.iter().all(|value| value.abs() <= 1.0);
            require(fits, || format!("result() is {values:?}, and must be {} numbers from -1 to 1", self.seats))?;
            Ok(Values::from_slice(&values))
        })
    }

    /// Writes a state's inputs in fixed point.
    pub fn encode(&self, state: &State, features: &mut [i8]) {
        self.with_game(|game| {
            let py = game.py();
            let encoded = game.call_method1(pyo3::intern!(py, "encode"), (state,))?;
            let array = self.as_array.bind(py).call1((encoded, pyo3::intern!(py, "float32")))?;
            let bytes = array.call_method0(pyo3::intern!(py, "tobytes"))?;
            let (numbers, _) = bytes.cast::<PyBytes>()?.as_bytes().as_chunks();

            let shape = &self.input_shape;
            let is_whole = numbers.len() == shape.iter().product::<usize>();
            require(is_whole, || format!("encode() has {} numbers, and input_shape is {shape:?}", numbers.len()))?;
            for (feature, &bytes) in features.iter_mut().zip(numbers) {
                let number = f32::from_ne_bytes(bytes);
                require(number.abs() <= 8.0, || format!("encode() has {number}, and inputs must be from -8 to 8"))?;
                *feature = (number * f32::from(ONE)).round() as i8;
            }
            Ok(())
        })
    }
}

#[inline]
fn require(holds: bool, fault: impl FnOnce() -> String) -> PyResult<()> {
    if holds { Ok(()) } else { Err(PyValueError::new_err(format!("the game's {}", fault()))) }
}

/// Reads what the game's attribute or method `source` has given, which should be `expected`.
fn convert<'py, T: FromPyObjectOwned<'py>>(value: &Bound<'py, PyAny>, source: &str, expected: &str) -> PyResult<T> {
    value
        .extract()
        .map_err(|_| PyValueError::new_err(format!("the game's {source} is {value:?}, and must be {expected}")))
}
