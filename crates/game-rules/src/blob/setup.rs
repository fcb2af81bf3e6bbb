//! Blob's options, and the rounds that follow from them.

use rand::RngExt;
use serde::{Deserialize, Serialize};

use super::table::{MIN_PLAYERS, check_hand_size, check_table, most_cards};
use super::{Blob, Points, RoundRules, Schedule, Suit, Trumps};
use crate::text::excerpt;
use crate::{Leg, MAX_SEATS, Random, RulesError, Seat};

/// Trumps go through the four suits, and then a round has none.
const TRUMP_CYCLE: usize = Suit::ALL.len() + 1;
/// The largest hand at self-play's other tables. Longer hands are rare, and take long to play.
const MAX_CARDS_AT_OTHER_TABLES: usize = 13;

/// The table that Blob is played at, and its house rules.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct Setup {
    /// The number of players, from 3 to 8.
    pub players: usize,
    /// The number of cards that each player gets in the largest round of a full game.
    pub cards: usize,
    /// The share of self-play's rounds that have a random number of players and cards, so that one model learns every
    /// table.
    pub other_tables: f32,
    /// The share of self-play's rounds that are played under a random named set of house rules, so that one model
    /// learns them all. Only the encoder `stakes` shows a network the rules.
    pub other_rules: f32,
    /// If true, self-play's rounds at this table always have `cards` cards each. If false, each has the size of a
    /// random round of a full game.
    pub fixed_cards: bool,
    /// How a round is scored.
    pub points: Points,
    /// How the trump suit of a round is found.
    pub trumps: Trumps,
    /// Whether the dealer may not make the bids add up to the tricks.
    pub forbidden_bid: bool,
    /// How the hands grow and shrink in a full game.
    pub rounds: Schedule,
    /// Whether the round of one card is played once for each dealer, unless the rounds are a list.
    pub repeat_one_card: bool,
}

impl Default for Setup {
    fn default() -> Self {
        Self::new(5, 7)
    }
}

impl Setup {
    /// Full games under the default rules for this many `players`, whose first round has this many `cards` each.
    pub fn new(players: usize, cards: usize) -> Self {
        let RoundRules { points, trumps, forbidden_bid } = RoundRules::default();
        Self {
            players,
            cards,
            other_tables: 0.0,
            other_rules: 0.0,
            fixed_cards: false,
            points,
            trumps,
            forbidden_bid,
            rounds: Schedule::DownUp,
            repeat_one_card: true,
        }
    }

    /// The common sets of house rules, each at the default table. The first is the default.
    pub fn named_sets() -> [(&'static str, Self); 5] {
        let plain = Self { repeat_one_card: false, ..Self::default() };
        let turned = Self { trumps: Trumps::Turned, ..plain.clone() };
        let every_trick_scores = Points { missed_trick: 1, ..Points::default() };
        let five_for_zero = Points { zero_bid: Some(5), ..Points::default() };
        let misses_cost = Points { made_trick: 2, penalty: 2, ..Points::default() };
        [
            ("blob", Self::default()),
            ("oh_hell", Self { points: every_trick_scores, ..turned.clone() }),
            ("nomination_whist", Self { points: every_trick_scores, ..plain }),
            ("blackout", Self { points: five_for_zero, rounds: Schedule::Up, ..turned.clone() }),
            ("penalty", Self { points: misses_cost, forbidden_bid: false, rounds: Schedule::UpDown, ..turned }),
        ]
    }

    /// One of the [named sets](Self::named_sets). The name may be in any case, with spaces or hyphens.
    pub fn named(name: &str) -> Result<Self, RulesError> {
        let wanted = name.trim().to_ascii_lowercase().replace([' ', '-'], "_");
        let found = Self::named_sets().into_iter().find(|(known, _)| *known == wanted);
        found.map(|(_, setup)| setup).ok_or_else(|| {
            let names = Self::named_sets().map(|(known, _)| known).join(", ");
            RulesError::Setup { field: "rules", reason: format!("`{}` is none of {names}", excerpt(name)) }
        })
    }

    /// The house rules that matter within a round.
    pub fn round_rules(&self) -> RoundRules {
        RoundRules { points: self.points, trumps: self.trumps, forbidden_bid: self.forbidden_bid }
    }

    /// The size of a hand in every round of a full game, and the trump suit that the rotation gives that round.
    pub fn rounds(&self) -> impl Iterator<Item = (usize, Option<Suit>)> + use<> {
        self.hand_sizes().into_iter().enumerate().map(|(round, cards)| (cards, trump_of_round(round)))
    }

    fn hand_sizes(&self) -> Vec<usize> {
        self.rounds.sizes(self.cards, if self.repeat_one_card { self.players } else { 1 })
    }

    pub(super) fn check(&self) -> Result<(), RulesError> {
        check_table(self.players, 1, self.trumps)?;
        if let Schedule::List(sizes) = &self.rounds {
            self.check_list(sizes)?;
        }
        check_table(self.players, self.cards, self.trumps)?;
        for (field, share) in [("other_tables", self.other_tables), ("other_rules", self.other_rules)] {
            if !(0.0..=1.0).contains(&share) {
                return Err(RulesError::Setup { field, reason: format!("a share is from 0 to 1, not {share}") });
            }
        }
        self.points.check()
    }

    fn check_list(&self, sizes: &[usize]) -> Result<(), RulesError> {
        for &cards in sizes {
            check_hand_size("rounds", self.players, cards, self.trumps)?;
        }
        let largest = sizes.iter().copied().max().unwrap_or(0);
        if self.cards != largest {
            let reason = format!("it is {}, but the largest hand in the list of rounds is {largest}", self.cards);
            return Err(RulesError::Setup { field: "cards", reason });
        }
        Ok(())
    }

    /// Deals a round on its own, which is the unit of self-play.
    pub(super) fn single_round(&self, random: &mut Random) -> Blob {
        let rules = self.draw_rules(random);
        let (players, cards) = self.draw_table(random);
        // Other rules may turn a card, which the largest hands leave no room for.
        let cards = cards.min(most_cards(players, rules.trumps));
        let trump = trump_of_round(random.random_range(0..TRUMP_CYCLE));
        Blob::shuffled(players, cards, trump, rules, random)
    }

    fn draw_rules(&self, random: &mut Random) -> RoundRules {
        let has_other_rules = self.other_rules > 0.0 && random.random::<f32>() < self.other_rules;
        if !has_other_rules {
            return self.round_rules();
        }
        let sets = Self::named_sets();
        let (_, drawn) = &sets[random.random_range(0..sets.len())];
        drawn.round_rules()
    }

    /// Whether self-play has rounds under these rules.
    pub(super) fn includes(&self, rules: RoundRules) -> bool {
        let is_named = || Self::named_sets().iter().any(|(_, set)| set.round_rules() == rules);
        rules == self.round_rules() || (self.other_rules > 0.0 && is_named())
    }

    /// The number of players of a single round, and the size of their hands.
    fn draw_table(&self, random: &mut Random) -> (usize, usize) {
        let is_other_table = random.random::<f32>() < self.other_tables;
        if is_other_table {
            let players = random.random_range(MIN_PLAYERS..=MAX_SEATS);
            let cards = random.random_range(1..=most_cards(players, self.trumps).min(MAX_CARDS_AT_OTHER_TABLES));
            return (players, cards);
        }
        if self.fixed_cards {
            return (self.players, self.cards);
        }
        let sizes = self.hand_sizes();
        (self.players, sizes[random.random_range(0..sizes.len())])
    }

    /// Deals every round of a full game. The deal moves on by one place each round.
    pub(super) fn full_game(&self, random: &mut Random) -> Vec<Leg<Blob>> {
        let mut legs = Vec::new();
        for (round, (cards, trump)) in self.rounds().enumerate() {
            let start = Blob::shuffled(self.players, cards, trump, self.round_rules(), random);
            legs.push(Leg { start, first: Seat::new(round % self.players) });
        }
        legs
    }
}

fn trump_of_round(round: usize) -> Option<Suit> {
    Suit::ALL.get(round % TRUMP_CYCLE).copied()
}
