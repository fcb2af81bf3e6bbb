//! The arena: every node and edge of a search in two vectors, which keep their memory from move to move.
//!
//! Nodes hold no states. A descent replays its moves from the root, which costs less than the cache misses would.

use std::ops::Range;

use game_rules::{Game, Seat, Values};

/// Stands for a child that is not made yet, or for the parent of a root.
pub(crate) const NONE: u32 = u32::MAX;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Kind {
    /// A seat's turn, with priors on its edges.
    Choice,
    /// A chance event, with probabilities on its edges.
    Chance,
    /// A seat's turn whose evaluation is out.
    Waiting,
    /// Its values are exact, and the game ends within this many plies.
    Proven(u16),
}

#[derive(Clone, Debug)]
pub(crate) struct Node {
    /// The mean of the values backed up through it.
    pub values: Values,
    pub visits: u32,
    pub parent: u32,
    /// The edge that leads here.
    pub edge: u32,
    pub first_edge: u32,
    pub edge_count: u16,
    pub mover: Seat,
    pub kind: Kind,
}

impl Node {
    #[inline]
    pub fn edges(&self) -> Range<usize> {
        self.first_edge as usize..self.first_edge as usize + usize::from(self.edge_count)
    }
}

/// A move, with all that selection reads, so that it never has to visit the children.
#[derive(Clone, Debug)]
pub(crate) struct Edge<M> {
    pub chosen: M,
    pub prior: f32,
    /// The child's utility for the seat that moves.
    pub q: f32,
    pub visits: u32,
    pub child: u32,
    pub in_flight: u16,
    pub proven: bool,
}

pub(crate) struct Tree<G: Game> {
    pub nodes: Vec<Node>,
    pub edges: Vec<Edge<G::Move>>,
    pub seats: usize,
}

impl<G: Game> Tree<G> {
    pub fn new() -> Self {
        Self { nodes: Vec::new(), edges: Vec::new(), seats: 0 }
    }

    pub fn clear(&mut self, seats: usize) {
        self.nodes.clear();
        self.edges.clear();
        self.seats = seats;
    }

    #[inline]
    pub fn node(&self, node: u32) -> &Node {
        &self.nodes[node as usize]
    }

    #[inline]
    pub fn edges_of(&self, node: u32) -> &[Edge<G::Move>] {
        &self.edges[self.node(node).edges()]
    }

    #[inline]
    pub fn utility(&self, values: &Values, seat: Seat) -> f32 {
        G::SCORING.utility(values, seat, self.seats)
    }

    /// Adds a node with an edge for each move and its prior, under `parent`'s `edge` unless it is a root.
    pub fn add(
        &mut self,
        link: Option<(u32, usize)>,
        kind: Kind,
        mover: Seat,
        moves: impl Iterator<Item = (G::Move, f32)>,
    ) -> u32 {
        let (node, first_edge) = (self.nodes.len() as u32, self.edges.len());
        let new_edge =
            |(chosen, prior)| Edge { chosen, prior, q: 0.0, visits: 0, child: NONE, in_flight: 0, proven: false };
        self.edges.extend(moves.map(new_edge));
        let (parent, edge) = link.map_or((NONE, NONE), |(parent, edge)| {
            self.edges[edge].child = node;
            (parent, edge as u32)
        });
        let (first_edge, edge_count) = (first_edge as u32, (self.edges.len() - first_edge) as u16);
        self.nodes.push(Node {
            values: Values::default(),
            visits: 0,
            parent,
            edge,
            first_edge,
            edge_count,
            mover,
            kind,
        });
        node
    }

    /// Becomes a copy of the part of `other` under `root`, which is then node 0.
    pub fn copy_subtree(&mut self, other: &Self, root: u32) {
        self.clear(other.seats);
        self.nodes.push(Node { parent: NONE, edge: NONE, ..other.node(root).clone() });
        let mut next = 0;
        while let Some(node) = self.nodes.get_mut(next) {
            let edges = &other.edges[node.edges()];
            node.first_edge = self.edges.len() as u32;
            for edge in edges {
                let child = if edge.child == NONE { NONE } else { self.nodes.len() as u32 };
                if child != NONE {
                    let (parent, index) = (next as u32, self.edges.len() as u32);
                    self.nodes.push(Node { parent, edge: index, ..other.node(edge.child).clone() });
                }
                self.edges.push(Edge { child, ..edge.clone() });
            }
            next += 1;
        }
    }
}
