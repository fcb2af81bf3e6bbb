//! Suits, cards and sets of cards.

use std::fmt;
use std::ops::{BitAnd, BitOr, Sub};
use std::str::FromStr;

use crate::RulesError;
use crate::text::excerpt;

/// The number of cards in the deck.
pub const DECK_SIZE: usize = 52;
/// The number of cards in a suit.
pub const RANKS: usize = 13;

const RANK_LETTERS: &str = "23456789TJQKA";

/// A card's code is `16 * suit + rank`, and that is also its bit in a set of cards.
const CODES_PER_SUIT: u8 = 16;
const ALL_RANKS: u64 = (1 << RANKS) - 1;

/// A suit, in the order in which they are trumps.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[expect(missing_docs, reason = "the names say it all")]
pub enum Suit {
    Spades,
    Hearts,
    Clubs,
    Diamonds,
}

impl Suit {
    /// The four suits in order.
    pub const ALL: [Self; 4] = [Self::Spades, Self::Hearts, Self::Clubs, Self::Diamonds];

    /// `S`, `H`, `C` or `D`.
    pub fn letter(self) -> char {
        ['S', 'H', 'C', 'D'][self as usize]
    }

    /// Its thirteen cards.
    #[inline]
    pub fn cards(self) -> Cards {
        Cards(ALL_RANKS << self.first_code())
    }

    pub(super) fn from_code(code: u8) -> Option<Self> {
        Self::ALL.get(usize::from(code)).copied()
    }

    /// The code of its two.
    #[inline]
    fn first_code(self) -> u8 {
        CODES_PER_SUIT * self as u8
    }
}

impl FromStr for Suit {
    type Err = RulesError;

    fn from_str(text: &str) -> Result<Self, RulesError> {
        // A phone follows a suit's symbol with an invisible sign that asks for its colour.
        match text.trim().trim_end_matches(['\u{fe0e}', '\u{fe0f}']).to_ascii_lowercase().as_str() {
            "s" | "♠" | "♤" | "spades" => Ok(Self::Spades),
            "h" | "♥" | "♡" | "hearts" => Ok(Self::Hearts),
            "c" | "♣" | "♧" | "clubs" => Ok(Self::Clubs),
            "d" | "♦" | "♢" | "diamonds" => Ok(Self::Diamonds),
            _ => Err(RulesError::Position(format!("`{}` is not a suit: S, H, C or D", excerpt(text)))),
        }
    }
}

/// One of the 52 cards.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Card(u8);

impl Card {
    /// The card of a suit and a rank, from 0 for the two to 12 for the ace.
    ///
    /// # Panics
    /// If the rank is above 12.
    #[inline]
    pub fn new(suit: Suit, rank: u8) -> Self {
        assert!(rank < RANKS as u8, "the ace, 12, is the highest rank");
        Self(suit.first_code() + rank)
    }

    /// Its suit.
    #[inline]
    pub fn suit(self) -> Suit {
        // The remainder changes nothing, and spares a bounds check.
        Suit::ALL[usize::from(self.0 / CODES_PER_SUIT) % Suit::ALL.len()]
    }

    /// Its rank, from 0 for the two to 12 for the ace.
    #[inline]
    pub fn rank(self) -> u8 {
        self.0 % CODES_PER_SUIT
    }

    /// The higher cards of its suit.
    #[inline]
    pub fn higher(self) -> Cards {
        let higher_codes = !1 << self.0;
        self.suit().cards() & Cards(higher_codes)
    }

    /// The lower cards of its suit.
    #[inline]
    pub fn lower(self) -> Cards {
        let lower_codes = (1 << self.0) - 1;
        self.suit().cards() & Cards(lower_codes)
    }

    pub(super) fn code(self) -> u8 {
        self.0
    }

    pub(super) fn from_code(code: u8) -> Option<Self> {
        let suit = Suit::from_code(code / CODES_PER_SUIT)?;
        let rank = code % CODES_PER_SUIT;
        (rank < RANKS as u8).then(|| Self::new(suit, rank))
    }
}

impl fmt::Display for Card {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let rank = char::from(RANK_LETTERS.as_bytes()[usize::from(self.rank())]);
        write!(formatter, "{rank}{}", self.suit().letter())
    }
}

impl fmt::Debug for Card {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, formatter)
    }
}

impl FromStr for Card {
    type Err = RulesError;

    /// Reads a rank and then a suit, such as `AS`, `th`, `10H` or `A♠`.
    fn from_str(text: &str) -> Result<Self, RulesError> {
        let upper = text.trim().to_ascii_uppercase().replacen("10", "T", 1);
        let mut letters = upper.chars();
        let rank = letters.next().and_then(|letter| RANK_LETTERS.find(letter));
        let suit = letters.as_str().parse();
        match (rank, suit) {
            (Some(rank), Ok(suit)) => Ok(Self::new(suit, rank as u8)),
            _ => Err(RulesError::Position(format!("`{}` is not a card, such as AS, TH or 7D", excerpt(text)))),
        }
    }
}

/// A set of cards. It iterates by suit, and from low to high within each.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub struct Cards(u64);

impl Cards {
    /// No cards.
    pub const NONE: Self = Self(0);
    /// All 52.
    pub const DECK: Self = Self(0x1fff_1fff_1fff_1fff);

    /// How many there are.
    #[inline]
    pub fn len(self) -> usize {
        self.0.count_ones() as usize
    }

    /// Whether there are none.
    #[inline]
    pub fn is_empty(self) -> bool {
        self.0 == 0
    }

    /// Whether `card` is one of them.
    #[inline]
    pub fn contains(self, card: Card) -> bool {
        (self.0 >> card.0) & 1 == 1
    }

    /// The ranks held in a suit, as bits from the two up.
    #[inline]
    pub fn ranks(self, suit: Suit) -> u16 {
        (self.0 >> suit.first_code()) as u16
    }

    /// The first in order: within one suit, the lowest.
    #[inline]
    pub fn first(self) -> Option<Card> {
        (self.0 != 0).then(|| Card(self.0.trailing_zeros() as u8))
    }

    /// The last in order: within one suit, the highest.
    #[inline]
    pub fn last(self) -> Option<Card> {
        self.0.checked_ilog2().map(|bit| Card(bit as u8))
    }

    /// The cards one by one.
    #[inline]
    pub fn iter(mut self) -> impl Iterator<Item = Card> + Clone {
        std::iter::from_fn(move || {
            let first = self.first()?;
            // This clears the lowest bit, which is that card's.
            self.0 &= self.0 - 1;
            Some(first)
        })
    }
}

impl From<Card> for Cards {
    #[inline]
    fn from(card: Card) -> Self {
        Self(1 << card.0)
    }
}

impl FromIterator<Card> for Cards {
    fn from_iter<I: IntoIterator<Item = Card>>(cards: I) -> Self {
        cards.into_iter().fold(Self::NONE, |set, card| set | card.into())
    }
}

impl BitOr for Cards {
    type Output = Self;

    #[inline]
    fn bitor(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }
}

impl BitAnd for Cards {
    type Output = Self;

    #[inline]
    fn bitand(self, other: Self) -> Self {
        Self(self.0 & other.0)
    }
}

impl Sub for Cards {
    type Output = Self;

    #[inline]
    fn sub(self, other: Self) -> Self {
        Self(self.0 & !other.0)
    }
}

impl fmt::Debug for Cards {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_list().entries(self.iter()).finish()
    }
}
