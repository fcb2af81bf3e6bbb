//! Deals the cards that the mover has not seen, so that no seat gets a suit that it failed to follow.
//!
//! Cards go out one at a time, each to a place that leaves the rest dealable, so there are no retries and no
//! constraint is ever dropped. That alone favours some deals, and random swaps then even out their chances.

use arrayvec::ArrayVec;
use rand::RngExt;
use rand::seq::SliceRandom;

use super::{Blob, Card, Cards, Suit};
use crate::{Game, MAX_SEATS, Random, Seat, draw_weighted};

/// Swaps tried for each card in a hidden hand.
const SWAPS: usize = 4;

/// An opponent's hand, or the cards that were never dealt.
struct Place {
    seat: Option<Seat>,
    room: usize,
    /// A bit for each suit that it may hold.
    suits: usize,
}

impl Place {
    fn takes(&self, card: Card) -> bool {
        self.suits >> card.suit() as usize & 1 == 1
    }
}

/// A world that agrees with what the mover has seen, if there is one. It reads no other seat's hand, but for those
/// of `kept`, which stay as they are.
pub(super) fn sample(round: &Blob, kept: &[Seat], random: &mut Random) -> Option<Blob> {
    let unseen = Cards::DECK - round.played() - round.hand(round.mover());
    let unseen = kept.iter().fold(unseen, |unseen, &seat| unseen - round.hand(seat));
    let mut places: ArrayVec<Place, MAX_SEATS> = ArrayVec::new();
    for seat in Seat::all(round.seats()).filter(|seat| *seat != round.mover() && !kept.contains(seat)) {
        let open = Suit::ALL.iter().filter(|&&suit| round.voids(seat).ranks(suit) == 0);
        places.push(Place { seat: Some(seat), room: round.hand_size(seat), suits: open.map(|&s| 1 << s as u8).sum() });
    }
    let held: usize = places.iter().map(|place| place.room).sum();
    places.push(Place { seat: None, room: unseen.len().checked_sub(held)?, suits: 0b1111 });

    // Each place owns a run of slots, and the hands come first.
    let owners: ArrayVec<usize, 52> =
        places.iter().enumerate().flat_map(|(index, place)| std::iter::repeat_n(index, place.room)).collect();
    let mut slots: ArrayVec<Card, 52> = unseen.iter().collect();
    slots.shuffle(random);
    if !slots.iter().zip(&owners).all(|(&card, &owner)| places[owner].takes(card)) {
        slots = deal_within_voids(&slots, unseen, &mut places, random)?;
        for _ in 0..SWAPS * held {
            let (one, other) = (random.random_range(0..held), random.random_range(0..slots.len()));
            if places[owners[one]].takes(slots[other]) && places[owners[other]].takes(slots[one]) {
                slots.swap(one, other);
            }
        }
    }

    let mut world = round.clone();
    for (index, place) in places.iter().enumerate() {
        let hand = slots.iter().zip(&owners).take(held).filter(|(_, owner)| **owner == index);
        if let Some(seat) = place.seat {
            world.hands[seat.index()] = hand.map(|(&card, _)| card).collect();
        }
    }
    Some(world)
}

/// Gives out `cards`, and returns them in the order of their places.
fn deal_within_voids(
    cards: &[Card],
    unseen: Cards,
    places: &mut [Place],
    random: &mut Random,
) -> Option<ArrayVec<Card, 52>> {
    // By Hall's theorem the cards can be dealt if, for every set of suits, the places that take any of them have
    // room for them all. `slack` is that room less those cards.
    let mut slack = [0; 16];
    for (set, slack) in slack.iter_mut().enumerate() {
        let room: usize = places.iter().filter(|place| place.suits & set != 0).map(|place| place.room).sum();
        let suits = Suit::ALL.iter().filter(|&&suit| set >> suit as usize & 1 == 1);
        *slack = room.checked_sub(suits.map(|suit| (unseen & suit.cards()).len()).sum())?;
    }
    let mut piles = [Cards::NONE; MAX_SEATS];
    for &card in cards {
        // A card uses up slack of the sets that lack its suit but could have had its place.
        let other_sets = (1..16).filter(|set| set >> card.suit() as usize & 1 == 0);
        let tight = other_sets.clone().filter(|&set| slack[set] == 0).fold(0, |suits, set| suits | set);
        let weight =
            |place: &Place| if place.takes(card) && place.suits & tight == 0 { place.room as f32 } else { 0.0 };
        let index = draw_weighted(places.iter().map(weight), random);
        other_sets.filter(|set| places[index].suits & set != 0).for_each(|set| slack[set] -= 1);
        places[index].room -= 1;
        piles[index] = piles[index] | card.into();
    }
    Some(piles.iter().flat_map(|pile| pile.iter()).collect())
}
