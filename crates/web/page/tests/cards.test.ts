import { readFileSync } from "node:fs";

import { expect, type Page } from "@playwright/test";

import { button, chooseTable, drop, expectNoSidewaysScroll, playAnyCard, tapCards } from "./steps.js";
import { PHONE, serve, tabula, test } from "./tabula.js";

test.use(PHONE);

const hand = (page: Page) => page.getByRole("group", { name: "Your hand" }).getByRole("img");
const totals = (page: Page) => page.locator(".sheet tfoot td");
const labelsOf = (page: Page) => page.locator(".card").evaluateAll((cards) => cards.map((card) => card.ariaLabel));

test("Blob is played to its end, with the other hands hidden, and goes on after a reload", async ({ page }) => {
  await page.goto("#blob");
  await chooseTable(page, 3, 2);
  await page.getByLabel("House rules").selectOption("Nomination Whist");
  await page.getByLabel("Strength").selectOption("Strong (with search)");
  await button(page, "Deal").click();
  await button(page, "Hint").click();
  await expect(button(page, /^bid \d, advised$/)).toBeVisible();
  await expect(hand(page)).toHaveCount(2);
  const dealt = await labelsOf(page);
  expect(dealt).toHaveLength(2);

  await playAnyCard(page);
  await expect(page.getByRole("status")).toHaveText("Your card.");
  await page.reload();
  await expect(page.getByRole("status")).toHaveText("Your card.");
  expect(await labelsOf(page)).toEqual(dealt);
  await button(page, "Undo").click();
  await expect(page.getByRole("status")).toHaveText("How many tricks will you take?");

  const result = page.locator(".status.result");
  const turn = page.locator(".choice:enabled").or(button(page, "Next round")).or(result);
  for (;;) {
    await turn.first().waitFor();
    if (await result.isVisible()) {
      break;
    }
    await playAnyCard(page);
  }
  await expect(page.locator(".sheet tbody tr")).toHaveCount(3);
  await expect(result).toContainText(`with ${Math.max(...(await totals(page).allInnerTexts()).map(Number))} points`);
  await expectNoSidewaysScroll(page);
});

test("the card table follows a whole game with no server, and a closed tab loses nothing", async ({ context }) => {
  const server = await serve("blob");
  let page = await context.newPage();
  const reopen = async () => {
    await page.close();
    page = await context.newPage();
    await page.goto(`${server.url}#table`);
  };
  await page.goto(`${server.url}#table`);
  await chooseTable(page, 3, 2);
  await page.getByLabel("House rules").selectOption("Oh Hell");
  await page.getByText("Change the rules").click();
  await page.getByLabel("Rounds").selectOption("Down");
  await page.getByLabel("Name of player 2").fill("<b>Bo</b>");
  await page.getByLabel("First to deal").selectOption("Player 3");
  await button(page, "Start").click();
  await tapCards(page, "2 of spades", "ace of spades", "king of spades");
  await expect(button(page, "bid 2, advised")).toBeVisible();
  await button(page, "Undo").click();
  await tapCards(page, "ace of spades");
  await page.evaluate(() => navigator.serviceWorker.ready);
  await server.stop();

  await reopen();
  await expect(hand(page)).toHaveCount(1);
  await tapCards(page, "king of spades");
  await expect(button(page, "bid 2, advised")).toBeVisible();
  await button(page, "bid 0").click();
  await expect(page.getByRole("status")).toHaveText("What does <b>Bo</b> bid?");
  await button(page, "bid 1").click();
  await expect(button(page, "bid 1")).toBeDisabled();
  await button(page, "bid 0").click();
  await button(page, /^ace of spades/).click();
  await expect(
    page.getByRole("group", { name: "The deck" }).getByRole("button", { name: "king of spades" }),
  ).toBeDisabled();
  await tapCards(page, "3 of hearts", "4 of spades");

  await reopen();
  await button(page, /^king of spades/).click();
  await expect(button(page, "spades")).toBeDisabled();
  await tapCards(page, "5 of hearts", "6 of clubs");
  await expect(totals(page)).toHaveText(["2", "0", "10"]);
  await tapCards(page, "9 of clubs", "2 of hearts");
  for (const bid of ["bid 1", "bid 1", /^bid 0/]) {
    await button(page, bid).click();
  }
  await tapCards(page, "ace of diamonds", "3 of diamonds");
  await button(page, /^2 of hearts/).click();
  await expect(totals(page)).toHaveText(["12", "11", "10"]);
  await expect(page.getByRole("status")).toHaveText("You win, with 12 points.");

  await button(page, "Review the game").click();
  await expect(page.getByRole("region", { name: "Review" })).toContainText(/You chose bid 0.*Better was bid 2/);
  await expectNoSidewaysScroll(page);

  // The command reads the page's file, and agrees on the costliest decision.
  const [download] = await Promise.all([page.waitForEvent("download"), button(page, "Save as a file").click()]);
  const file = test.info().outputPath("game.json");
  await download.saveAs(file);
  const [costliest = ""] = tabula(["review", file, "--json"]).split("\n");
  expect(JSON.parse(costliest)).toMatchObject({ round: 1, played: { move: "0" }, best: { move: "2" } });

  page.on("dialog", (dialog) => void dialog.accept());
  await button(page, "New game").click();
  await drop(page, "cut.json", readFileSync(file).subarray(0, 200));
  await expect(page.getByRole("alert")).toContainText("it is not a saved game of Blob");
  await drop(page, "game.json", readFileSync(file));
  await expect(totals(page)).toHaveText(["12", "11", "10"]);
});

test("a second tab follows the first, and so cannot overwrite its entries", async ({ context, page }) => {
  await page.goto("#table");
  await button(page, "Start").click();
  const second = await context.newPage();
  await second.goto("#table");
  await tapCards(second, "ace of hearts");
  await expect(hand(page)).toHaveCount(1);
  await tapCards(page, "2 of clubs");
  await expect(hand(second)).toHaveCount(2);
});
