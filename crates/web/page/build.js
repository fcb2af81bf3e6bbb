// Bundles the page into the folder that is named. `cargo xtask web` runs it, once `generated` holds the WebAssembly.

import { cpSync, mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { gzipSync } from "node:zlib";

import { build } from "esbuild";

import manifest from "./package.json" with { type: "json" };

const PIECES_CREDIT = `The chess pieces are by Cburnett and Rfc1394 on Wikimedia Commons, as adapted for cm-chessboard.
Their licence is CC BY-SA 3.0: https://creativecommons.org/licenses/by-sa/3.0/`;

/** The licences of Tabula and of the packages that go into the page. */
function licences() {
  const sections = [`Tabula\n\n${readFileSync("../../../LICENSE-MIT", "utf8")}`, PIECES_CREDIT];
  for (const name of Object.keys(manifest.dependencies)) {
    const folder = join("node_modules", name);
    const files = readdirSync(folder).filter((file) => /^licen[cs]e/i.test(file));
    sections.push(...files.map((file) => `${name}\n\n${readFileSync(join(folder, file), "utf8")}`));
  }
  return sections.join("\n\n----------------------------------------\n\n");
}

const out = process.argv[2];
if (out === undefined) {
  throw new Error("name the folder for the page");
}
rmSync(out, { recursive: true, force: true });
mkdirSync(out, { recursive: true });
cpSync("static", out, { recursive: true });
// Not every host compresses what it serves. The name avoids `.gz`, which some hosts would unpack on the way.
writeFileSync(join(out, "tabula.wasmz"), gzipSync(readFileSync("generated/web_bg.wasm"), { level: 9 }));
cpSync("node_modules/cm-chessboard/assets/pieces/standard.svg", join(out, "pieces.svg"));
writeFileSync(join(out, "licences.txt"), licences());

const options = { bundle: true, minify: true, target: "es2022", outdir: out };
await build({ ...options, format: "esm", entryPoints: { page: "src/main.tsx", search: "src/workers/search.ts" } });
await build({
  ...options,
  entryPoints: ["src/workers/service-worker.ts"],
  define: { PAGE_FILES: JSON.stringify(readdirSync(out)) },
});
