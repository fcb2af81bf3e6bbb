// A worker that holds one model. All search happens here, so the page never waits for it.

import { expose } from "comlink";

import init, { Model } from "../../generated/web.js";
import type { Advice, DealtGame, GameName, GameRecord, Thoughts, Verdict } from "../wasm/types.js";

let model: Model;

/** The methods are those of `Model` in the crate. */
const searcher = {
  /** Returns the model's game. */
  async load(module: WebAssembly.Module, name: string, contents: ArrayBuffer): Promise<GameName> {
    await init({ module_or_path: module });
    model = new Model(name, new Uint8Array(contents), Math.random() * 2 ** 32);
    return model.game() as GameName;
  },
  opening: () => JSON.parse(model.opening()) as GameRecord,
  start: (record: GameRecord, afresh: boolean) => void model.start(JSON.stringify(record), afresh),
  think: (milliseconds: number, most: number, temperature: number) =>
    JSON.parse(model.think(milliseconds, most, temperature)) as Thoughts,
  estimate: (record: GameRecord) => JSON.parse(model.estimate(JSON.stringify(record))) as number,
  choose: (dealt: DealtGame, player: string) => JSON.parse(model.choose(JSON.stringify(dealt), player)) as string,
  advise: (table: string, deals: number) => JSON.parse(model.advise(table, deals)) as Advice,
  judge: (table: string, decision: number, deals: number) => JSON.parse(model.judge(table, decision, deals)) as Verdict,
};

export type Searcher = typeof searcher;

expose(searcher);
