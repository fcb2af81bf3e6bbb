import { report } from "./notice.js";

/**
 * Starts long work for an effect, and returns the effect's clean-up. The work must call `isWanted` after each wait,
 * and end once that is false.
 */
export function startTask(what: string, work: (isWanted: () => boolean) => Promise<void>): () => void {
  let isWanted = true;
  work(() => isWanted).catch((error) => {
    if (isWanted) {
      report(error, what);
    }
  });
  return () => {
    isWanted = false;
  };
}

export function pause(milliseconds: number): Promise<void> {
  return new Promise((resolve) => setTimeout(resolve, milliseconds));
}
