// The models that the page can play: those of its site, and those that people have dropped on it.

import { createStore, del, get, keys, set } from "idb-keyval";

import { download } from "../download.js";
import { readWithin } from "../file-limit.js";
import { duration } from "../format.js";
import { store, stored, useStored } from "../storage.js";
import type { GameName } from "../wasm/types.js";
import { type Engine, openEngine } from "./engine.js";

/** A model as `tabula web` lists it. */
export interface ListedModel {
  game: GameName;
  name: string;
  file: string;
  version: number | null;
  seconds: number | null;
}

const LARGEST_MODEL_MEGABYTES = 256;
const OWN_MODELS = "own-models";
/** How the file names of dropped models begin. */
const OWN = "own-";

/** The contents of the models by their files, for use with no network. Other sites on the host have their own. */
const files = createStore(`tabula ${new URL(".", location.href).pathname}`, "models");
const droppedFiles = createStore("tabula dropped", "models");
let siteModels: ListedModel[] = [];

/** Reads the site's list of models. */
export async function loadLibrary(): Promise<void> {
  const response = await download("tabula-models.json");
  siteModels = (await response.json()) as ListedModel[];
  dropUnlistedCopies().catch(console.warn);
}

async function dropUnlistedCopies(): Promise<void> {
  for (const file of await keys(files)) {
    if (!siteModels.some((model) => model.file === file)) {
      await del(file, files);
    }
  }
}

function ownModels(): ListedModel[] {
  return stored<ListedModel[]>(OWN_MODELS, () => []);
}

export function useModels(): ListedModel[] {
  return [...siteModels, ...useStored<ListedModel[]>(OWN_MODELS, () => [])];
}

export function isOwn(model: ListedModel): boolean {
  return model.file.startsWith(OWN);
}

export function labelOf({ name, version, seconds }: ListedModel): string {
  if (version === null) {
    return name;
  }
  return seconds === null ? `${name}, model ${version}` : `${name}, after ${duration(seconds)} (model ${version})`;
}

export function choose(model: ListedModel): void {
  store(`model/${model.game}`, model.file);
}

/** The model that was chosen for a game, or else its first. */
export function useChosenModel(game: GameName): ListedModel | undefined {
  const chosen = useStored(`model/${game}`, () => "");
  const models = useModels().filter((model) => model.game === game);
  return models.find((model) => model.file === chosen) ?? models[0];
}

/** Loads a listed model. It is downloaded only once, and only a copy that loads is kept. */
export async function openModel(model: ListedModel): Promise<Engine> {
  const copy = await get<ArrayBuffer>(model.file, isOwn(model) ? droppedFiles : files).catch(console.warn);
  if (copy) {
    return openEngine(model.name, copy);
  }
  const contents = await (await download(model.file)).arrayBuffer();
  const engine = await openEngine(model.name, contents);
  await set(model.file, contents, files).catch(console.warn);
  return engine;
}

/** Checks a file, keeps it in this browser, and chooses it for its game. */
export async function addOwnModel(file: File): Promise<ListedModel> {
  const contents = await readWithin(file, LARGEST_MODEL_MEGABYTES);
  const engine = await openEngine(file.name, contents);
  engine.close();

  const model = { game: engine.game, name: file.name, file: OWN + Date.now(), version: null, seconds: null };
  await set(model.file, contents, droppedFiles);
  store(OWN_MODELS, [...ownModels(), model]);
  choose(model);
  return model;
}

export async function removeOwnModel({ file }: ListedModel): Promise<void> {
  const others = ownModels().filter((model) => model.file !== file);
  store(OWN_MODELS, others);
  await del(file, droppedFiles);
}
