// Takes a picture of every screen, on a phone and a desktop and in light and dark, into `test-results/screens`.

import { expect, type Page } from "@playwright/test";

import { button, chooseTable, expectNoSidewaysScroll, paste, playAnyCard, tapCards } from "./steps.js";
import { PHONE, test } from "./tabula.js";

const DEVICES = { phone: PHONE, desktop: { viewport: { width: 1180, height: 780 } } };
const GAMES = {
  chess: "1. e4 e5 2. Nf3 Nc6 3. Bc4 Bc5 4. b4 Bxb4 5. c3 Ba5 6. d4 exd4 7. O-O dxc3 8. Qb3 Qf6 9. e5 Qg6 10. Nxc3 b5",
  go: "(;SZ[9]KM[7.5];B[ee];W[cf];B[gf];W[dc];B[fc];W[eg];B[fg];W[ef];B[ff];W[de];B[ed];W[eb]C[White takes the left.])",
  othello: "f5d6c3d3c4f4c5b3c2e6c6b4b5d2",
  "connect-four": "4444453365",
};

async function photograph(page: Page, name: string): Promise<void> {
  await expectNoSidewaysScroll(page);
  for (const colorScheme of ["light", "dark"] as const) {
    await page.emulateMedia({ colorScheme });
    const path = `test-results/screens/${name}-${page.viewportSize()?.width}-${colorScheme}.png`;
    await page.screenshot({ path, fullPage: true });
  }
}

for (const [device, options] of Object.entries(DEVICES)) {
  test.describe(device, () => {
    test.use(options);

    test("boards", async ({ page }) => {
      await page.goto("#");
      await expect(page.getByRole("navigation")).toBeVisible();
      await photograph(page, "home");
      for (const [game, text] of Object.entries(GAMES)) {
        await page.goto(`#${game}`);
        await expect(button(page, "Hint")).toBeEnabled();
        await photograph(page, `${game}-new`);
        await paste(page, text);
        await button(page, "Last position").click();
        await page.waitForTimeout(2000);
        await photograph(page, game);
      }
      await paste(page, "9");
      await photograph(page, "refusal");
    });

    test("cards", async ({ page }) => {
      await page.goto("#blob");
      await page.getByText("Change the rules").click();
      await photograph(page, "blob-new");
      await button(page, "Deal").click();
      await page.getByLabel("Show its thinking").check();
      await expect(page.getByText("128 deals")).toBeVisible();
      await photograph(page, "blob-bid");
      for (let turn = 0; turn < 8; turn++) {
        await playAnyCard(page);
      }
      await button(page, "Review the game").and(page.locator("main:has(.choice:enabled) *")).click();
      await expect(page.getByText("cost half a point")).toBeVisible();
      await photograph(page, "blob-review");

      await page.goto("#table");
      await chooseTable(page, 8, 3);
      await page.getByLabel("House rules").selectOption("Oh Hell");
      await photograph(page, "table-new");
      await button(page, "Start").click();
      await tapCards(page, "9 of clubs", "ace of spades", "10 of hearts");
      await photograph(page, "table-hand");
      await tapCards(page, "queen of clubs");
      for (let player = 0; player < 8; player++) {
        await playAnyCard(page);
      }
      await tapCards(page, "3 of hearts", "king of hearts", "2 of clubs");
      await photograph(page, "table-play");
    });
  });
}
