import { useEffect, useState } from "preact/hooks";

import type { Engine } from "../models/engine.js";
import { pause, startTask } from "../task.js";
import type { GameRecord, Thoughts } from "../wasm/types.js";
import type { Effort } from "./levels.js";

/** The worker searches in slices of this length, and the page shows the result of each. */
const SLICE_MILLISECONDS = 100;
/** No search ends sooner, so that people can see one move before the next is made. */
const SHORTEST_MILLISECONDS = 350;

/**
 * Searches the last position of a record, if there is an effort, and gives what the search thinks so far. It starts
 * again when any argument changes. `onChoice` gets the move once the effort is spent.
 */
export function useSearch(
  engine: Engine | undefined,
  position: GameRecord,
  effort: Effort | undefined,
  onChoice: ((move: string) => void) | undefined,
): Thoughts | undefined {
  const [latest, setLatest] = useState<{ position: GameRecord; thoughts: Thoughts }>();
  useEffect(() => {
    if (engine === undefined || effort === undefined) {
      return;
    }
    return startTask("The model cannot search this position", async (isWanted) => {
      const shortestTime = pause(SHORTEST_MILLISECONDS);
      await engine.searcher.start(position, effort.afresh);
      while (isWanted()) {
        const thoughts = await engine.searcher.think(SLICE_MILLISECONDS, effort.simulations, effort.temperature);
        setLatest({ position, thoughts });

        const isSpent = thoughts.simulations >= effort.simulations || thoughts.seconds >= effort.seconds;
        const isForced = onChoice !== undefined && thoughts.moves.length === 1;
        if (isSpent || isForced || thoughts.proven) {
          await shortestTime;
          if (isWanted()) {
            onChoice?.(thoughts.choice);
          }
          return;
        }
      }
    });
  }, [engine, position, effort, onChoice]);
  return latest?.position === position ? latest.thoughts : undefined;
}
