import type { BoardGameName, GameName } from "./wasm/types.js";

export const TITLES: Record<GameName, string> = {
  chess: "Chess",
  go: "Go",
  othello: "Othello",
  "connect-four": "Connect Four",
  blob: "Blob",
};

/** The names of the first and the second seat. */
export const SIDES: Record<BoardGameName, [string, string]> = {
  chess: ["White", "Black"],
  go: ["Black", "White"],
  othello: ["Black", "White"],
  "connect-four": ["Red", "Yellow"],
};

export function isBoardGame(name: string): name is BoardGameName {
  return Object.hasOwn(SIDES, name);
}
