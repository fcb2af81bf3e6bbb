//! The state of one round: the hands, the bids and the tricks.

use arrayvec::ArrayVec;
use rand::seq::SliceRandom;

use super::card::DECK_SIZE;
use super::table::{MAX_CARDS, check_table};
use super::{Card, Cards, RoundRules, Suit, Trumps};
use crate::{MAX_SEATS, Random, RulesError, Seat};

/// What decides a round's trump suit.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Trump {
    /// This suit, or no trumps.
    Named(Option<Suit>),
    /// The suit of this card, which is out of play.
    Turned(Card),
}

/// A bid or a play.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Move {
    /// The number of tricks that the seat means to take.
    Bid(u8),
    /// A card to the trick.
    Play(Card),
}

/// A round of Blob, with every hand.
#[derive(Clone, Debug, PartialEq)]
pub struct Blob {
    hands: [Cards; MAX_SEATS],
    /// For each seat, all the cards of the suits that it has failed to follow.
    voids: [Cards; MAX_SEATS],
    /// The cards of `plays`, as a set.
    played: Cards,
    plays: ArrayVec<Card, DECK_SIZE>,
    /// The seat that led each trick.
    leaders: [Seat; MAX_CARDS],
    bids: ArrayVec<u8, MAX_SEATS>,
    /// The tricks that each seat has taken.
    won: [u8; MAX_SEATS],
    players: u8,
    /// The number of cards that each seat was dealt.
    cards: u8,
    trump: Option<Suit>,
    /// The card that was turned for trumps.
    turned: Option<Card>,
    rules: RoundRules,
    mover: Seat,
    /// The number of cards in the trick under way.
    in_trick: u8,
    /// The seat and card that are winning the trick under way.
    winning: Option<(Seat, Card)>,
}

impl Blob {
    /// A round under the default rules with these hands, before any bid.
    pub fn new(hands: &[Cards], trump: Option<Suit>) -> Result<Self, RulesError> {
        Self::with_rules(hands, Trump::Named(trump), RoundRules::default())
    }

    /// A round under house rules with these hands, before any bid.
    pub fn with_rules(hands: &[Cards], trump: Trump, rules: RoundRules) -> Result<Self, RulesError> {
        let cards = hands.first().map_or(0, |hand| hand.len());
        let mut round = Self::checked(hands.len(), cards, trump, rules)?;

        let dealt = hands.iter().fold(Cards::NONE, |dealt, &hand| dealt | hand);
        if hands.iter().any(|hand| hand.len() != cards) || dealt.len() != cards * hands.len() {
            return Err(RulesError::Position("hands must be of one size, and share no card".to_owned()));
        }
        round.check_none_is_turned(dealt)?;
        round.hands[..hands.len()].copy_from_slice(hands);
        Ok(round)
    }

    /// Refuses cards that are said to be in a hand, if the turned card is among them.
    pub(super) fn check_none_is_turned(&self, held: Cards) -> Result<(), RulesError> {
        match self.turned.filter(|&turned| held.contains(turned)) {
            Some(turned) => Err(RulesError::Position(format!("{turned} is the turned card, so it is in no hand"))),
            None => Ok(()),
        }
    }

    /// Like [`undealt`](Self::undealt), but it refuses a table or rules that cannot be played.
    pub(super) fn checked(players: usize, cards: usize, trump: Trump, rules: RoundRules) -> Result<Self, RulesError> {
        let trumps = if matches!(trump, Trump::Turned(_)) { Trumps::Turned } else { rules.trumps };
        check_table(players, cards, trumps)?;
        rules.points.check()?;
        Ok(Self::undealt(players, cards, trump, RoundRules { trumps, ..rules }))
    }

    /// A round whose hands are still empty.
    fn undealt(players: usize, cards: usize, trump: Trump, rules: RoundRules) -> Self {
        let (trump, turned) = match trump {
            Trump::Named(suit) => (suit, None),
            Trump::Turned(card) => (Some(card.suit()), Some(card)),
        };
        Self {
            hands: Default::default(),
            voids: Default::default(),
            played: Cards::NONE,
            plays: ArrayVec::new(),
            leaders: Default::default(),
            bids: ArrayVec::new(),
            won: Default::default(),
            players: players as u8,
            cards: cards as u8,
            trump,
            turned,
            rules,
            mover: Seat::new(0),
            in_trick: 0,
            winning: None,
        }
    }

    /// A round with a random deal. Its trump suit is `by_rotation`, unless the rules have a card turned.
    pub(super) fn shuffled(
        players: usize,
        cards: usize,
        by_rotation: Option<Suit>,
        rules: RoundRules,
        random: &mut Random,
    ) -> Self {
        let mut deck: ArrayVec<Card, DECK_SIZE> = Cards::DECK.iter().collect();
        let turned_cards = usize::from(rules.trumps == Trumps::Turned);
        let (drawn, _) = deck.partial_shuffle(random, players * cards + turned_cards);
        let (dealt, turned) = drawn.split_at(players * cards);
        let trump = turned.first().map_or(Trump::Named(by_rotation), |&card| Trump::Turned(card));

        let mut round = Self::undealt(players, cards, trump, rules);
        for (hand, dealt) in round.hands.iter_mut().zip(dealt.chunks(cards)) {
            *hand = dealt.iter().copied().collect();
        }
        round
    }

    /// The cards that each seat was dealt, which is also the number of tricks.
    #[inline]
    pub fn cards(&self) -> usize {
        self.cards.into()
    }

    /// The trump suit, if the round has one.
    #[inline]
    pub fn trump(&self) -> Option<Suit> {
        self.trump
    }

    /// The card that was turned for trumps, if one is known.
    #[inline]
    pub fn turned(&self) -> Option<Card> {
        self.turned
    }

    /// The house rules.
    #[inline]
    pub fn rules(&self) -> RoundRules {
        self.rules
    }

    /// The seat to bid or play.
    #[inline]
    pub fn mover(&self) -> Seat {
        self.mover
    }

    /// What a seat still holds. Only the mover's own hand is theirs to see.
    #[inline]
    pub fn hand(&self, seat: Seat) -> Cards {
        self.hands[seat.index()]
    }

    /// The bids so far, by seat.
    #[inline]
    pub fn bids(&self) -> &[u8] {
        &self.bids
    }

    /// Whether a seat has yet to bid.
    #[inline]
    pub fn is_bidding(&self) -> bool {
        self.bids.len() < self.players()
    }

    /// The tricks that a seat has taken.
    #[inline]
    pub fn tricks_won(&self, seat: Seat) -> u8 {
        self.won[seat.index()]
    }

    /// Every card played, in order.
    #[inline]
    pub fn plays(&self) -> &[Card] {
        &self.plays
    }

    /// Every card played, as a set.
    #[inline]
    pub fn played(&self) -> Cards {
        self.played
    }

    /// The cards that everyone has seen: those that were played, and the turned one.
    #[inline]
    pub fn shown(&self) -> Cards {
        self.turned.map_or(self.played, |turned| self.played | turned.into())
    }

    /// The cards that a seat has not seen. They are in the other hands, or were never dealt.
    #[inline]
    pub fn unseen_by(&self, seat: Seat) -> Cards {
        Cards::DECK - self.shown() - self.hand(seat)
    }

    /// The cards that a seat has played.
    #[inline]
    pub fn played_by(&self, seat: Seat) -> Cards {
        let players = self.players();
        let card_in_trick = |(trick, &leader): (&[Card], &Seat)| trick.get(self.steps_from(leader, seat)).copied();
        self.plays.chunks(players).zip(&self.leaders).filter_map(card_in_trick).collect()
    }

    /// The cards of the trick under way, from the lead on.
    #[inline]
    pub fn trick(&self) -> &[Card] {
        &self.plays[self.plays.len() - usize::from(self.in_trick)..]
    }

    /// The seat and card that are winning the trick under way.
    #[inline]
    pub fn winning(&self) -> Option<(Seat, Card)> {
        self.winning
    }

    /// The cards that would beat the trick so far. Before the lead there are none.
    #[inline]
    pub fn beaters(&self) -> Cards {
        self.winning.map_or(Cards::NONE, |(_, best)| self.cards_beating(best))
    }

    /// The cards that would beat a card that is winning a trick.
    #[inline]
    pub fn cards_beating(&self, card: Card) -> Cards {
        card.higher() | (self.trumps() - card.suit().cards())
    }

    /// The cards of the trump suit. There are none in a round without trumps.
    #[inline]
    pub fn trumps(&self) -> Cards {
        self.trump.map_or(Cards::NONE, Suit::cards)
    }

    /// The cards that everyone knows a seat cannot hold, because it failed to follow their suit.
    #[inline]
    pub fn voids(&self, seat: Seat) -> Cards {
        self.voids[seat.index()]
    }

    /// The cards of `hand` that may be played to the trick under way.
    #[inline]
    pub fn playable(&self, hand: Cards) -> Cards {
        let Some(led) = self.trick().first() else { return hand };
        let following = hand & led.suit().cards();
        if following.is_empty() { hand } else { following }
    }

    /// The bid that the mover may not make as the dealer, because the bids would add up to the tricks.
    #[inline]
    pub fn forbidden_bid(&self) -> Option<u8> {
        let is_dealer = self.bids.len() + 1 == self.players();
        if is_dealer && self.rules.forbidden_bid { self.cards.checked_sub(self.bids.iter().sum()) } else { None }
    }

    /// A seat's score, if the round ended now.
    pub fn points(&self, seat: Seat) -> i32 {
        self.bids.get(seat.index()).map_or(0, |&bid| self.rules.points.score(bid, self.tricks_won(seat)))
    }

    /// Whether a seat has exactly the tricks that it bid.
    pub fn is_on_bid(&self, seat: Seat) -> bool {
        self.bids.get(seat.index()) == Some(&self.tricks_won(seat))
    }

    #[inline]
    pub(super) fn players(&self) -> usize {
        self.players.into()
    }

    /// How many places round the table it is from one seat to another.
    #[inline]
    fn steps_from(&self, from: Seat, to: Seat) -> usize {
        let wrap = if to.index() < from.index() { self.players() } else { 0 };
        to.index() + wrap - from.index()
    }

    /// The number of cards that a seat holds, which everyone can count.
    pub fn hand_size(&self, seat: Seat) -> usize {
        let finished_tricks = self.plays.len() / self.players();
        let steps_to_mover = self.steps_from(seat, self.mover);
        let has_played_to_trick = (1..=usize::from(self.in_trick)).contains(&steps_to_mover);
        self.cards() - finished_tricks - usize::from(has_played_to_trick)
    }

    pub(super) fn set_hand(&mut self, seat: Seat, hand: Cards) {
        self.hands[seat.index()] = hand;
    }

    /// Every bid and play, in order.
    pub fn history(&self) -> impl Iterator<Item = Move> {
        let bids = self.bids.iter().copied().map(Move::Bid);
        let plays = self.plays.iter().copied().map(Move::Play);
        bids.chain(plays)
    }

    /// The round before its first bid.
    pub fn as_dealt(&self) -> Self {
        let trump = self.turned.map_or(Trump::Named(self.trump), Trump::Turned);
        let mut dealt = Self::undealt(self.players(), self.cards(), trump, self.rules);
        for seat in Seat::all(self.players()) {
            dealt.set_hand(seat, self.hand(seat) | self.played_by(seat));
        }
        dealt
    }

    #[inline]
    pub(super) fn make_bid(&mut self, bid: u8) {
        self.bids.push(bid);
        self.mover = self.mover.after(1, self.players());
    }

    pub(super) fn play_card(&mut self, card: Card) {
        let seat = self.mover;
        if let Some(&led) = self.trick().first() {
            if card.suit() != led.suit() {
                self.voids[seat.index()] = self.voids(seat) | led.suit().cards();
            }
        } else {
            let finished_tricks: usize = self.won.iter().map(|&won| usize::from(won)).sum();
            self.leaders[finished_tricks] = seat;
        }
        let (winner, best) = match self.winning {
            Some(winning) if !self.beaters().contains(card) => winning,
            _ => (seat, card),
        };

        self.set_hand(seat, self.hand(seat) - card.into());
        self.played = self.played | card.into();
        self.plays.push(card);
        self.in_trick += 1;

        if self.in_trick == self.players {
            self.won[winner.index()] += 1;
            self.mover = winner;
            self.in_trick = 0;
            self.winning = None;
        } else {
            self.mover = seat.after(1, self.players());
            self.winning = Some((winner, best));
        }
    }
}
