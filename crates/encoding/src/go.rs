//! The encoder of Go.

use game_rules::Go;
use game_rules::go::{Move, Point, Points};

use crate::{Encoder, ONE, PolicyIndex, SQUARE_SYMMETRIES, Spec, Visibility, cell_under_symmetry};

/// Chains with up to this many liberties have a plane for each number.
const FEW_LIBERTIES: usize = 3;

// The planes. The mover's come before the opponent's.
const ON_BOARD: usize = 0;
const STONES: usize = ON_BOARD + 1;
const LIBERTIES: usize = STONES + 2;
/// The empty points that the mover may not play.
const FORBIDDEN: usize = LIBERTIES + 2 * FEW_LIBERTIES;
/// The points at which the mover's stone would capture nothing, and be left with one liberty.
const SELF_ATARI: usize = FORBIDDEN + 1;
const LAST_STONE: usize = SELF_ATARI + 1;
/// 1 for the mover's area and -1 for the opponent's, if the game ended now.
const AREA: usize = LAST_STONE + 1;
/// 1 on the edge, and less on each of the next lines.
const NEAR_EDGE: usize = AREA + 1;
// These two are the same on every point.
const OPPONENT_PASSED: usize = NEAR_EDGE + 1;
const KOMI: usize = OPPONENT_PASSED + 1;
const PLANES: usize = KOMI + 1;

/// The komi that a network reads as 1.
const KOMI_UNIT: f32 = 8.0;
/// The score's target is the `tanh` of the lead, in units of this many rows of the board.
const SCORE_UNIT_ROWS: f32 = 2.0;

/// Go on a board of one size, as planes of stones and their liberties. The policy has a logit for each point and then
/// one for a pass. The extra targets are who owns each point at the end, and the score.
#[derive(Clone, Copy, Debug)]
pub struct GoEncoder {
    size: usize,
}

impl GoEncoder {
    /// The encoder for a board with this many rows.
    pub fn new(size: usize) -> Self {
        Self { size }
    }

    /// A point's place in the policy, and in the target of ownership.
    #[inline]
    pub fn cell(&self, point: Point, symmetry: usize) -> usize {
        cell_under_symmetry([point.row(), point.column()], self.size, symmetry)
    }

    /// Writes the planes that look the same under every symmetry.
    fn write_symmetric_planes(&self, state: &Go, cells: &mut [[i8; PLANES]]) {
        let own_komi = if state.mover().index() == 1 { state.komi() } else { -state.komi() };
        let komi = (f32::from(ONE) * own_komi / KOMI_UNIT) as i8;
        let opponent_passed = if state.last_move() == Some(Move::Pass) { ONE } else { 0 };
        let from_edge = |line: usize| line.min(self.size - 1 - line);
        for (row, cells) in cells.chunks_exact_mut(self.size).enumerate() {
            for (column, cell) in cells.iter_mut().enumerate() {
                cell[ON_BOARD] = ONE;
                cell[NEAR_EDGE] = ONE >> from_edge(row).min(from_edge(column)).min(5);
                cell[OPPONENT_PASSED] = opponent_passed;
                cell[KOMI] = komi;
            }
        }
    }
}

impl Encoder<Go> for GoEncoder {
    fn spec(&self) -> Spec {
        let size = self.size;
        Spec::new::<Go>(&format!("liberties-{size}"), 1, &[size, size], 2)
            .input("board", &[size, size, PLANES], Visibility::Public)
            .extra_logits(1)
            .extra_target("ownership", &[size, size])
            .extra_target("score", &[1])
            .symmetries(SQUARE_SYMMETRIES)
            .pooled()
    }

    fn check(&self, state: &Go) -> Result<(), String> {
        let (own, size) = (self.size, state.board().size());
        if size == own {
            Ok(())
        } else {
            Err(format!("the network is for a {own}x{own} board, and this one is {size}x{size}"))
        }
    }

    fn encode(&self, state: &Go, moves: &[Move], symmetry: usize, features: &mut [i8], indices: &mut Vec<PolicyIndex>) {
        let pass = self.size * self.size;
        let index = |&chosen: &Move| if let Move::Play(point) = chosen { self.cell(point, symmetry) } else { pass };
        indices.extend(moves.iter().map(|chosen| PolicyIndex(index(chosen) as u16)));

        let (cells, _) = features[..pass * PLANES].as_chunks_mut();
        self.write_symmetric_planes(state, cells);
        let mut mark = |plane: usize, points: Points, value: i8| {
            for point in points.iter() {
                cells[self.cell(point, symmetry)][plane] = value;
            }
        };

        let survey = Survey::new(state);
        let areas = state.board().areas();
        for (side, seat) in [state.mover(), state.mover().after(1, 2)].into_iter().enumerate() {
            mark(STONES + side, state.board().stones(seat), ONE);
            for (count, &stones) in survey.short_of_liberties[side].iter().enumerate() {
                mark(LIBERTIES + side * FEW_LIBERTIES + count, stones, ONE);
            }
            mark(AREA, areas[seat.index()], [ONE, -ONE][side]);
        }
        let legal = state.legal_points();
        mark(FORBIDDEN, state.board().empty() - legal, ONE);
        mark(SELF_ATARI, survey.self_ataris(state, legal), ONE);
        if let Some(Move::Play(point)) = state.last_move() {
            mark(LAST_STONE, point.into(), ONE);
        }
    }

    fn encode_targets(&self, state: &Go, end: &Go, symmetry: usize, targets: &mut [f32]) {
        let for_black = if state.mover().index() == 0 { 1.0 } else { -1.0 };
        let (ownership, score) = targets.split_at_mut(self.size * self.size);
        for (area, owner) in end.board().areas().into_iter().zip([for_black, -for_black]) {
            for point in area.iter() {
                ownership[self.cell(point, symmetry)] = owner;
            }
        }
        score[0] = (for_black * end.lead() / (SCORE_UNIT_ROWS * self.size as f32)).tanh();
    }
}

/// What one pass over all chains finds.
#[derive(Default)]
struct Survey {
    /// For the mover and the opponent, the stones of the chains that have 1, 2 and 3 liberties.
    short_of_liberties: [[Points; FEW_LIBERTIES]; 2],
    /// The points at which the mover captures, or joins a chain that keeps two liberties.
    safe: Points,
}

impl Survey {
    #[inline]
    fn new(state: &Go) -> Self {
        let board = state.board();
        let mut survey = Self::default();
        for (side, seat) in [state.mover(), state.mover().after(1, 2)].into_iter().enumerate() {
            for chain in board.chains(seat, board.points()) {
                let liberties = chain.liberties.len();
                if liberties <= FEW_LIBERTIES {
                    survey.short_of_liberties[side][liberties - 1] |= chain.stones;
                }
                let is_safe = if side == 0 { liberties > 2 } else { liberties == 1 };
                if is_safe {
                    survey.safe |= chain.liberties;
                }
            }
        }
        survey
    }

    #[inline]
    fn self_ataris(&self, state: &Go, legal: Points) -> Points {
        let (own, empty) = (state.board().stones(state.mover()), state.board().empty());
        let leaves_one_liberty = |&point: &Point| {
            let chain = (own | point.into()).joined_to(point.into());
            (empty - chain).next_to(chain).len() == 1
        };
        (legal - self.safe - legal.next_to_two_of(empty)).iter().filter(leaves_one_liberty).collect()
    }
}
