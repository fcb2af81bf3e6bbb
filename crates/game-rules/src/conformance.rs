//! A check that a game keeps the promises of [`Game`], for that game's own tests.
//!
//! ```
//! game_rules::conformance::check::<game_rules::DiceRace>(&Default::default(), 50).unwrap();
//! ```

use std::collections::{HashMap, HashSet};
use std::fmt::Debug;

use crate::{Game, MAX_SEATS, Random, Scoring, Seat, Status, random_move, seeded};

/// The number of random moves within which a game must end.
const MAX_PLIES: usize = 100_000;

/// A promise that a game broke.
#[derive(Clone, Debug, thiserror::Error)]
#[error("{promise}, but not in {state}")]
#[non_exhaustive]
pub struct Violation {
    /// What should have held.
    pub promise: &'static str,
    /// Where it did not.
    pub state: String,
}

impl Violation {
    /// The promise that does not hold in `state`.
    pub fn new(promise: &'static str, state: &impl Debug) -> Self {
        Self { promise, state: format!("{state:?}") }
    }
}

fn require(holds: bool, promise: &'static str, state: &impl Debug) -> Result<(), Violation> {
    if holds { Ok(()) } else { Err(Violation::new(promise, state)) }
}

/// Plays `games` random games, and checks every state on the way.
pub fn check<G: Game>(setup: &G::Setup, games: u64) -> Result<(), Violation> {
    require(G::check_setup(setup).is_ok(), "the set-up is valid", setup)?;
    let mut states_by_key = HashMap::new();
    for game in 0..games {
        check_game::<G>(setup, &mut states_by_key, &mut seeded(&[game]))?;
    }
    Ok(())
}

fn check_game<G: Game>(
    setup: &G::Setup,
    states_by_key: &mut HashMap<u64, G>,
    random: &mut Random,
) -> Result<(), Violation> {
    let mut state = G::start(setup, &mut random.clone());
    let from_same_seed = G::start(setup, random);
    require(state == from_same_seed, "a seed gives one start", &state)?;
    check_series::<G>(setup, random)?;

    let has_keys = state.position_key().is_some();
    let seats = state.seats();
    require((1..=MAX_SEATS).contains(&seats), "there are 1 to 8 seats", &state)?;
    for ply in 0.. {
        require(ply < MAX_PLIES, "random play ends", &state)?;
        require(state.seats() == seats, "the number of seats holds", &state)?;
        require(state.position_key().is_some() == has_keys, "all states have keys, or none", &state)?;
        check_key(&state, states_by_key)?;
        check_state(&state, random)?;
        let Some(chosen) = random_move(&state, random) else { break };
        state.play(chosen);
    }
    Ok(())
}

fn check_key<G: Game>(state: &G, states_by_key: &mut HashMap<u64, G>) -> Result<(), Violation> {
    let Some(key) = state.position_key().filter(|_| state.status() != Status::Over) else { return Ok(()) };
    let first = states_by_key.entry(key).or_insert_with(|| state.clone());
    let is_alike = first.status() == state.status() && first.moves() == state.moves();
    require(is_alike, "states with one key have the same mover and moves", state)
}

fn check_series<G: Game>(setup: &G::Setup, random: &mut Random) -> Result<(), Violation> {
    let legs = G::series(setup, random);
    let is_at_one_table = legs.first().is_some_and(|first_leg| {
        let seats = first_leg.start.seats();
        legs.iter().all(|leg| leg.start.seats() == seats && leg.first.index() < seats)
    });
    require(is_at_one_table, "a series has legs, all at one table", &legs)
}

fn check_state<G: Game>(state: &G, random: &mut Random) -> Result<(), Violation> {
    let bytes = postcard::to_stdvec(state).ok();
    let restored = bytes.and_then(|bytes| postcard::from_bytes::<G>(&bytes).ok());
    require(restored.as_ref() == Some(state), "a state is the same after being stored", state)?;

    let moves = state.moves();
    let codes: HashSet<u16> = moves.iter().map(|&chosen| G::move_code(chosen)).collect();
    require(codes.len() == moves.len(), "moves have different codes", state)?;

    match state.status() {
        Status::Over => check_result(state),
        Status::Chance => {
            let has_weights = state.chance_outcomes().iter().all(|&(_, weight)| weight > 0.0 && weight.is_finite());
            require(!moves.is_empty() && has_weights, "a chance event has outcomes with positive weights", state)
        }
        Status::Turn(mover) => {
            check_turn(state, mover, &moves)?;
            check_winning_move(state, mover, &moves)?;
            check_losing_moves(state, mover, &moves)?;
            check_worlds(state, &moves, random)
        }
    }
}

fn check_result<G: Game>(state: &G) -> Result<(), Violation> {
    let result = state.result().0;
    let limit = if G::SCORING == Scoring::WinLoss { 1.0 } else { f32::MAX };
    require(result.iter().all(|value| value.abs() <= limit), "results are within the scoring's range", state)?;
    let has_sign_of_result = |(reward, result): (&f32, f32)| reward.abs() <= limit && (*reward > 0.0) == (result > 0.0);
    require(state.reward().0.iter().zip(result).all(has_sign_of_result), "rewards agree with results", state)?;
    require(result[state.seats()..].iter().all(|&value| value == 0.0), "absent seats score 0", state)
}

fn check_turn<G: Game>(state: &G, mover: Seat, moves: &[G::Move]) -> Result<(), Violation> {
    require(mover.index() < state.seats(), "the mover is at the table", state)?;
    require(!moves.is_empty(), "the mover has a move", state)?;

    let mut appended = moves.to_vec();
    state.legal_moves(&mut appended);
    require(appended == moves.repeat(2), "legal moves are appended, in a fixed order", state)
}

fn check_winning_move<G: Game>(state: &G, mover: Seat, moves: &[G::Move]) -> Result<(), Violation> {
    let Some(winning) = state.winning_move() else { return Ok(()) };
    require(moves.contains(&winning), "a winning move is legal", state)?;

    let mut next = state.clone();
    next.play(winning);
    require(next.status() == Status::Over && next.result()[mover] == 1.0, "a winning move wins", state)
}

fn check_losing_moves<G: Game>(state: &G, mover: Seat, moves: &[G::Move]) -> Result<(), Violation> {
    for &losing in moves.iter().filter(|&&chosen| state.loses_at_once(chosen)) {
        let mut next = state.clone();
        next.play(losing);
        let mut has_lost = false;
        if let Status::Turn(_) = next.status()
            && let Some(reply) = next.winning_move()
        {
            next.play(reply);
            has_lost = next.result()[mover] == -1.0;
        }
        require(has_lost, "a move that loses at once does", state)?;
    }
    Ok(())
}

fn check_worlds<G: Game>(state: &G, moves: &[G::Move], random: &mut Random) -> Result<(), Violation> {
    let world = state.sample_world(random);
    require(G::HIDDEN || world == *state, "a game that hides nothing has one world", state)?;
    require(world.status() == state.status() && world.moves() == moves, "a world offers the same moves", state)?;
    check_history(&world)?;

    // If two states look the same to the mover, a sampler that reads nothing hidden draws the same world from both.
    let resampled = world.resample_world(&[Seat::new(0)], random);
    let from_resampled = resampled.sample_world(&mut random.clone());
    let from_world = world.sample_world(&mut random.clone());
    require(from_resampled == from_world, "a resampled world looks the same to the mover", state)?;

    let from_state = state.sample_world(random);
    require(from_state == from_world, "worlds are sampled without a look at what is hidden", state)
}

fn check_history<G: Game>(world: &G) -> Result<(), Violation> {
    let mut history = Vec::new();
    let Some(mut replayed) = world.rewind(&mut history) else { return Ok(()) };
    for played in history {
        require(replayed.moves().contains(&played), "a world's past moves were legal in it", world)?;
        replayed.play(played);
    }
    require(replayed == *world, "a world's past leads to it", world)
}
