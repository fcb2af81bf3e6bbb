import { useEffect, useReducer, useRef } from "preact/hooks";

import type { Engine } from "../models/engine.js";
import { startTask } from "../task.js";
import type { GameRecord, Thoughts } from "../wasm/types.js";
import { sharedPositions, upTo } from "./saved-board.js";

/** A search of fewer simulations is no better than the estimate that it would replace. */
const FEWEST_SIMULATIONS = 32;

/**
 * The first seat's value in each position of a game. Short searches fill these in, and the `thoughts` of a longer
 * search of the position at `ply` take the place of one.
 */
export function useValues(
  engine: Engine | undefined,
  record: GameRecord,
  ply: number,
  thoughts: Thoughts | undefined,
): (number | undefined)[] {
  const known = useRef({ engine, record, values: [] as (number | undefined)[] });
  const [, redraw] = useReducer<number, void>((count) => count + 1, 0);

  if (known.current.engine !== engine || known.current.record !== record) {
    const stillValid = known.current.engine === engine ? sharedPositions(known.current.record, record) : 0;
    known.current = { engine, record, values: known.current.values.slice(0, stillValid) };
  }
  const { values } = known.current;
  if (thoughts?.value != null && (thoughts.simulations >= FEWEST_SIMULATIONS || thoughts.proven)) {
    values[ply] = thoughts.value;
  }

  useEffect(() => {
    if (engine === undefined) {
      return;
    }
    return startTask("The model cannot search this position", async (isWanted) => {
      for (let index = 0; index <= record.moves.length && isWanted(); index++) {
        if (values[index] === undefined) {
          const estimate = await engine.searcher.estimate(upTo(record, index));
          values[index] ??= estimate;
          redraw();
        }
      }
    });
  }, [engine, record, values, redraw]);
  return Array.from({ length: record.moves.length + 1 }, (_, index) => values[index]);
}
