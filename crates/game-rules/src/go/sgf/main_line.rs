//! Turns the nodes of a game's main line into moves.

use super::tree::{Fault, NO_TARGET, Node, TAGS};
use crate::go::points::{Point, Points};
use crate::go::position::{Go, Move};
use crate::go::setup::Setup;
use crate::text::excerpt;
use crate::{Game, Seat, Status, Transcript, Values};

const DEFAULT_SIZE: usize = 19;
const MAX_MOVES: usize = 5000;
/// The properties of Black's and White's moves, and those that put their stones on the board.
const MOVES: [&str; 2] = ["B", "W"];
const PLACEMENTS: [&str; 2] = ["AB", "AW"];
const REMOVAL: &str = "AE";

/// A game, and for each of its moves the number of its node. A pass that the file leaves out has no node.
pub(super) struct MainLine {
    pub game: Transcript<Go>,
    pub node_numbers: Vec<Option<usize>>,
}

/// `nodes` has at least the root.
pub(super) fn read(nodes: &[&Node]) -> Result<MainLine, Fault> {
    let root = nodes[0];
    let first_move = nodes.iter().position(|node| mover_of(node).is_some()).unwrap_or(nodes.len());
    let setup = read_setup(root).map_err(|cause| (root.line, cause))?;
    // A node may both put stones on the board and make the first move.
    let start = read_start(&setup, &nodes[..nodes.len().min(first_move + 1)])?;

    let mut line = MainLine { game: Transcript::new(start.clone()), node_numbers: Vec::new() };
    let mut state = start;
    for (number, node) in nodes.iter().enumerate().skip(first_move) {
        if number > first_move && places_stones(node) {
            return Err((node.line, "stones are added or taken off in the middle of the game".to_owned()));
        }
        line.add_move(&mut state, node, number).map_err(|cause| (node.line, cause))?;
    }

    let named = |(property, tag): (&str, &str)| Some((tag.to_owned(), root.value(property)?.to_owned()));
    line.game.tags = TAGS.into_iter().filter(|&(_, tag)| tag != "Forfeit").filter_map(named).collect();
    line.set_result(&state, root.value("RE").unwrap_or_default());
    Ok(line)
}

impl MainLine {
    fn add_move(&mut self, state: &mut Go, node: &Node, node_number: usize) -> Result<(), String> {
        let Some(mover) = mover_of(node) else { return Ok(()) };
        let mut values = MOVES.iter().flat_map(|name| node.values(name));
        let (Some(value), None) = (values.next(), values.next()) else { return Err("a node has two moves".to_owned()) };
        let chosen = read_move(value, state.board().size())?;
        if state.status() == Status::Over && chosen == Move::Pass {
            return Ok(());
        }
        if self.game.moves.len() >= MAX_MOVES {
            return Err(format!("the game is over the limit of {MAX_MOVES} moves"));
        }

        if mover != state.mover() && state.status() != Status::Over {
            // A free handicap is often written as several moves of Black.
            let is_handicap = mover.index() == 0 && state.board().stones(Seat::new(1)).is_empty();
            if !is_handicap {
                return Err("one side moves twice in a row".to_owned());
            }
            self.push(state, Move::Pass, None, false);
        }
        state.check_move(chosen)?;
        self.push(state, chosen, Some(node_number), node.value(NO_TARGET).is_none());
        Ok(())
    }

    fn push(&mut self, state: &mut Go, chosen: Move, node_number: Option<usize>, is_target: bool) {
        if !is_target {
            self.game.no_target.insert(self.game.moves.len());
        }
        self.game.moves.push(chosen);
        self.node_numbers.push(node_number);
        state.play(chosen);
    }

    /// People pass with dead stones on the board, and many count territory. Where the file's score is not the count of
    /// the last board, the last pass is left out, so that the file's result stands.
    fn set_result(&mut self, end: &Go, result: &str) {
        let stated = StatedResult::read(result);
        self.game.result = stated.as_ref().map(|stated| stated.values);
        if end.status() != Status::Over {
            return;
        }
        let count_stands = match stated {
            Some(stated) => stated.lead == Some(end.lead()),
            None => end.is_all_claimed(),
        };
        if count_stands {
            self.game.result = Some(end.result());
        } else {
            self.game.moves.pop();
            self.node_numbers.pop();
            self.game.no_target.remove(&self.game.moves.len());
        }
    }
}

struct StatedResult {
    values: Values,
    /// Black's lead, if the game was counted.
    lead: Option<f32>,
}

impl StatedResult {
    /// Reads a result such as `B+3.5`, `W+Resign` or `0`.
    fn read(text: &str) -> Option<Self> {
        let text = text.to_ascii_lowercase();
        if matches!(text.as_str(), "0" | "draw" | "jigo") {
            return Some(Self { values: Values::default(), lead: Some(0.0) });
        }
        let (winner, margin) = text.split_once('+')?;
        let sign = match winner.trim() {
            "b" | "black" => 1.0,
            "w" | "white" => -1.0,
            _ => return None,
        };
        Some(Self { values: Values::of_lead(sign), lead: margin.trim().parse().ok().map(|margin: f32| sign * margin) })
    }
}

fn mover_of(node: &Node) -> Option<Seat> {
    MOVES.iter().position(|name| node.value(name).is_some()).map(Seat::new)
}

fn places_stones(node: &Node) -> bool {
    PLACEMENTS.iter().chain([&REMOVAL]).any(|name| node.value(name).is_some())
}

fn read_setup(root: &Node) -> Result<Setup, String> {
    if let Some(game) = root.value("GM").filter(|game| !matches!(*game, "1" | "")) {
        return Err(format!("GM[{}] is another game than Go", excerpt(game)));
    }
    let size = match root.value("SZ") {
        Some(text) => {
            read_size(text).ok_or_else(|| format!("SZ[{}] is not the size of a square board", excerpt(text)))?
        }
        None => DEFAULT_SIZE,
    };
    let komi = match root.value("KM").filter(|text| !text.is_empty()) {
        Some(text) => read_komi(text).ok_or_else(|| format!("KM[{}] is not a komi", excerpt(text)))?,
        None => 0.0,
    };
    let is_from_fox = root.values("AP").any(|program| program == "foxwq");
    let setup = Setup::new(size, if is_from_fox && komi == 0.0 { unwritten_fox_komi(root) } else { komi });
    Go::check_setup(&setup).map_err(|error| error.to_string())?;
    Ok(setup)
}

fn read_size(text: &str) -> Option<usize> {
    let (columns, rows) = text.split_once(':').unwrap_or((text, text));
    columns.trim().parse().ok().filter(|_| columns.trim() == rows.trim())
}

/// The Fox server writes hundredths. Chinese records count in stones, of which 3.75 are 7.5 points.
fn read_komi(text: &str) -> Option<f32> {
    let written: f32 = text.replace(',', ".").parse().ok()?;
    let komi = if matches!(text, "325" | "375" | "550" | "650" | "700" | "750") { written / 100.0 } else { written };
    let is_in_stones = matches!(komi, 2.75 | 3.25 | 3.75);
    Some(if is_in_stones { 2.0 * komi } else { komi })
}

/// The Fox server also writes a komi of 0 for games that have the usual one of their rules.
fn unwritten_fox_komi(root: &Node) -> f32 {
    let has_handicap = root.value("HA").is_some_and(|stones| stones != "0");
    match root.value("RU") {
        _ if has_handicap => 0.0,
        Some("Chinese") => 7.5,
        _ => 6.5,
    }
}

/// The position before the first move. The last of `nodes` has that move, if the game has any.
fn read_start(setup: &Setup, nodes: &[&Node]) -> Result<Go, Fault> {
    let mut stones = [Points::NONE; 2];
    let mut named_mover = None;
    for node in nodes {
        let points = |name| read_points(node, name, setup.size).map_err(|cause| (node.line, cause));
        let [black, white] = [points(PLACEMENTS[0])?, points(PLACEMENTS[1])?];
        let changed = black | white | points(REMOVAL)?;
        stones = [(stones[0] - changed) | black, (stones[1] - changed) | white];
        let by_name = node.value("PL").map(|side| Seat::new(matches!(side, "W" | "w" | "2").into()));
        named_mover = mover_of(node).or(by_name).or(named_mover);
    }
    let is_handicap = !stones[0].is_empty() && stones[1].is_empty();
    let mover = named_mover.unwrap_or(Seat::new(is_handicap.into()));
    Go::with_stones(setup, stones, mover).map_err(|error| (nodes[0].line, error.to_string()))
}

/// All points of a property. A value such as `aa:cc` is a rectangle.
fn read_points(node: &Node, name: &str, size: usize) -> Result<Points, String> {
    let mut points = Points::NONE;
    for value in node.values(name).filter(|value| !value.is_empty()) {
        let (first, last) = value.split_once(':').unwrap_or((value, value));
        let corners = [read_point(first, size)?, read_point(last, size)?];
        let spans = |along: fn(Point) -> usize, point: Point| {
            let [one, other] = corners.map(along);
            (one.min(other)..=one.max(other)).contains(&along(point))
        };
        let is_inside = |&point: &Point| spans(Point::row, point) && spans(Point::column, point);
        points |= Points::of_board(size).iter().filter(is_inside).collect();
    }
    Ok(points)
}

fn read_move(value: &str, size: usize) -> Result<Move, String> {
    if matches!(value, "" | "tt" | "pass") { Ok(Move::Pass) } else { read_point(value, size).map(Move::Play) }
}

/// A point is its column and then its row from the top, both as letters.
fn read_point(value: &str, size: usize) -> Result<Point, String> {
    let number = |letter: u8| letter.checked_sub(b'a').map(usize::from).filter(|&number| number < size);
    let point = match *value.as_bytes() {
        [column, row] => number(column).zip(number(row)).map(|(column, row)| Point::new(size - 1 - row, column)),
        _ => None,
    };
    point.ok_or_else(|| format!("`{}` is not a point of a {size}x{size} board", excerpt(value)))
}
