//! Blob as a [`Game`].

use super::{Blob, Move, Setup, worlds};
use crate::{Game, Leg, Random, RulesError, Scoring, Seat, Status, Values};

/// The points that a value of 1 stands for, which is the default bonus for a bid that is made.
const POINTS_PER_VALUE: f32 = 10.0;
/// The code of a bid of 0. The codes of all cards are below it.
const FIRST_BID_CODE: u16 = 64;

impl Game for Blob {
    const NAME: &'static str = "blob";
    const SCORING: Scoring = Scoring::Points { unit: POINTS_PER_VALUE };
    const HIDDEN: bool = true;
    type Move = Move;
    type Setup = Setup;

    fn check_setup(setup: &Setup) -> Result<(), RulesError> {
        setup.check()
    }

    fn start(setup: &Setup, random: &mut Random) -> Self {
        setup.single_round(random)
    }

    fn rules_unlike(&self, setup: &Setup) -> Vec<String> {
        if setup.includes(self.rules()) { Vec::new() } else { self.rules().differences_from(setup.round_rules()) }
    }

    fn series(setup: &Setup, random: &mut Random) -> Vec<Leg<Self>> {
        setup.full_game(random)
    }

    #[inline]
    fn seats(&self) -> usize {
        self.players()
    }

    #[inline]
    fn status(&self) -> Status {
        let all_played = self.plays().len() == self.seats() * self.cards();
        if all_played { Status::Over } else { Status::Turn(self.mover()) }
    }

    fn result(&self) -> Values {
        Values(std::array::from_fn(|seat| self.points(Seat::new(seat)) as f32 / POINTS_PER_VALUE))
    }

    #[inline]
    fn legal_moves(&self, moves: &mut Vec<Move>) {
        if self.is_bidding() {
            let forbidden = self.forbidden_bid();
            let bids = (0..=self.cards() as u8).filter(|&bid| Some(bid) != forbidden);
            moves.extend(bids.map(Move::Bid));
        } else {
            let cards = self.playable(self.hand(self.mover()));
            moves.extend(cards.iter().map(Move::Play));
        }
    }

    #[inline]
    fn play(&mut self, chosen: Move) {
        match chosen {
            Move::Bid(bid) => self.make_bid(bid),
            Move::Play(card) => self.play_card(card),
        }
    }

    fn move_code(chosen: Move) -> u16 {
        match chosen {
            Move::Play(card) => card.code().into(),
            Move::Bid(bid) => FIRST_BID_CODE + u16::from(bid),
        }
    }

    fn sample_world(&self, random: &mut Random) -> Self {
        self.resample_world(&[], random)
    }

    fn resample_world(&self, kept: &[Seat], random: &mut Random) -> Self {
        worlds::sample(self, self.mover(), kept, random).expect("this deal is a world that agrees with the play")
    }

    fn rewind(&self, history: &mut Vec<Move>) -> Option<Self> {
        history.extend(self.history());
        Some(self.as_dealt())
    }
}
