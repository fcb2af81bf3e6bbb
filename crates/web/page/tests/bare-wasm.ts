import type { Page } from "@playwright/test";

import type * as Bindings from "../generated/web.js";

declare global {
  /** The crate's bindings, in a page on which `loadBindings` has been called. */
  var bindings: typeof Bindings;
  /** Loads a game's built-in model. */
  var modelOf: (game: string) => Promise<Bindings.Model>;
}

/** Loads the WebAssembly that was last built into a page, for checks that need more digits than the page shows. */
export async function loadBindings(page: Page): Promise<void> {
  for (const file of ["web.js", "web_bg.wasm"]) {
    await page.route(`**/${file}`, (route) => route.fulfill({ path: `${import.meta.dirname}/../generated/${file}` }));
  }
  await page.goto("licences.txt");
  await page.evaluate(async (address) => {
    globalThis.bindings = (await import(address)) as typeof Bindings;
    await bindings.default({ module_or_path: "/web_bg.wasm" });
    const listed = (await (await fetch("tabula-models.json")).json()) as { game: string; file: string }[];
    globalThis.modelOf = async (game) => {
      const response = await fetch(listed.find((model) => model.game === game)?.file ?? "");
      return new bindings.Model(game, new Uint8Array(await response.arrayBuffer()), 0);
    };
  }, "/web.js");
}
