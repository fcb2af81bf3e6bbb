import { execFileSync } from "node:child_process";

import { defineConfig } from "@playwright/test";

/** The browser is the machine's own: the one that `CHROMIUM` names, or else `chromium` on the PATH. */
const executablePath = process.env.CHROMIUM ?? execFileSync("which", ["chromium"], { encoding: "utf8" }).trim();

export default defineConfig({
  testDir: "tests",
  workers: 1,
  reporter: "list",
  // These are generous, since the tests may share their core with a compiler.
  timeout: 300_000,
  expect: { timeout: 60_000 },
  use: { actionTimeout: 60_000, launchOptions: { executablePath, args: ["--disable-gpu"] } },
  projects: [
    { name: "tests", testMatch: "*.test.ts" },
    { name: "speed", testMatch: "speed.ts" },
    { name: "screenshots", testMatch: "screenshots.ts" },
  ],
});
