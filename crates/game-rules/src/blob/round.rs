use arrayvec::ArrayVec;
use rand::seq::SliceRandom;
use serde::{Deserialize, Serialize};

use super::stored::Stored;
use super::{Card, Cards, Setup, Suit, worlds};
use crate::{Game, Leg, MAX_SEATS, Random, RulesError, Scoring, Seat, Status, Values};

/// The points for a bid that is made, besides the bid itself. It is also the unit of values.
const BONUS: u8 = 10;

/// A bid or a play.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Move {
    /// The number of tricks that the seat means to take.
    Bid(u8),
    /// A card to the trick.
    Play(Card),
}

/// A round of Blob, with every hand.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "Stored", into = "Stored")]
pub struct Blob {
    pub(super) hands: [Cards; MAX_SEATS],
    /// For each seat, all the cards of the suits that it has failed to follow.
    voids: [Cards; MAX_SEATS],
    played: Cards,
    plays: ArrayVec<Card, 52>,
    /// The seat that led each trick.
    leaders: [Seat; 17],
    bids: ArrayVec<u8, MAX_SEATS>,
    won: [u8; MAX_SEATS],
    players: u8,
    cards: u8,
    trump: Option<Suit>,
    mover: Seat,
    in_trick: u8,
    winning: Option<(Seat, Card)>,
}

impl Blob {
    /// A round with these hands, before any bid.
    pub fn new(hands: &[Cards], trump: Option<Suit>) -> Result<Self, RulesError> {
        Setup::new(hands.len(), hands.first().map_or(0, |hand| hand.len())).check()?;
        Self::with_long_hands(hands, trump)
    }

    /// Like [`Blob::new`], but three players may hold up to 17 cards, as in Oh Hell. Such a round is for the rules
    /// alone: it cannot be stored or encoded.
    #[doc(hidden)]
    pub fn with_long_hands(hands: &[Cards], trump: Option<Suit>) -> Result<Self, RulesError> {
        let cards = hands.first().map_or(0, |hand| hand.len());
        Setup::new(hands.len(), cards.min(1)).check()?;
        let dealt = hands.iter().fold(Cards::NONE, |dealt, &hand| dealt | hand);
        if hands.iter().any(|hand| hand.len() != cards) || dealt.len() != cards * hands.len() {
            return Err(RulesError::Position("hands must be of one size, and share no card".to_owned()));
        }
        let mut round = Self::undealt(hands.len(), cards, trump);
        round.hands[..hands.len()].copy_from_slice(hands);
        Ok(round)
    }

    pub(super) fn undealt(players: usize, cards: usize, trump: Option<Suit>) -> Self {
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
            mover: Seat::new(0),
            in_trick: 0,
            winning: None,
        }
    }

    pub(super) fn shuffled(players: usize, cards: usize, trump: Option<Suit>, random: &mut Random) -> Self {
        let mut deck: ArrayVec<Card, 52> = Cards::DECK.iter().collect();
        let (dealt, _) = deck.partial_shuffle(random, players * cards);
        let mut round = Self::undealt(players, cards, trump);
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
        self.bids.len() < self.seats()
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

    /// The cards that a seat has played.
    #[inline]
    pub fn played_by(&self, seat: Seat) -> Cards {
        let seats = self.seats();
        let own = |(trick, leader): (&[Card], &Seat)| {
            trick.get(seat.index() + if seat.index() < leader.index() { seats } else { 0 } - leader.index()).copied()
        };
        self.plays.chunks(seats).zip(&self.leaders).filter_map(own).collect()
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

    /// The cards that would beat the trick so far: none before the lead.
    #[inline]
    pub fn beaters(&self) -> Cards {
        match (self.winning, self.trump) {
            (None, _) => Cards::NONE,
            (Some((_, card)), Some(trump)) if card.suit() != trump => card.higher() | trump.cards(),
            (Some((_, card)), _) => card.higher(),
        }
    }

    /// The cards that everyone knows a seat cannot hold, because it failed to follow their suit.
    #[inline]
    pub fn voids(&self, seat: Seat) -> Cards {
        self.voids[seat.index()]
    }

    /// The cards of `hand` that may be played to the trick under way.
    #[inline]
    pub fn playable(&self, hand: Cards) -> Cards {
        let following = self.trick().first().map_or(hand, |led| hand & led.suit().cards());
        if following.is_empty() { hand } else { following }
    }

    /// The bid that the mover may not make as the dealer, because the bids would add up to the tricks.
    #[inline]
    pub fn forbidden_bid(&self) -> Option<u8> {
        if self.bids.len() + 1 == self.seats() { self.cards.checked_sub(self.bids.iter().sum()) } else { None }
    }

    /// A seat's score, if the round ended now.
    pub fn points(&self, seat: Seat) -> u8 {
        self.bids.get(seat.index()).filter(|&&bid| bid == self.tricks_won(seat)).map_or(0, |bid| BONUS + bid)
    }

    /// The number of cards that a seat holds, which everyone can count.
    pub(super) fn hand_size(&self, seat: Seat) -> usize {
        let seats = self.seats();
        let behind_mover = (self.mover.index() + seats - seat.index()) % seats;
        let in_trick = (1..=usize::from(self.in_trick)).contains(&behind_mover);
        self.cards() - self.plays.len() / seats - usize::from(in_trick)
    }

    /// Every bid and play, in order.
    pub(super) fn history(&self) -> impl Iterator<Item = Move> {
        self.bids.iter().copied().map(Move::Bid).chain(self.plays.iter().copied().map(Move::Play))
    }

    /// The round before its first bid.
    pub(super) fn as_dealt(&self) -> Self {
        let mut dealt = Self::undealt(self.seats(), self.cards(), self.trump);
        Seat::all(self.seats()).for_each(|seat| dealt.hands[seat.index()] = self.hand(seat) | self.played_by(seat));
        dealt
    }

    fn play_card(&mut self, card: Card) {
        let seat = self.mover;
        if let Some(led) = self.trick().first().map(|led| led.suit()).filter(|&led| led != card.suit()) {
            self.voids[seat.index()] = self.voids(seat) | led.cards();
        }
        let (winner, best) = self.winning.filter(|_| !self.beaters().contains(card)).unwrap_or((seat, card));
        self.hands[seat.index()] = self.hand(seat) - card.into();
        self.played = self.played | card.into();
        if self.in_trick == 0 {
            self.leaders[self.won.iter().map(|&won| usize::from(won)).sum::<usize>()] = seat;
        }
        self.plays.push(card);
        self.in_trick += 1;
        if self.in_trick == self.players {
            self.won[winner.index()] += 1;
            (self.mover, self.in_trick, self.winning) = (winner, 0, None);
        } else {
            (self.mover, self.winning) = (seat.after(1, self.seats()), Some((winner, best)));
        }
    }
}

impl Game for Blob {
    const NAME: &'static str = "blob";
    const SCORING: Scoring = Scoring::Points { unit: BONUS as f32 };
    const HIDDEN: bool = true;
    type Move = Move;
    type Setup = Setup;

    fn check_setup(setup: &Setup) -> Result<(), RulesError> {
        setup.check()
    }

    fn start(setup: &Setup, random: &mut Random) -> Self {
        setup.single_round(random)
    }

    fn series(setup: &Setup, random: &mut Random) -> Vec<Leg<Self>> {
        setup.full_game(random)
    }

    #[inline]
    fn seats(&self) -> usize {
        self.players.into()
    }

    #[inline]
    fn status(&self) -> Status {
        if self.plays.len() == self.seats() * self.cards() { Status::Over } else { Status::Turn(self.mover) }
    }

    fn result(&self) -> Values {
        Values(std::array::from_fn(|seat| f32::from(self.points(Seat::new(seat))) / f32::from(BONUS)))
    }

    #[inline]
    fn legal_moves(&self, moves: &mut Vec<Move>) {
        if self.is_bidding() {
            let forbidden = self.forbidden_bid();
            moves.extend((0..=self.cards).filter(|&bid| Some(bid) != forbidden).map(Move::Bid));
        } else {
            moves.extend(self.playable(self.hand(self.mover)).iter().map(Move::Play));
        }
    }

    #[inline]
    fn play(&mut self, chosen: Move) {
        match chosen {
            Move::Bid(bid) => {
                self.bids.push(bid);
                self.mover = self.mover.after(1, self.seats());
            }
            Move::Play(card) => self.play_card(card),
        }
    }

    fn move_code(chosen: Move) -> u16 {
        match chosen {
            Move::Play(card) => card.code().into(),
            Move::Bid(bid) => 64 + u16::from(bid),
        }
    }

    fn sample_world(&self, random: &mut Random) -> Self {
        self.resample_world(&[], random)
    }

    fn resample_world(&self, kept: &[Seat], random: &mut Random) -> Self {
        worlds::sample(self, kept, random).expect("this deal is a world that agrees with the play")
    }

    fn rewind(&self, history: &mut Vec<Move>) -> Option<Self> {
        history.extend(self.history());
        Some(self.as_dealt())
    }
}
