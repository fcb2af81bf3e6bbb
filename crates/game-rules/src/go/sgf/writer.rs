//! Writes a game as SGF.

use super::tree::{NO_TARGET, Node, Part, TAGS, Tree};
use crate::go::points::Point;
use crate::go::position::{Go, Move};
use crate::text::lead_text;
use crate::{Game, Seat, Status, Transcript};

const COLOURS: [&str; 2] = ["B", "W"];

/// Writes a game, with those of its tags that SGF has a property for.
pub fn write(game: &Transcript<Go>) -> String {
    let size = game.start.board().size();
    let mut parts = vec![Part::Open, Part::Node(root(game))];
    for (ply, &chosen) in game.moves.iter().enumerate() {
        let mut node = Node::default();
        let value = if let Move::Play(point) = chosen { point_text(point, size) } else { String::new() };
        node.set(COLOURS[game.start.mover().after(ply % 2, 2).index()], value);
        if game.no_target.contains(&ply) {
            node.set(NO_TARGET, "");
        }
        parts.push(Part::Node(node));
    }
    parts.push(Part::Close);
    Tree(parts).to_string()
}

fn root(game: &Transcript<Go>) -> Node {
    let board = game.start.board();
    let mut root = Node::default();
    for (name, value) in [("GM", "1"), ("FF", "4"), ("CA", "UTF-8"), ("RU", "Chinese")] {
        root.set(name, value);
    }
    root.set("SZ", board.size());
    root.set("KM", game.start.komi());
    for (property, tag) in TAGS {
        root.properties.extend(game.tag(tag).map(|value| (property.to_owned(), value.to_owned())));
    }
    root.properties.extend(result_text(game).map(|result| ("RE".to_owned(), result)));

    for seat in Seat::all(2) {
        let placement = |point| (format!("A{}", COLOURS[seat.index()]), point_text(point, board.size()));
        root.properties.extend(board.stones(seat).iter().map(placement));
    }
    if board.empty() != board.points() || game.start.mover().index() == 1 {
        root.set("PL", COLOURS[game.start.mover().index()]);
    }
    root
}

fn result_text(game: &Transcript<Go>) -> Option<String> {
    let end = game.end();
    if end.status() == Status::Over {
        return Some(lead_text(end.lead()));
    }
    let of_black = game.result?[Seat::new(0)];
    let how = if game.tag("Forfeit").is_some() { "F" } else { "R" };
    Some(if of_black == 0.0 { lead_text(0.0) } else { format!("{}+{how}", COLOURS[usize::from(of_black < 0.0)]) })
}

fn point_text(point: Point, size: usize) -> String {
    [point.column(), size - 1 - point.row()].map(|number| char::from(b'a' + number as u8)).iter().collect()
}
