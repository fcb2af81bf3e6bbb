// The buttons by which bids and cards are entered.

import type { JSX } from "preact";
import { useState } from "preact/hooks";

import { signed } from "../format.js";
import type { Advice } from "../wasm/types.js";
import { Card, cardName, RANKS, sorted, Suit, suitName, SUITS } from "./card.js";

interface ChoicesProps {
  /** What can be entered now. */
  options: string[];
  advice?: Advice | undefined;
  onEnter: (text: string) => void;
}

interface ChoiceProps extends ChoicesProps {
  text: string;
  label: string;
  children: JSX.Element;
}

/** A bid or a card, with its expected lead if there is advice. */
function Choice({ text, label, options, advice, onEnter, children }: ChoiceProps): JSX.Element {
  const advised = advice?.choices.find((choice) => choice.text === text);
  const isBest = advice?.choices[0]?.text === text;
  return (
    <button
      class={isBest ? "choice best" : "choice"}
      aria-label={isBest ? `${label}, advised` : label}
      disabled={!options.includes(text)}
      onClick={() => onEnter(text)}
    >
      {children}
      <span class="lead">{advised && signed(advised.lead, 1)}</span>
    </button>
  );
}

export function Bids(props: ChoicesProps & { cards: number }): JSX.Element {
  return (
    <div class="choices" role="group" aria-label="Bids">
      {Array.from({ length: props.cards + 1 }, (_, bid) => (
        <Choice {...props} text={String(bid)} label={`bid ${bid}`}>
          <span class="chip">{bid}</span>
        </Choice>
      ))}
    </div>
  );
}

export function Hand(props: ChoicesProps & { hand: string[] }): JSX.Element {
  const isPlaying = props.hand.some((card) => props.options.includes(card));
  return (
    <div class={isPlaying ? "choices hand playing" : "choices hand"} role="group" aria-label="Your hand">
      {sorted(props.hand).map((card) => (
        <Choice {...props} key={card} text={card} label={cardName(card)}>
          <Card card={card} />
        </Choice>
      ))}
    </div>
  );
}

/** Any card of the deck, by its suit and then its rank. The suit stays chosen, and starts as the likely one. */
export function Deck({ options, onEnter, likelySuit }: ChoicesProps & { likelySuit: string | null }): JSX.Element {
  const suits = SUITS.filter((suit) => options.some((card) => card.endsWith(suit)));
  const [chosen, setChosen] = useState(likelySuit);
  const suit = suits.find((possible) => possible === chosen) ?? suits[0] ?? "S";
  return (
    <div class="deck" role="group" aria-label="The deck">
      <div class="suits">
        {SUITS.map((other) => (
          <button
            aria-label={suitName(other)}
            aria-pressed={other === suit}
            disabled={!suits.includes(other)}
            onClick={() => setChosen(other)}
          >
            <Suit suit={other} />
          </button>
        ))}
      </div>
      <div class="ranks">
        {RANKS.map((rank) => rank + suit).map((card) => (
          <button
            class="choice"
            aria-label={cardName(card)}
            disabled={!options.includes(card)}
            onClick={() => onEnter(card)}
          >
            <Card card={card} />
          </button>
        ))}
      </div>
    </div>
  );
}
