//! A check that a game keeps the promises of [`Game`], for that game's own tests.
//!
//! ```
//! game_rules::conformance::check::<game_rules::DiceRace>(&Default::default(), 50).unwrap();
//! ```

use std::collections::HashSet;

use crate::{Game, MAX_SEATS, Random, Scoring, Seat, Status, random_move, seeded};

/// The number of random moves within which a game must end.
const LONGEST_GAME: usize = 100_000;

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
    pub fn new(promise: &'static str, state: &impl std::fmt::Debug) -> Self {
        Self { promise, state: format!("{state:?}") }
    }
}

fn require(holds: bool, promise: &'static str, state: &impl std::fmt::Debug) -> Result<(), Violation> {
    if holds { Ok(()) } else { Err(Violation::new(promise, state)) }
}

/// Plays `games` random games, and checks every state on the way.
pub fn check<G: Game>(setup: &G::Setup, games: u64) -> Result<(), Violation> {
    require(G::check_setup(setup).is_ok(), "the set-up is valid", setup)?;
    for game in 0..games {
        let random = &mut seeded(&[game]);
        let mut state = G::start(setup, &mut random.clone());
        require(state == G::start(setup, random), "a seed gives one start", &state)?;
        let legs = G::series(setup, random);
        let table = legs.first().map(|leg| leg.start.seats());
        let seated = legs.iter().all(|leg| Some(leg.start.seats()) == table && Some(leg.first.index()) < table);
        require(table.is_some() && seated, "a series has legs, all at one table", &legs)?;

        let seats = state.seats();
        require((1..=MAX_SEATS).contains(&seats), "there are 1 to 8 seats", &state)?;
        for ply in 0.. {
            require(ply < LONGEST_GAME, "random play ends", &state)?;
            require(state.seats() == seats, "the number of seats holds", &state)?;
            check_state(&state, random)?;
            let Some(chosen) = random_move(&state, random) else { break };
            state.play(chosen);
        }
    }
    Ok(())
}

fn check_state<G: Game>(state: &G, random: &mut Random) -> Result<(), Violation> {
    let stored = postcard::to_stdvec(state).ok().and_then(|bytes| postcard::from_bytes::<G>(&bytes).ok());
    require(stored.as_ref() == Some(state), "a state is the same after being stored", state)?;
    let moves = state.moves();
    let codes: HashSet<u16> = moves.iter().map(|&chosen| G::move_code(chosen)).collect();
    require(codes.len() == moves.len(), "moves have different codes", state)?;
    match state.status() {
        Status::Over => {
            let result = state.result().0;
            let limit = if G::SCORING == Scoring::WinLoss { 1.0 } else { f32::MAX };
            require(result.iter().all(|value| value.abs() <= limit), "results are within the scoring's range", state)?;
            require(result[state.seats()..].iter().all(|&value| value == 0.0), "absent seats score 0", state)
        }
        Status::Chance => {
            let weighted = state.chance_outcomes().iter().all(|&(_, weight)| weight > 0.0 && weight.is_finite());
            require(!moves.is_empty() && weighted, "a chance event has outcomes with positive weights", state)
        }
        Status::Turn(mover) => {
            require(mover.index() < state.seats(), "the mover is at the table", state)?;
            require(!moves.is_empty(), "the mover has a move", state)?;
            let mut appended = moves.clone();
            state.legal_moves(&mut appended);
            require(appended == moves.repeat(2), "legal moves are appended, in a fixed order", state)?;
            if let Some(winning) = state.winning_move() {
                require(moves.contains(&winning), "a winning move is legal", state)?;
                let mut next = state.clone();
                next.play(winning);
                require(next.status() == Status::Over && next.result()[mover] == 1.0, "a winning move wins", state)?;
            }
            for &losing in moves.iter().filter(|&&chosen| state.loses_at_once(chosen)) {
                let mut next = state.clone();
                next.play(losing);
                let reply = matches!(next.status(), Status::Turn(_)).then(|| next.winning_move()).flatten();
                reply.into_iter().for_each(|reply| next.play(reply));
                require(reply.is_some() && next.result()[mover] == -1.0, "a move that loses at once does", state)?;
            }
            check_worlds(state, &moves, random)
        }
    }
}

fn check_worlds<G: Game>(state: &G, moves: &[G::Move], random: &mut Random) -> Result<(), Violation> {
    let world = state.sample_world(random);
    require(G::HIDDEN || world == *state, "a game that hides nothing has one world", state)?;
    require(world.status() == state.status() && world.moves() == moves, "a world offers the same moves", state)?;
    let mut history = Vec::new();
    if let Some(mut replayed) = world.rewind(&mut history) {
        for made in history {
            require(replayed.moves().contains(&made), "a world's past moves were legal in it", &world)?;
            replayed.play(made);
        }
        require(replayed == world, "a world's past leads to it", &world)?;
    }
    let resampled = world.resample_world(&[Seat::new(0)], random);
    let alike = resampled.sample_world(&mut random.clone()) == world.sample_world(&mut random.clone());
    require(alike, "a resampled world looks the same to the mover", state)?;
    // Both states look the same to the mover, so a sampler that reads nothing hidden cannot tell them apart.
    let blind = world.sample_world(&mut random.clone()) == state.sample_world(random);
    require(blind, "worlds are sampled without a look at what is hidden", state)
}
