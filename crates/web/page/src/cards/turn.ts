import type { TableView } from "../wasm/types.js";

/** The place of the player who is to bid or play, unless the table is between rounds. */
export function moverOf({ asked }: TableView): number | undefined {
  return asked.kind === "bid" || asked.kind === "card" ? asked.place : undefined;
}
