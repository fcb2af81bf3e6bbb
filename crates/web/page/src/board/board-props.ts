import type { MoveThoughts, MoveView } from "../wasm/types.js";

/** What every kind of board is given. */
export interface BoardProps {
  picture: string;
  /** The moves that the person can make now. */
  playable: MoveView[];
  last: MoveView | undefined;
  hint: MoveView | undefined;
  /** The moves that search has looked at, with the most visited first. */
  considered: (MoveView & MoveThoughts)[];
  onMove: (text: string) => void;
}
