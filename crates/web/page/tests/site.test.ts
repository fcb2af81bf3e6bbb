import { readdirSync, statSync } from "node:fs";
import { join } from "node:path";

import { expect } from "@playwright/test";

import type { Advice, GamesRead, Thoughts } from "../src/wasm/types.js";
import { loadBindings } from "./bare-wasm.js";
import { tabula, test } from "./tabula.js";

interface Analysis {
  moves: { move: string; prior: number; value: number | null }[];
}

/** `analyze` rounds to four decimals. */
const TOLERANCE = 2e-4;
const POSITIONS = {
  chess: "r1bq1rk1/pp2bppp/2n1pn2/3p4/2PP4/2N2N2/PP2BPPP/R1BQ1RK1 b - - 4 9",
  "connect-four": "445323",
  go: "E5 C4 G4 D7 F7",
  othello: "f5d6c3d3c4f4",
};

function analyze(game: string, position: string, simulations: number): Analysis {
  const words = [
    "analyze",
    game,
    "--positions",
    "-",
    "--simulations",
    String(simulations),
    "--json",
    "--device",
    "cpu",
  ];
  return JSON.parse(tabula(words, position)) as Analysis;
}

test("the whole page is under 3 MB without its models", () => {
  const folder = test.info().outputPath("site");
  tabula(["web", "--out", folder]);
  const files = readdirSync(folder).filter((file) => !file.endsWith(".safetensors"));
  expect(files).toContain("tabula.wasmz");
  expect(files.reduce((bytes, file) => bytes + statSync(join(folder, file)).size, 0)).toBeLessThan(3_000_000);
});

test("no model is fetched before its game is chosen", async ({ page }) => {
  const fetched: string[] = [];
  page.context().on("request", (request) => fetched.push(request.url()));
  const models = () => fetched.filter((url) => url.endsWith(".safetensors"));
  await page.goto("#");
  await page.evaluate(() => navigator.serviceWorker.ready);
  expect(models()).toHaveLength(0);
  await page.getByRole("link", { name: "Othello" }).click();
  await expect(page.getByRole("button", { name: "Hint" })).toBeEnabled();
  expect(models()).toHaveLength(1);
});

for (const [game, position] of Object.entries(POSITIONS)) {
  test(`the model of ${game} gives the priors and the value that it gives natively`, async ({ page }) => {
    await loadBindings(page);
    const thoughts = await page.evaluate(
      async ([game, position]) => {
        const { games } = JSON.parse(bindings.readGames(game, new TextEncoder().encode(position))) as GamesRead;
        const model = await modelOf(game);
        model.start(JSON.stringify(games[0].record), true);
        return JSON.parse(model.think(0, 1, 0)) as Thoughts;
      },
      [game, position] as const,
    );

    // After one simulation, one move has the network's value of the position that it leads to.
    const native = analyze(game, position, 1).moves;
    expect(thoughts.moves).toHaveLength(native.length);
    expect(native.filter(({ value }) => value !== null)).toHaveLength(1);
    for (const { move, prior, value } of native) {
      const inPage = thoughts.moves.find(({ text }) => text === move);
      expect(Math.abs((inPage?.prior ?? NaN) - prior)).toBeLessThan(TOLERANCE);
      expect(Math.abs((inPage?.value ?? 2) - (value ?? 2))).toBeLessThan(TOLERANCE);
    }
  });
}

test("the model of Blob gives the priors that it gives natively", async ({ page }) => {
  await loadBindings(page);
  const advice = await page.evaluate(async () => {
    const [[, rules]] = JSON.parse(bindings.houseRules()) as [[string, object]];
    const table = JSON.parse(
      bindings.newTable(JSON.stringify({ ...rules, players: 3, cards: 4 }), ["A", "B", "C"], 0, 2),
    ) as string;
    const withHand = JSON.parse(bindings.enter(table, "QS 9S KH 7D")) as string;
    return JSON.parse((await modelOf("blob")).advise(withHand, 1)) as Advice;
  });
  const native = analyze("blob", `{"players":3,"cards":4,"trump":"S","hand":["QS","9S","KH","7D"]}`, 0).moves;
  expect(native).toHaveLength(5);
  for (const { move, prior } of native) {
    expect(Math.abs((advice.choices.find(({ text }) => text === move)?.prior ?? NaN) - prior)).toBeLessThan(TOLERANCE);
  }
});
