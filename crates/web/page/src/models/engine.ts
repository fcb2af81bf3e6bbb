import { type Remote, wrap } from "comlink";

import { compiled } from "../wasm/rules.js";
import type { GameName } from "../wasm/types.js";
import type { Searcher } from "../workers/search.js";

/** A model in a worker of its own. */
export interface Engine {
  game: GameName;
  searcher: Remote<Searcher>;
  /** Ends the worker at once. Calls that are under way never return. */
  close: () => void;
}

/** Loads the contents of a model file, which messages call `name`. It throws if they are damaged or foreign. */
export async function openEngine(name: string, contents: ArrayBuffer): Promise<Engine> {
  const worker = new Worker("search.js", { type: "module" });
  const searcher = wrap<Searcher>(worker);
  const failure = new Promise<never>((_, reject) => {
    worker.onerror = () => reject(new Error("the worker for search cannot be started"));
  });
  try {
    const game = await Promise.race([searcher.load(await compiled, name, contents), failure]);
    return { game, searcher, close: () => worker.terminate() };
  } catch (error) {
    worker.terminate();
    throw error;
  }
}
