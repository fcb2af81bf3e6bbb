// Cards and suits. The crate writes a card as its rank and its suit's letter, such as `TH` for the ten of hearts.

import type { JSX } from "preact";

export const SUITS = ["S", "H", "C", "D"] as const;
/** From the highest down. */
export const RANKS = [..."AKQJT98765432"];

const SUIT_NAMES: Record<string, string | undefined> = { S: "spades", H: "hearts", C: "clubs", D: "diamonds" };
const RANK_NAMES: Record<string, string | undefined> = { A: "ace", K: "king", Q: "queen", J: "jack", T: "10" };
const SYMBOLS: Record<string, string | undefined> = { S: "♠", H: "♥", C: "♣", D: "♦" };
/** After a symbol, this keeps a phone from drawing it as an emoji. */
const AS_TEXT = "\uFE0E";

export function suitName(suit: string): string {
  return SUIT_NAMES[suit] ?? suit;
}

export function cardName(card: string): string {
  return `${RANK_NAMES[card.charAt(0)] ?? card.charAt(0)} of ${suitName(card.charAt(1))}`;
}

/** A hand suit by suit, with the high cards first. */
export function sorted(cards: string[]): string[] {
  return SUITS.flatMap((suit) => RANKS.map((rank) => rank + suit)).filter((card) => cards.includes(card));
}

function symbolOf(suit: string): string {
  return `${SYMBOLS[suit]}${AS_TEXT}`;
}

export function Suit({ suit }: { suit: string }): JSX.Element {
  return (
    <span class={`suit ${suit}`} role="img" aria-label={suitName(suit)}>
      {symbolOf(suit)}
    </span>
  );
}

export function Card({ card }: { card: string }): JSX.Element {
  return (
    <span class={`card ${card.charAt(1)}`} role="img" aria-label={cardName(card)}>
      <span>{card.charAt(0).replace("T", "10")}</span>
      <span>{symbolOf(card.charAt(1))}</span>
    </span>
  );
}

/** A bid or a card within a line of text. */
export function MoveName({ text }: { text: string }): JSX.Element {
  if (/^\d+$/.test(text)) {
    return <>bid {text}</>;
  }
  return (
    <>
      {text.charAt(0).replace("T", "10")}
      <Suit suit={text.charAt(1)} />
    </>
  );
}
