// The rules of the games, which run on the page's own thread. Each function throws if its input is wrong.

import init, * as wasm from "../../generated/web.js";
import { download } from "../download.js";
import type { BoardGameName, BoardView, DealtGame, GameRecord, GamesRead, Rules, TableView } from "./types.js";

async function compile(): Promise<WebAssembly.Module> {
  const response = await download("tabula.wasmz");
  const unpacked = response.body?.pipeThrough(new DecompressionStream("gzip"));
  return WebAssembly.compileStreaming(new Response(unpacked, { headers: { "Content-Type": "application/wasm" } }));
}

/** The compiled code, which every worker shares. */
export const compiled = compile();

/** This comes before any other function here. */
export async function loadRules(): Promise<void> {
  await init({ module_or_path: await compiled });
}

export function openingPosition(game: BoardGameName): GameRecord {
  return JSON.parse(wasm.openingPosition(game)) as GameRecord;
}

export function describeBoard(game: BoardGameName, record: GameRecord, ply: number): BoardView {
  return JSON.parse(wasm.describeBoard(game, JSON.stringify(record), ply)) as BoardView;
}

export function readGames(game: BoardGameName, contents: Uint8Array): GamesRead {
  return JSON.parse(wasm.readGames(game, contents)) as GamesRead;
}

export function houseRules(): [[string, Rules], ...[string, Rules][]] {
  return JSON.parse(wasm.houseRules()) as [[string, Rules]];
}

export function newTable(rules: Rules, names: string[], you: number, dealer: number): string {
  return JSON.parse(wasm.newTable(JSON.stringify(rules), names, you, dealer)) as string;
}

export function readTable(contents: Uint8Array): string {
  return JSON.parse(wasm.readTable(contents)) as string;
}

export function enter(table: string, line: string): string {
  return JSON.parse(wasm.enter(table, line)) as string;
}

export function undo(table: string): string {
  return JSON.parse(wasm.undo(table)) as string;
}

export function seenTable(dealt: DealtGame): string {
  return JSON.parse(wasm.seenTable(JSON.stringify(dealt))) as string;
}

export function describeTable(table: string): TableView {
  return JSON.parse(wasm.describeTable(table)) as TableView;
}
