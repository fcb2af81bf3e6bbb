import { expect } from "@playwright/test";

import {
  activeCells,
  awaitTurn,
  button,
  cell,
  clickOn,
  expectNoSidewaysScroll,
  middleOf,
  moves,
  paste,
  RESULT,
} from "./steps.js";
import { PHONE, test } from "./tabula.js";

test("chess is played to its end with the keyboard, and goes on after a reload", async ({ page }) => {
  await page.goto("#chess");
  await page.getByLabel("Strength").selectOption("Club");
  await cell(page, "e4").focus();
  for (const key of ["ArrowDown", "ArrowDown", "Enter", "ArrowUp", "ArrowUp", "Enter"]) {
    await page.keyboard.press(key);
  }
  await expect(moves(page)).toHaveCount(2);
  await expect(moves(page).first()).toHaveText("e4");
  await expect(page.locator("rect.last")).toHaveCount(2);

  const before = await moves(page).allInnerTexts();
  await page.reload();
  await expect(moves(page)).toHaveText(before);

  // The king walks out whenever it can, which makes for a short game.
  const own = page.locator(".cells button[aria-disabled=false][aria-label*=white]");
  const targets = page.locator(".cells button[aria-disabled=false]:not([aria-label*=white])");
  while (await awaitTurn(page)) {
    const king = own.and(page.locator("[aria-label$=king]"));
    await ((await king.count()) > 0 ? king : own.first()).press("Enter");
    await targets.first().press("Enter");
    if (await button(page, "queen").isVisible()) {
      await page.keyboard.press("Enter");
    }
  }
  await expect(page.locator(".status")).toHaveText("Tabula wins. Checkmate.");
});

test("chess pieces are clicked or dragged, and castle and promote", async ({ page }) => {
  await page.goto("#chess");
  await paste(page, "6k1/1P6/8/8/8/8/8/4K2R w K - 0 40");
  await page.getByLabel("Show its thinking").uncheck();
  await clickOn(page, cell(page, "e1"));
  await expect(page.locator("circle.legal")).toHaveCount(6);
  await clickOn(page, cell(page, "g1"));
  await expect(page.locator("[data-piece=wr][data-square=f1]")).toBeVisible();

  const [from, to] = [await middleOf(cell(page, "g8")), await middleOf(cell(page, "h7"))];
  await page.mouse.move(from.x, from.y);
  await page.mouse.down();
  await page.mouse.move(to.x, to.y, { steps: 4 });
  await page.mouse.up();
  await expect(moves(page)).toHaveCount(2);

  await button(page, "Flip").click();
  await clickOn(page, cell(page, "b7"));
  await clickOn(page, cell(page, "b8"));
  await button(page, "knight").click();
  await expect(moves(page)).toHaveText(["O-O", "Kh7", "b8=N"]);
  await expect(page.locator("[data-piece=wn][data-square=b8]")).toBeVisible();
});

test.describe("on a phone", () => {
  test.use(PHONE);

  test("Connect Four is played to its end by touch, from the second seat", async ({ page }) => {
    await page.goto("#connect-four");
    await page.getByLabel("You play").selectOption("Yellow");
    while (await awaitTurn(page)) {
      await activeCells(page).first().tap();
    }
    await expect(page.locator(".status")).toHaveText("Tabula wins. Four in a row.");
    expect(await page.locator(".stone.x.winning").count()).toBeGreaterThanOrEqual(4);
    await expectNoSidewaysScroll(page);
  });

  test("chess pieces are moved by touch", async ({ page }) => {
    await page.goto("#chess");
    for (const square of ["g1", "f3"]) {
      const { x, y } = await middleOf(cell(page, square));
      await page.touchscreen.tap(x, y);
    }
    await expect(moves(page).first()).toHaveText("Nf3");
    await expectNoSidewaysScroll(page);
  });
});

test("Othello is played to its end", async ({ page }) => {
  await page.goto("#othello");
  await expect(page.locator("circle.legal")).toHaveCount(4);
  while (await awaitTurn(page)) {
    await activeCells(page)
      .or(button(page, "Pass").and(page.locator(":enabled")))
      .first()
      .click();
  }
  const [black, white] = [await page.locator(".stone.x").count(), await page.locator(".stone.o").count()];
  await expect(page.locator(".status")).toHaveText(`Tabula wins. Black has ${black} discs, and White has ${white}.`);
});

test("Go is played to its end", async ({ page }) => {
  await page.goto("#go");
  await page.getByLabel("Strength").selectOption("Casual");
  for (let turn = 0; await awaitTurn(page); turn++) {
    await (turn < 8 ? activeCells(page).first() : button(page, "Pass")).click();
  }
  await expect(page.getByRole("status")).toHaveText(RESULT);
  const areaOf = (stone: string, territory: string) => page.locator(`.stone.${stone}, .territory.${territory}`).count();
  await expect(page.locator(".status")).toContainText(
    `${await areaOf("x", "b")} points, and White has ${await areaOf("o", "w")}`,
  );
});

test("undo takes back the person's move with its answer, and a hint finds the win", async ({ page }) => {
  await page.goto("#connect-four");
  await cell(page, "column 4 row 6").click();
  await expect(moves(page)).toHaveCount(2);
  await button(page, "Undo").click();
  await expect(page.locator(".stone")).toHaveCount(0);

  await paste(page, "727272");
  await button(page, "Last position").click();
  await button(page, "Hint").click();
  await expect(page.getByRole("status")).toHaveText("Red to move. Try 7.");
});

test("thinking is shown as search runs, in a worker", async ({ page }) => {
  await page.goto("#chess");
  await page.getByLabel("Show its thinking").check();
  await expect(page.getByRole("table").locator("tbody tr")).toHaveCount(20);
  await expect(page.locator(".badge")).toHaveCount(4);
  const earlier = await page.locator(".rate").innerText();
  await expect(page.locator(".rate")).not.toHaveText(earlier);
  expect(page.workers()).toHaveLength(1);
});
