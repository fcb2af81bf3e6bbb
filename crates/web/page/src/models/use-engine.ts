import { useEffect, useState } from "preact/hooks";

import { startTask } from "../task.js";
import type { GameName } from "../wasm/types.js";
import type { Engine } from "./engine.js";
import { openModel, useChosenModel } from "./library.js";

/** The engine of a game's chosen model, once it has loaded. */
export function useEngine(game: GameName): Engine | undefined {
  const model = useChosenModel(game);
  const [engine, setEngine] = useState<Engine>();
  useEffect(() => {
    if (model === undefined) {
      return;
    }
    let opened: Engine | undefined;
    const stop = startTask("The model cannot be loaded", async (isWanted) => {
      opened = await openModel(model);
      if (isWanted()) {
        setEngine(opened);
      } else {
        opened.close();
      }
    });
    return () => {
      stop();
      opened?.close();
      setEngine(undefined);
    };
  }, [model]);
  return engine;
}
