// Numbers as the page writes them.

import type { MoveThoughts } from "./wasm/types.js";

const COMPACT = new Intl.NumberFormat("en", { notation: "compact", maximumSignificantDigits: 2 });

export function signed(value: number, decimals: number): string {
  const digits = Math.abs(value).toFixed(decimals);
  if (Number(digits) === 0) {
    return digits;
  }
  return (value < 0 ? "−" : "+") + digits;
}

export function percent(share: number): string {
  return share > 0 && share < 0.005 ? "<1%" : `${Math.round(100 * share)}%`;
}

/** A move's value for the mover, which is a word once it is proven. */
export function valueText({ value, proven }: MoveThoughts): string {
  if (value === null) {
    return "–";
  }
  if (proven === null) {
    return signed(value, 2);
  }
  if (value === 0) {
    return "draw";
  }
  return value > 0 ? "win" : "loss";
}

export function grouped(count: number): string {
  return Math.round(count).toLocaleString("en");
}

/** A count in at most four characters. */
export function compact(count: number): string {
  return count < 1000 ? String(count) : COMPACT.format(count);
}

export function counted(count: number, thing: string): string {
  return `${grouped(count)} ${thing}${count === 1 ? "" : "s"}`;
}

export function duration(seconds: number): string {
  if (seconds < 59.5) {
    return `${Math.round(seconds)} s`;
  }
  const [amount, unit] = seconds < 7200 ? [seconds / 60, "min"] : [seconds / 3600, "h"];
  return `${Number(amount.toFixed(amount < 10 ? 1 : 0))} ${unit}`;
}
