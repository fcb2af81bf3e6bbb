// Measures the simulations a second of chess in the page, against `tabula uci` on one thread. The two take turns.

import { spawn } from "node:child_process";
import { createInterface } from "node:readline";

import { expect, type Page } from "@playwright/test";

import { paste } from "./steps.js";
import { PROGRAM, test } from "./tabula.js";

const SECONDS = 3;
const ROUNDS = 3;
const POSITIONS = [
  "rnbqkbnr/pppppppp/8/8/8/8/PPPPPPPP/RNBQKBNR w KQkq - 0 1",
  "r1bq1rk1/pp2bppp/2n1pn2/3p4/2PP4/2N2N2/PP2BPPP/R1BQ1RK1 b - - 4 9",
  "8/5pk1/4p1p1/3r3p/R6P/4P1P1/5PK1/8 w - - 0 40",
];

async function nativeRate(fen: string): Promise<number> {
  const engine = spawn(PROGRAM, ["uci", "--device", "cpu", "--threads", "1"], { stdio: ["pipe", "pipe", "inherit"] });
  engine.stdin.write(`isready\nposition fen ${fen}\ngo movetime ${1000 * SECONDS}\n`);
  let rate = NaN;
  for await (const line of createInterface({ input: engine.stdout })) {
    rate = Number(/ nps (\d+)/.exec(line)?.[1] ?? rate);
    if (line.startsWith("bestmove")) {
      engine.stdin.end("quit\n");
    }
  }
  return rate;
}

/** The rate that the page itself shows, while it draws what search thinks. */
async function pageRate(page: Page, fen: string): Promise<number> {
  await page.goto("#chess");
  await expect(page.getByRole("button", { name: "Hint" })).toBeEnabled();
  await paste(page, fen);
  await page.waitForTimeout(1000 * SECONDS);
  const shown = /([\d,]+) a second/.exec(await page.locator(".rate").innerText());
  await page.getByLabel("Show its thinking").uncheck();
  await page.goto("about:blank");
  return Number(shown?.[1]?.replaceAll(",", ""));
}

test("chess in the page against the native search", async ({ page }) => {
  const rows = [];
  for (let round = 0; round < ROUNDS; round++) {
    for (const fen of POSITIONS) {
      const [native, inPage] = [await nativeRate(fen), await pageRate(page, fen)];
      expect(inPage / native).toBeGreaterThan(0);
      rows.push({ fen, native, inPage, ratio: Number((inPage / native).toFixed(3)) });
    }
  }
  console.table(rows);
  console.log(`The mean ratio is ${(rows.reduce((sum, { ratio }) => sum + ratio, 0) / rows.length).toFixed(3)}.`);
});
