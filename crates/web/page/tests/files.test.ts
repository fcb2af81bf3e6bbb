import { readFileSync } from "node:fs";

import { expect } from "@playwright/test";

import { button, cell, drop, moves, paste } from "./steps.js";
import { ROOT, serve, tabula, test } from "./tabula.js";

const MARKUP = "<img src=x onerror=alert(1)>";
const PGN = `[White "${MARKUP}"]\n[Black "Bö"]\n[Result "0-1"]\n\n1. f3 {${MARKUP}} e5 2. g4 Qh4# 0-1\n`;
const builtIn = (game: string) => readFileSync(`${ROOT}/fixtures/models/${game}.safetensors`);

test("a PGN is stepped through, and its names and comments stay text", async ({ page }) => {
  await page.goto("#chess");
  await paste(page, PGN);
  await expect(page.getByRole("heading", { level: 2 })).toHaveText(`${MARKUP} – Bö, 0-1`);
  await page.keyboard.press("ArrowRight");
  await expect(page.locator(".comment")).toHaveText(MARKUP);
  await expect(page.locator("main img")).toHaveCount(0);
  await expect(page.locator(".chart polyline")).toHaveAttribute("points", /^(\S+ ){4}\S+$/);

  await cell(page, "d7").press("Enter");
  await cell(page, "d5").press("Enter");
  await expect(moves(page)).toHaveText(["f3", "d5"]);
  await button(page, "Back to the game").click();
  await button(page, "Last position").click();
  await expect(page.locator(".status")).toHaveText("Black wins. Checkmate.");
});

test("a file as Windows saves it gives the same game", async ({ page }) => {
  const text = `\uFEFF${PGN.replaceAll("\n", "\r\n")}`;
  for (const encoding of ["utf8", "utf16le"] as const) {
    await page.goto("#");
    await drop(page, "GAME.PGN", Buffer.from(text, encoding));
    await expect(moves(page)).toHaveText(["f3", "e5", "g4", "Qh4#"]);
    await button(page, "New game").click();
  }
});

test("an SGF keeps its set-up stones and comments, and another size of board is named", async ({ page }) => {
  await page.goto("#go");
  await paste(page, `(;GM[1]SZ[9]AB[cc][gg]PB[${MARKUP}];W[ee]C[${MARKUP}];B[ef])`);
  await button(page, "Next move").click();
  await expect(cell(page, "C7")).toHaveAccessibleName("C7, Black");
  await expect(cell(page, "E5")).toHaveAccessibleName("E5, White");
  await expect(page.locator(".comment")).toHaveText(MARKUP);
  await expect(page.locator(".badge").first()).toBeVisible();

  await paste(page, "(;GM[1]SZ[19];B[pd])");
  await expect(cell(page, "T19")).toBeVisible();
  await expect(page.getByRole("alert")).toContainText("19");
});

test("text that is no game is refused, and the game on the board stays", async ({ page }) => {
  await page.goto("#chess");
  await paste(page, "1. e4 e5 1/2-1/2\n\n1. e5 1/2-1/2\n");
  await expect(page.getByRole("alert")).toContainText("1 game could not be read");
  const refusals = [
    ["1. e4 e4", "`e4` is not a legal move"],
    ["8/8/8/8/8/8/8/8 w - - 0 1", "king"],
  ] as const;
  for (const [text, cause] of refusals) {
    await paste(page, text);
    await expect(page.getByRole("alert")).toContainText(cause);
  }
  await drop(page, "empty.sgf", Buffer.alloc(0));
  await expect(page.getByRole("alert")).toContainText("it is empty");
  await drop(page, "large.pgn", Buffer.alloc(1_000_001));
  await expect(page.getByRole("alert")).toContainText("limit of 1 MB");
  await expect(moves(page)).toHaveText(["e4", "e5"]);
});

test("a damaged or foreign model gets a message, and is not kept", async ({ page }) => {
  const altered = builtIn("go");
  altered.writeUInt8(altered.readUInt8(200_000) ^ 1, 200_000);
  const header = `{"weight":{"dtype":"F32","shape":[1],"data_offsets":[0,4]}}`;
  const foreign = Buffer.concat([
    Buffer.from([header.length, 0, 0, 0, 0, 0, 0, 0]),
    Buffer.from(header),
    Buffer.alloc(4),
  ]);
  const files = {
    altered,
    foreign,
    short: builtIn("go").subarray(0, 9000),
    empty: Buffer.alloc(0),
    photo: Buffer.from("GIF89a...."),
  };
  await page.goto("#");
  for (const [name, contents] of Object.entries(files)) {
    await drop(page, name, contents);
    await expect(page.getByRole("alert")).toContainText(`${name}: it is damaged or not a Tabula file`);
  }
  await expect(page.locator(".own-model")).toHaveCount(0);
});

test("a dropped model plays, also after a reload", async ({ page }) => {
  const server = await serve("blob");
  await page.goto(server.url);
  await expect(page.getByRole("navigation").getByRole("heading")).toHaveText(["Blob", "Card table"]);
  await drop(page, MARKUP, builtIn("othello"));
  await expect(page.getByLabel("Model")).toHaveText(MARKUP);
  await page.reload();
  await cell(page, "f5").click();
  await expect(moves(page)).toHaveCount(2);
  await server.stop();
});

test("a run offers its models by the time that they had trained", async ({ page }) => {
  const run = test.info().outputPath("trial");
  const brief = "--iterations 3 --games-per-iter 50 --threads 1 --set strength.games=0 --set strength.final_games=0";
  tabula(["train", "go", "--run", run, ...brief.split(" "), "--set", "rules.size=5", "--set", "network=mlp:1x16"]);
  const server = await serve(run);
  await page.goto(`${server.url}#go`);
  await expect(page.locator(".cells button")).toHaveCount(25);
  const labels = await page.getByLabel("Model").locator("option").allInnerTexts();
  expect(labels.length).toBeGreaterThanOrEqual(3);
  labels.slice(0, 3).forEach((label) => expect(label).toMatch(/^trial, after \d+ s \(model \d+\)$/));

  const download = page.waitForResponse(/safetensors$/);
  await page.getByLabel("Model").selectOption({ index: labels.length - 1 });
  const version = /model (\d+)/.exec(labels.at(-1) ?? "")?.[1];
  expect((await (await download).body()).toString("latin1")).toMatch(new RegExp(`"version\\\\":${version}[,}]`));
  await cell(page, "C3").click();
  await expect(moves(page)).toHaveCount(2);
  await server.stop();
});

test("a saved game that is damaged can be discarded", async ({ page }) => {
  await page.goto("#");
  await page.evaluate(() => localStorage.setItem("tabula/1/othello", "{"));
  await page.goto("#othello");
  await button(page, "Discard it and start afresh").click();
  await expect(page.getByRole("status")).toHaveText("Your move.");
});
