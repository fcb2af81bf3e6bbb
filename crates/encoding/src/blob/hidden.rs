//! Every hand of a world, described by how its cards stand against the others in play.

use game_rules::blob::{Card, Cards};

use super::view::View;
use super::{count, flag};

const PER_SUIT: usize = 5;
pub(super) const PER_SEAT: usize = 4 * PER_SUIT + 6;

pub(super) fn write(view: &View, features: &mut [i8]) {
    let round = view.round;
    let in_play = view.seats().fold(Cards::NONE, |cards, seat| cards | round.hand(seat));
    let mut beaters = round.beaters();
    for ((steps, seat), row) in view.seats().enumerate().zip(features.as_chunks_mut::<PER_SEAT>().0) {
        let hand = round.hand(seat);
        let others = in_play - hand;
        let (suits, summary) = row.split_at_mut(4 * PER_SUIT);
        let mut masters = Cards::NONE;
        for (suit, row) in view.suits.into_iter().zip(suits.as_chunks_mut::<PER_SUIT>().0) {
            let own = hand & suit.cards();
            let Some((lowest, highest)) = own.first().zip(own.last()) else { continue };
            let unbeaten = (others & suit.cards()).last().map_or(own, |rival| own & rival.higher());
            masters = masters | unbeaten;
            *row = [
                count(own.len(), 6),
                count(unbeaten.len(), 12),
                [20, 12, 7, 4, 2].get((others & highest.higher()).len()).copied().unwrap_or(1),
                count((others & highest.lower()).len(), 3),
                count((others & lowest.lower()).len(), 3),
            ];
        }
        let following = !round.trick().is_empty() && steps < view.to_play();
        let playable = if following { round.playable(hand) } else { Cards::NONE };
        let forced = !playable.is_empty() && (playable - beaters).is_empty();
        let needed = view.needed(seat).unwrap_or(0);
        let sure = (masters & view.trumps()).len();
        summary.copy_from_slice(&[
            flag(!(playable & beaters).is_empty()),
            flag(forced),
            flag(!(playable & beaters & view.trumps()).is_empty()),
            count(masters.len(), 8),
            flag(view.needed(seat).is_some() && sure as i8 > needed),
            flag(needed > 0 && (masters | (hand & view.trumps())).len() as i8 >= needed),
        ]);
        if forced {
            // Those who follow must beat at least the weakest card that this seat can play.
            beaters = playable.iter().fold(Cards::NONE, |cards, card| cards | beating(view, card));
        }
    }
}

fn beating(view: &View, card: Card) -> Cards {
    card.higher() | (view.trumps() - card.suit().cards())
}
