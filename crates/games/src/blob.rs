//! Blob's registration, and its card table for a terminal.

use arena::{CountingBot, RuleBot};
use console::{Alignment, pad_str, style};
use encoding::{BlobEncoder, BlobProspectEncoder, BlobStakesEncoder, BlobTokenEncoder};
use game_rules::blob::{Card, Move, Schedule, Setup, Suit, most_cards};
use game_rules::{Blob, Game, Seat, Status};
use serde_json::{Value, json};

use crate::{Registration, SetupRules, View, models};

/// Blob, with the presets `blob` and `blob-mcts`, and the rule bots.
pub fn blob() -> Registration<Blob> {
    Registration::new(BlobEncoder, include_str!("../presets/blob.ron"))
        .preset("blob-mcts", include_str!("../presets/blob-mcts.ron"))
        .encoder(BlobStakesEncoder)
        .encoder(BlobTokenEncoder)
        .encoder(BlobProspectEncoder)
        .bot("rule-bot", RuleBot)
        .bot("rule-bot-2", CountingBot)
        .heuristic(arena::blob::nearness_to_bid)
        .model_if_any(models::BLOB)
        .setup(SetupRules {
            training_only: &["rules.other_tables", "rules.other_rules", "rules.fixed_cards"],
            adjust: fit_cards,
            named_sets: Setup::named_sets().map(|(name, setup)| (name, house_rules_of(&setup))).into(),
        })
        .view(CardTable)
}

/// Unless the user chose the largest hand, it follows a list of rounds, or shrinks to fit the deck.
fn fit_cards(setup: &mut Setup, is_given: &dyn Fn(&str) -> bool) {
    if is_given("rules.cards") {
        return;
    }
    setup.cards = match &setup.rounds {
        Schedule::List(sizes) => sizes.iter().copied().max().unwrap_or(setup.cards),
        _ => setup.cards.min(most_cards(setup.players, setup.trumps)),
    };
}

/// The settings that a named set gives. It leaves the number of players and of cards alone.
fn house_rules_of(setup: &Setup) -> Value {
    json!({
        "points": setup.points,
        "trumps": setup.trumps,
        "forbidden_bid": setup.forbidden_bid,
        "rounds": setup.rounds,
        "repeat_one_card": setup.repeat_one_card,
    })
}

struct CardTable;

impl View<Blob> for CardTable {
    fn draw(&self, round: &Blob, viewer: Seat, names: &[String]) -> String {
        let name_width = names.iter().map(|name| name.chars().count()).max().unwrap_or(0);
        let headings = style(format!("  {:name_width$}  bid  won  this trick  before", "")).dim();
        let mut lines = vec![title(round), headings.to_string()];
        for seat in Seat::all(round.seats()) {
            lines.push(seat_row(round, seat, &format!("{:name_width$}", names[seat.index()])));
        }
        if !round.hand(viewer).is_empty() {
            lines.push(format!("Hand: {}", hand_text(round, viewer)));
        }
        if round.is_bidding()
            && round.mover() == viewer
            && let Some(bid) = round.forbidden_bid()
        {
            lines.push(format!("The dealer may not bid {bid}."));
        }
        lines.join("\n")
    }

    fn name(&self, _: &Blob, chosen: Move) -> String {
        match chosen {
            Move::Bid(bid) => format!("bid {bid}"),
            Move::Play(card) => card_text(card),
        }
    }
}

fn title(round: &Blob) -> String {
    let noun = if round.cards() == 1 { "card" } else { "cards" };
    let trumps = round.trump().map_or("no trumps".to_owned(), |suit| with_suit("trumps ", suit));
    let turned = round.turned().map(|card| format!(" ({} is turned)", card_text(card))).unwrap_or_default();
    format!("{} {noun} each, {trumps}{turned}", round.cards())
}

/// A seat's bid and tricks, and its cards in this trick and the one before.
fn seat_row(round: &Blob, seat: Seat, name: &str) -> String {
    let card_in = |trick: &[Card]| {
        let own = trick.iter().find(|&&card| round.played_by(seat).contains(card));
        own.map(|&card| card_text(card)).unwrap_or_default()
    };
    let finished_plays = &round.plays()[..round.plays().len() - round.trick().len()];
    let last_trick = &finished_plays[finished_plays.len().saturating_sub(round.seats())..];

    let mut this_trick = card_in(round.trick());
    if !round.trick().is_empty() && round.winning().is_some_and(|(winner, _)| winner == seat) {
        this_trick += " wins";
    }
    let this_trick = pad_str(&this_trick, 10, Alignment::Left, None);
    let marker = if round.status() == Status::Turn(seat) { '>' } else { ' ' };
    let bid = round.bids().get(seat.index()).map_or("-".to_owned(), u8::to_string);
    let won = round.tricks_won(seat);
    let row = format!("{marker} {name}  {bid:>3}  {won:>3}  {this_trick}  {}", card_in(last_trick));
    row.trim_end().to_owned()
}

/// A hand suit by suit, with the high cards first.
fn hand_text(round: &Blob, seat: Seat) -> String {
    let mut suits = Vec::new();
    for suit in Suit::ALL {
        let mut cards: Vec<String> = (round.hand(seat) & suit.cards()).iter().map(card_text).collect();
        cards.reverse();
        if !cards.is_empty() {
            suits.push(cards.join(" "));
        }
    }
    suits.join("   ")
}

fn card_text(card: Card) -> String {
    let rank = card.to_string()[..1].replace('T', "10");
    with_suit(&rank, card.suit())
}

/// Text followed by a suit's symbol, in the suit's colour.
fn with_suit(text: &str, suit: Suit) -> String {
    let symbol = ['♠', '♥', '♣', '♦'][suit as usize];
    let bold = style(format!("{text}{symbol}")).bold();
    let coloured = if matches!(suit, Suit::Hearts | Suit::Diamonds) { bold.red() } else { bold };
    coloured.to_string()
}
