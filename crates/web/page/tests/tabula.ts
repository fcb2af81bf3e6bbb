// Runs the program, and gives each test a page that it serves.

import { execFileSync, spawn } from "node:child_process";
import { resolve } from "node:path";
import { createInterface } from "node:readline";

import { test as base, expect } from "@playwright/test";

export const ROOT = resolve(import.meta.dirname, "../../../..");
export const PROGRAM = resolve(process.env.TABULA_BINARIES ?? resolve(ROOT, "target/release"), "tabula");
export const PHONE = { viewport: { width: 360, height: 740 }, hasTouch: true, isMobile: true };

/** Runs a command, and returns what it printed. */
export function tabula(words: string[], input = ""): string {
  return execFileSync(PROGRAM, words, { input, encoding: "utf8", stdio: "pipe" });
}

export interface Server {
  url: string;
  stop: () => Promise<void>;
}

export async function serve(...models: string[]): Promise<Server> {
  const server = spawn(PROGRAM, ["web", "--port", "0", ...models], { stdio: ["ignore", "pipe", "ignore"] });
  const ended = new Promise<void>((done) => server.on("exit", () => done()));
  const stop = () => {
    server.kill();
    return ended;
  };
  for await (const url of createInterface({ input: server.stdout })) {
    return { url, stop };
  }
  throw new Error("`tabula web` ended without printing its address");
}

/** Tests whose page has every built-in model. Each fails on an exception, or on a request to another host. */
export const test = base.extend<{ watchful: void }, { site: Server }>({
  site: [
    // eslint-disable-next-line no-empty-pattern -- Playwright reads a fixture's needs from this pattern.
    async ({}, provide) => {
      const server = await serve();
      await provide(server);
      await server.stop();
    },
    { scope: "worker" },
  ],
  baseURL: ({ site }, provide) => provide(site.url),
  watchful: [
    async ({ context }, provide) => {
      const faults: string[] = [];
      context.on("weberror", (error) => faults.push(String(error.error().stack)));
      context.on("console", (message) => {
        if (message.text().includes("Content Security Policy")) {
          faults.push(message.text());
        }
      });
      context.on("request", (request) => {
        if (!request.url().startsWith("http://127.0.0.1:")) {
          faults.push(request.url());
        }
      });
      await provide();
      expect(faults).toEqual([]);
    },
    { auto: true },
  ],
});
