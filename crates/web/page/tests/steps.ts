// What people do on the page.

import { expect, type Locator, type Page } from "@playwright/test";

export const RESULT = /^(You win|Tabula wins|It is a draw)/;

export function button(page: Page, name: string | RegExp): Locator {
  return page.getByRole("button", { name, exact: true });
}

export function moves(page: Page): Locator {
  return page.getByRole("list", { name: "Moves" }).getByRole("button");
}

export function cell(page: Page, name: string): Locator {
  return page.locator(`.cells button[aria-label^="${name},"]`);
}

/** The cells that the person can press. */
export function activeCells(page: Page): Locator {
  return page.locator(".cells button[aria-disabled=false]");
}

/** Clicks the middle of a cell with the mouse, whatever is drawn there. */
export async function clickOn(page: Page, target: Locator): Promise<void> {
  const { x, y } = await middleOf(target);
  await page.mouse.click(x, y);
}

export async function middleOf(target: Locator): Promise<{ x: number; y: number }> {
  await target.scrollIntoViewIfNeeded();
  const box = await target.boundingBox();
  if (box === null) {
    throw new Error("it is not on the screen");
  }
  return { x: box.x + box.width / 2, y: box.y + box.height / 2 };
}

/** Waits for the person's turn or the end, and returns whether the game goes on. */
export async function awaitTurn(page: Page): Promise<boolean> {
  const status = page.getByRole("status");
  await expect(status).not.toHaveText(/thinking|Waiting/);
  return !RESULT.test(await status.innerText());
}

export async function paste(page: Page, text: string): Promise<void> {
  if (!(await page.getByRole("textbox").isVisible())) {
    await page.getByText("Open a position or a game").click();
  }
  await page.getByRole("textbox").fill(text);
  await button(page, "Open").click();
}

export async function drop(page: Page, name: string, contents: Buffer): Promise<void> {
  const dataTransfer = await page.evaluateHandle(
    ([name, base64]) => {
      const transfer = new DataTransfer();
      transfer.items.add(new File([Uint8Array.from(atob(base64), (letter) => letter.charCodeAt(0))], name));
      return transfer;
    },
    [name, contents.toString("base64")] as const,
  );
  await page.locator("main").dispatchEvent("drop", { dataTransfer });
}

/** Taps cards such as `ace of spades` in the deck. */
export async function tapCards(page: Page, ...cards: string[]): Promise<void> {
  const deck = page.getByRole("group", { name: "The deck" });
  for (const card of cards) {
    await deck.getByRole("button", { name: card.split(" ")[2], exact: true }).click();
    await deck.getByRole("button", { name: card }).click();
  }
}

export async function chooseTable(page: Page, players: number, cards: number): Promise<void> {
  await page.getByLabel("Players", { exact: true }).selectOption({ label: String(players) });
  await page.getByLabel("Largest hand").selectOption({ label: String(cards) });
}

/** Makes any move that the person has at a game of Blob, or deals the next round. */
export async function playAnyCard(page: Page): Promise<void> {
  await page.locator(".choice:enabled").or(button(page, "Next round")).first().click();
}

export async function expectNoSidewaysScroll(page: Page): Promise<void> {
  const width = await page.evaluate(() => document.documentElement.scrollWidth);
  expect(width).toBeLessThanOrEqual(page.viewportSize()?.width ?? 0);
}
