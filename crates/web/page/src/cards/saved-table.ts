// A game at a real table as it is stored, and the changes that can be made to it.

import { readWithin } from "../file-limit.js";
import { store, stored, useStored } from "../storage.js";
import { describeTable, readTable } from "../wasm/rules.js";
import type { Rules } from "../wasm/types.js";
import { usualRules } from "./rules-form.js";

export interface SavedTable {
  /** The form for the next game. The person has place 0, and names past the number of players are kept for later. */
  rules: Rules;
  names: string[];
  dealer: number;
  /** The game, in the format of `tabula advise`. */
  game: string | null;
  /** The cards of a hand that is still being entered. */
  picked: string[];
}

const KEY = "table";
const LARGEST_FILE_MEGABYTES = 1;

function firstVisit(): SavedTable {
  return { rules: usualRules(4, 7), names: [], dealer: 0, game: null, picked: [] };
}

export function useSavedTable(): SavedTable {
  return useStored(KEY, firstVisit);
}

export function savedTable(): SavedTable {
  return stored(KEY, firstVisit);
}

export function change(changes: Partial<SavedTable>): void {
  store(KEY, { ...savedTable(), ...changes });
}

/** Puts another game, or none, in place of this one. If anything would be lost, it asks first. */
export function replaceGame(other: string | null): void {
  const { game } = savedTable();
  const hasPlay = game !== null && describeTable(game).round !== null;
  if (!hasPlay || confirm("Discard the game at the card table? To keep it, save it as a file first.")) {
    change({ game: other, picked: [] });
  }
}

export async function openTable(file: Blob): Promise<void> {
  replaceGame(readTable(new Uint8Array(await readWithin(file, LARGEST_FILE_MEGABYTES))));
}
