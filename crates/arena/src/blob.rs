//! What the arena knows of Blob. Published margins are against the rule bot, so it never changes.

use game_rules::blob::{Card, Cards, Move, Suit};
use game_rules::{Blob, Game, Random, Seat};

use crate::Bot;

/// A [`Heuristic`](crate::Heuristic): how near a seat's tricks are to its bid.
pub fn nearness_to_bid(round: &Blob, seat: Seat) -> f32 {
    round.bids().get(seat.index()).map_or(0.0, |bid| -f32::from(bid.abs_diff(round.tricks_won(seat))))
}

/// Bids the tricks that its high cards and trumps should take, and plays high while short of its bid, else low.
#[derive(Clone, Copy, Debug, Default)]
pub struct RuleBot;

impl Bot<Blob> for RuleBot {
    fn choose(&self, round: &Blob, _: &[Move], _: &mut Random) -> Move {
        if round.is_bidding() { Move::Bid(bid(round)) } else { Move::Play(play(round)) }
    }
}

/// The tricks that a hand should take, in hundredths, so that halves round exactly.
fn expected_tricks(hand: Cards, trump: Option<Suit>) -> usize {
    let length = |suit: Suit| (hand & suit.cards()).len();
    let worth = |card: Card| match (Some(card.suit()) == trump, 12 - card.rank(), length(card.suit())) {
        (true, below_ace, _) => [100, 85, 65, 45].get(usize::from(below_ace)).copied().unwrap_or(25),
        (false, 0, _) => 80,
        (false, 1, ..=4) => 45,
        (false, 1, _) => 20,
        (false, 2, ..=3) => 15,
        (false, 2, _) => 5,
        _ => 0,
    };
    let can_ruff = trump.is_some_and(|trump| length(trump) >= 2);
    let voids = Suit::ALL.into_iter().filter(|&suit| can_ruff && length(suit) == 0).count();
    hand.iter().map(worth).sum::<usize>() + 40 * voids
}

fn bid(round: &Blob) -> u8 {
    let wanted = ((expected_tricks(round.hand(round.mover()), round.trump()) + 50) / 100).min(round.cards()) as u8;
    match wanted {
        _ if Some(wanted) != round.forbidden_bid() => wanted,
        0 => 1,
        _ => wanted - 1,
    }
}

fn play(round: &Blob) -> Card {
    let strength = |card: &Card| (Some(card.suit()) == round.trump(), card.rank(), card.suit());
    let highest = |cards: Cards| cards.iter().max_by_key(strength);
    let lowest = |cards: Cards| cards.iter().min_by_key(strength);
    let legal = round.playable(round.hand(round.mover()));
    let winners = legal & round.beaters();
    let short = round.tricks_won(round.mover()) < round.bids()[round.mover().index()];
    let (leading, last) = (round.trick().is_empty(), round.trick().len() + 1 == round.seats());
    let card = match (short, leading) {
        (true, true) => highest(legal),
        (true, false) => if last { lowest(winners) } else { highest(winners) }.or(lowest(legal)),
        (false, true) => lowest(legal),
        (false, false) => highest(legal - winners).or(if last { highest(legal) } else { lowest(legal) }),
    };
    card.expect("a seat that is to play holds a card")
}
