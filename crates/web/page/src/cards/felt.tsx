// The table, with the person at the bottom and the others clockwise from there.

import type { JSX } from "preact";

import { counted } from "../format.js";
import type { RoundView, TableView } from "../wasm/types.js";
import { Card, Suit } from "./card.js";

/** The edge of a grid of three by three, clockwise from the middle of the bottom, as rows and columns. */
const SPOTS = ["3 / 2", "3 / 1", "2 / 1", "1 / 1", "1 / 2", "1 / 3", "2 / 3", "3 / 3"];
/** The spots that each number of players takes. */
const SPOTS_TAKEN: Record<number, number[] | undefined> = {
  3: [0, 3, 5],
  4: [0, 2, 4, 6],
  5: [0, 2, 3, 5, 6],
  6: [0, 2, 3, 4, 5, 6],
  7: [0, 1, 2, 3, 5, 6, 7],
  8: [0, 1, 2, 3, 4, 5, 6, 7],
};

interface FeltProps {
  table: TableView;
  round: RoundView;
  /** The place of the player to move. */
  mover: number | undefined;
}

export function Felt({ table: { names, you, rounds }, round, mover }: FeltProps): JSX.Element {
  const spotOf = (place: number) => SPOTS_TAKEN[names.length]?.[(place - you + names.length) % names.length] ?? 0;
  return (
    <div class={round.led === null ? "felt trick-over" : "felt"} role="group" aria-label="The table">
      <div class="middle">
        <span>
          Round {round.number} of {rounds}
        </span>
        <span class="trumps">
          <strong>{round.trump === null ? "No trumps" : "Trumps"}</strong>
          {round.turned !== null && <Card card={round.turned} />}
          {round.turned === null && round.trump !== null && <Suit suit={round.trump} />}
        </span>
        <span>{counted(round.cards, "card")} each</span>
      </div>
      {round.players.map(({ bid, won, card, winning }, place) => (
        <div class={place === mover ? "seat to-move" : "seat"} style={{ gridArea: SPOTS[spotOf(place)] }}>
          <div class="plate">
            <strong>{names[place]}</strong>
            <span>{bid === null ? "no bid" : `won ${won}/${bid}`}</span>
            {place === round.dealer && <span class="dealer">dealer</span>}
          </div>
          <div class={winning ? "played winning" : "played"}>{card !== null && <Card card={card} />}</div>
        </div>
      ))}
    </div>
  );
}
