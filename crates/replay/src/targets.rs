//! Replays game records against the rules, and computes the training targets of each sample.

use std::ops::Range;

use game_rules::{Game, Seat, Status, Values};

use crate::error::damaged;
use crate::record::{illegal_move, play_past_unclaimed_draw, possible_moves};
use crate::{End, GameRecord, GameStats, Ply, PolicyGradientSample, ReplayError, Sample};

/// About how many bytes of stored states each ply may cost. A larger state is stored less often, and its samples then
/// take longer to rebuild.
const STATE_BYTES_PER_PLY: usize = 64;
const MIN_PLIES_BETWEEN_STARTS: usize = 8;

/// A sample in compact form. Its position is rebuilt by replaying moves from a start.
struct StoredSample {
    /// An index into [`Targets::starts`].
    start: u32,
    /// The part of [`Targets::moves`] that leads from that start to the position.
    moves: Range<u32>,
    /// The part of [`Targets::policies`] that is its policy target.
    policy: Range<u32>,
    policy_gradient: Option<PolicyGradientSample>,
    values: Option<Values>,
    draw: Option<f32>,
    /// Its game's index in [`Targets::ends`].
    game: u32,
}

/// The point that a game's next samples are replayed from.
#[derive(Clone, Copy)]
struct ReplayPoint {
    /// An index into [`Targets::starts`].
    start: u32,
    /// The index in [`Targets::moves`] of the first move after that start.
    first_move: u32,
}

/// The checked games of one shard, in flat vectors.
pub(crate) struct Targets<G: Game> {
    /// The states that samples are replayed from: one every few plies, and each from which a game went on past an
    /// unclaimed draw.
    starts: Vec<G>,
    moves: Vec<G::Move>,
    /// Indices into a position's legal moves, with their probabilities.
    policies: Vec<(u16, f32)>,
    samples: Vec<StoredSample>,
    /// The last state of each game, unless the game was cut.
    ends: Vec<Option<G>>,
    stats: GameStats,
}

impl<G: Game> Targets<G> {
    pub fn new() -> Self {
        Self {
            starts: Vec::new(),
            moves: Vec::new(),
            policies: Vec::new(),
            samples: Vec::new(),
            ends: Vec::new(),
            stats: GameStats::default(),
        }
    }

    /// The number of samples.
    pub fn len(&self) -> usize {
        self.samples.len()
    }

    pub fn stats(&self) -> &GameStats {
        &self.stats
    }

    /// Rebuilds the position of a sample, and returns it with its targets.
    pub fn sample(&self, index: usize) -> Sample<'_, G> {
        let stored = &self.samples[index];
        let mut state = self.starts[stored.start as usize].clone();
        for &chosen in slice(&self.moves, &stored.moves) {
            state.play(chosen);
        }
        let policy = slice(&self.policies, &stored.policy);
        let end = self.ends[stored.game as usize].as_ref();
        Sample { state, policy, policy_gradient: stored.policy_gradient, values: stored.values, draw: stored.draw, end }
    }

    /// Checks a game against the rules, and adds its samples.
    pub fn add(&mut self, record: &GameRecord<G>, lambda: f32) -> Result<(), ReplayError> {
        let (last_state, movers) = self.replay(record)?;
        let result = final_result(&last_state, record.end)?;
        let seats = last_state.seats();
        self.stats.count(record.plies.len(), seats, result);
        self.set_value_targets(&record.plies, movers, seats, result, lambda);
        self.ends.push(result.map(|_| last_state));
        Ok(())
    }

    /// Plays through a game, and adds its moves and its samples, which have no value targets yet. Returns the last
    /// state, and the seat to move in each new sample.
    fn replay(&mut self, record: &GameRecord<G>) -> Result<(G, Vec<Seat>), ReplayError> {
        let mut replay_point = self.add_start(&record.start);
        let mut state = record.start.clone();
        let mut legal = Vec::new();
        let mut movers = Vec::new();
        let plies_between_starts = (size_of::<G>() / STATE_BYTES_PER_PLY).max(MIN_PLIES_BETWEEN_STARTS);

        for (number, ply) in record.plies.iter().enumerate() {
            let mut status = state.status();
            if status == Status::Over
                && let Some(resumed) = play_past_unclaimed_draw(&state)
            {
                state = resumed;
                status = state.status();
                replay_point = self.add_start(&state);
            }
            if self.moves.len() - replay_point.first_move as usize >= plies_between_starts {
                replay_point = self.add_start(&state);
            }

            let is_turn = matches!(status, Status::Turn(_));
            if is_turn {
                legal.clear();
                state.legal_moves(&mut legal);
            } else {
                legal = possible_moves(&state);
            }
            if !targets_fit(ply, is_turn, state.seats()) {
                return Err(damaged(format!("ply {number} of a game has targets that do not fit it")));
            }

            let index_of = |code: u16| {
                let index = legal.iter().position(|&candidate| G::move_code(candidate) == code);
                index.ok_or_else(|| illegal_move(number))
            };
            let played = index_of(ply.code)?;
            if ply.is_sample()
                && let Status::Turn(mover) = status
            {
                self.add_sample(ply, replay_point, played, index_of)?;
                movers.push(mover);
            }

            let chosen = legal[played];
            self.moves.push(chosen);
            state.play(chosen);
        }
        Ok((state, movers))
    }

    fn add_start(&mut self, state: &G) -> ReplayPoint {
        let replay_point = ReplayPoint { start: self.starts.len() as u32, first_move: self.moves.len() as u32 };
        self.starts.push(state.clone());
        replay_point
    }

    /// Adds the sample of the position before `ply`. `index_of` turns a move code into an index among the legal moves,
    /// and `played` is that index for the ply's own move.
    fn add_sample(
        &mut self,
        ply: &Ply,
        replay_point: ReplayPoint,
        played: usize,
        index_of: impl Fn(u16) -> Result<usize, ReplayError>,
    ) -> Result<(), ReplayError> {
        let policy_start = self.policies.len() as u32;
        let total_weight: f32 = ply.policy.iter().map(|&(_, weight)| f32::from(weight)).sum();
        for &(code, weight) in &ply.policy {
            self.policies.push((index_of(code)? as u16, f32::from(weight) / total_weight));
        }

        let policy_gradient = match ply.probability {
            Some(probability) if ply.policy.is_empty() => {
                Some(PolicyGradientSample { move_index: played as u16, probability, advantage: 0.0 })
            }
            _ => None,
        };
        self.samples.push(StoredSample {
            start: replay_point.start,
            moves: replay_point.first_move..self.moves.len() as u32,
            policy: policy_start..self.policies.len() as u32,
            policy_gradient,
            values: None,
            draw: None,
            game: self.ends.len() as u32,
        });
        Ok(())
    }

    /// Works back from the end of the newest game, and sets its samples' value targets and advantages.
    ///
    /// A value target is the lambda-return `(1 - lambda) * search value + lambda * next target`. A game that was cut
    /// has no result, so its last search value takes the result's place.
    fn set_value_targets(
        &mut self,
        plies: &[Ply],
        movers: Vec<Seat>,
        seats: usize,
        result: Option<Values>,
        lambda: f32,
    ) {
        let mut samples = self.samples.iter_mut().rev().zip(movers.into_iter().rev());
        let mut target = result;
        let last_values =
            plies.iter().rev().find(|ply| !ply.values.is_empty()).map(|ply| Values::from_slice(&ply.values));
        let draw = result.or(last_values).map(|outcome| chance_of_draw(&outcome));
        for ply in plies.iter().rev() {
            let next_target = target;
            let search_values = Values::from_slice(&ply.values);
            if !ply.values.is_empty() {
                let mut blended = next_target.unwrap_or(search_values);
                blended.blend(&search_values, 1.0 - lambda);
                target = Some(blended);
            }
            if !ply.is_sample() {
                continue;
            }

            let (sample, mover) = samples.next().expect("replaying the game added a sample for this ply");
            sample.values = target;
            sample.draw = draw;
            if let Some(policy_gradient) = &mut sample.policy_gradient
                && let Some(next_target) = &next_target
            {
                let utility = |values| G::SCORING.utility(values, mover, seats);
                policy_gradient.advantage = utility(next_target) - utility(&search_values);
            }
        }
    }
}

/// In a game of wins and losses, the largest chance of a draw that agrees with these values.
fn chance_of_draw(values: &Values) -> f32 {
    let lead = values.0.iter().map(|value| value.abs()).fold(0.0, f32::max);
    (1.0 - lead).max(0.0)
}

fn slice<'a, T>(items: &'a [T], range: &Range<u32>) -> &'a [T] {
    &items[range.start as usize..range.end as usize]
}

/// Whether a ply's values and policy target make sense in the position that it was played in.
fn targets_fit(ply: &Ply, is_turn: bool, seats: usize) -> bool {
    let has_right_length = ply.values.is_empty() || ply.values.len() == seats;
    let values_fit = has_right_length && ply.values.iter().all(|value| value.is_finite());
    if !ply.is_sample() {
        return values_fit;
    }

    let trains_policy = if ply.policy.is_empty() {
        ply.probability.is_some_and(|probability| probability > 0.0 && probability <= 1.0)
    } else {
        ply.policy.iter().any(|&(_, weight)| weight > 0)
    };
    values_fit && is_turn && trains_policy
}

/// The reward of a game, or `None` if it was cut. It is an error if the last state does not agree with `end`.
fn final_result<G: Game>(last_state: &G, end: End) -> Result<Option<Values>, ReplayError> {
    match end {
        End::Finished if last_state.status() == Status::Over => Ok(Some(last_state.reward())),
        End::Cut if !possible_moves(last_state).is_empty() => Ok(None),
        _ => Err(damaged("a game does not end as its record says")),
    }
}
