// What the page remembers. Every change is stored at once, and reaches all tabs.

import { useEffect, useReducer } from "preact/hooks";

import { notify } from "./notice.js";

/** The number is the format of the stored values. */
const PREFIX = "tabula/1/";

const values = new Map<string, unknown>();
const listeners = new Set<() => void>();

function announce(): void {
  listeners.forEach((listener) => listener());
}

export function stored<T>(key: string, initial: () => T): T {
  if (!values.has(key)) {
    const text = localStorage.getItem(PREFIX + key);
    values.set(key, text === null ? initial() : JSON.parse(text));
  }
  return values.get(key) as T;
}

export function store(key: string, value: unknown): void {
  values.set(key, value);
  try {
    localStorage.setItem(PREFIX + key, JSON.stringify(value));
  } catch {
    notify("The browser has no room to save this, so a reload would lose it.");
  }
  announce();
}

export function forget(key: string): void {
  values.delete(key);
  localStorage.removeItem(PREFIX + key);
  announce();
}

/** The value under a key. The component is drawn again whenever it changes. */
export function useStored<T>(key: string, initial: () => T): T {
  const [, redraw] = useReducer<number, void>((count) => count + 1, 0);
  useEffect(() => {
    listeners.add(redraw);
    // It may have changed since it was drawn.
    redraw();
    return () => listeners.delete(redraw);
  }, [redraw]);
  return stored(key, initial);
}

addEventListener("storage", (event) => {
  values.delete(event.key?.slice(PREFIX.length) ?? "");
  announce();
});
