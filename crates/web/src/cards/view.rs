//! A card table as the page draws it. Players are listed by their places.

use blob_table::{Question, RoundScore, Seating, TableGame};
use game_rules::blob::{Card, Cards, Move, SeenRound, Suit, Trump};
use game_rules::{Blob, Game, Notation};
use serde::Serialize;

#[derive(Serialize)]
struct PlayerView {
    bid: Option<u8>,
    won: u8,
    /// Their card in the trick that is shown.
    card: Option<String>,
    /// Whether that card is the best of the trick.
    winning: bool,
}

#[derive(Serialize)]
pub(super) struct RoundView {
    /// From 1.
    number: usize,
    cards: usize,
    trump: Option<char>,
    turned: Option<String>,
    dealer: usize,
    players: Vec<PlayerView>,
    /// The suit that was led. Without one the trick is over, and stays on the table until the next begins.
    led: Option<char>,
    hand: Vec<String>,
}

impl RoundView {
    /// It reads no hand but the person's. `number` counts from 0.
    pub fn new(round: &Blob, number: usize, seating: &Seating) -> Self {
        let last_trick = &round.plays()[round.plays().len().saturating_sub(round.seats())..];
        let trick = if round.trick().is_empty() { last_trick } else { round.trick() };
        let best = trick.iter().copied().reduce(|best, card| better_card(round, best, card));

        let mut players = Vec::new();
        for place in 0..round.seats() {
            let seat = seating.seat_of(place, number);
            let card = trick.iter().copied().find(|&card| round.played_by(seat).contains(card));
            players.push(PlayerView {
                bid: round.bids().get(seat.index()).copied(),
                won: round.tricks_won(seat),
                card: card.as_ref().map(Card::to_string),
                winning: card.is_some() && card == best,
            });
        }
        Self {
            number: number + 1,
            cards: round.cards(),
            trump: round.trump().map(Suit::letter),
            turned: round.turned().as_ref().map(Card::to_string),
            dealer: seating.dealer(number),
            players,
            led: round.trick().first().map(|card| card.suit().letter()),
            hand: texts(round.hand(seating.seat_of(seating.you(), number))),
        }
    }
}

fn better_card(round: &Blob, earlier: Card, later: Card) -> Card {
    if round.cards_beating(earlier).contains(later) { later } else { earlier }
}

fn texts(cards: Cards) -> Vec<String> {
    cards.iter().map(|card| card.to_string()).collect()
}

/// A line of the score sheet.
#[derive(Serialize)]
struct SheetLine {
    cards: usize,
    trump: Option<char>,
    /// Each player's bid, tricks and points.
    scores: Vec<(u8, u8, i32)>,
}

impl SheetLine {
    fn new(round: &RoundScore) -> Self {
        let scores = round.scores.iter().map(|score| (score.bid, score.won, score.points)).collect();
        Self { cards: round.cards, trump: round.trump.map(Suit::letter), scores }
    }
}

/// What must be entered next.
#[derive(Serialize)]
#[serde(tag = "kind", rename_all = "lowercase")]
enum Asked {
    Turned,
    Hand { cards: usize, trump: Option<char> },
    Bid { place: usize },
    Card { place: usize },
    Over,
}

#[derive(Serialize)]
pub(super) struct TableView {
    names: Vec<String>,
    you: usize,
    rounds: usize,
    /// The round under way, or else the last that was played.
    round: Option<RoundView>,
    asked: Asked,
    /// The bids or cards that the answer can be made of.
    options: Vec<String>,
    sheet: Vec<SheetLine>,
    totals: Vec<i32>,
    leaders: Vec<usize>,
    /// The number of the person's decisions so far.
    decisions: usize,
}

impl TableView {
    pub fn new(game: &TableGame) -> Self {
        let seating = game.seating();
        let sheet = game.score_sheet();
        let played = game.finished_rounds().iter().chain(game.current_round());
        let asked = match game.question() {
            Question::TurnedCard => Asked::Turned,
            Question::Hand(cards) => {
                Asked::Hand { cards, trump: game.next_trump().and_then(suit_of).map(Suit::letter) }
            }
            Question::Bid(place) => Asked::Bid { place },
            Question::Card(place) => Asked::Card { place },
            Question::Over => Asked::Over,
        };
        Self {
            names: seating.names().to_vec(),
            you: seating.you(),
            rounds: game.setup().rounds().count(),
            round: played.enumerate().last().map(|(number, seen)| RoundView::new(seen.round(), number, seating)),
            asked,
            options: options(game),
            sheet: sheet.rounds.iter().map(SheetLine::new).collect(),
            totals: sheet.totals(),
            leaders: sheet.leaders(),
            decisions: game.turns().len(),
        }
    }
}

fn suit_of(trump: Trump) -> Option<Suit> {
    match trump {
        Trump::Named(suit) => suit,
        Trump::Turned(card) => Some(card.suit()),
    }
}

fn options(game: &TableGame) -> Vec<String> {
    match (game.current_round(), game.next_trump()) {
        (Some(seen), _) => possible_moves(seen),
        (None, Some(Trump::Turned(card))) => texts(Cards::DECK - card.into()),
        (None, _) => texts(Cards::DECK),
    }
}

/// The moves that the mover could make, with some hand that agrees with the play so far.
fn possible_moves(seen: &SeenRound) -> Vec<String> {
    let round = seen.round();
    let mut moves = if round.is_bidding() { round.moves() } else { Cards::DECK.iter().map(Move::Play).collect() };
    moves.retain(|&chosen| seen.clone().play(chosen, "").is_ok());
    moves.into_iter().map(|chosen| round.move_text(chosen)).collect()
}
