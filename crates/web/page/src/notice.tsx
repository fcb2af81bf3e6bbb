// The one place where the page says that something went wrong.

import type { JSX } from "preact";
import { useEffect, useState } from "preact/hooks";

let latest = "";
let onChange: (text: string) => void = () => {};

/** Shows a message, or with an empty one hides the last. */
export function notify(text: string): void {
  latest = text;
  onChange(text);
}

export function causeOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

/** Shows an error as a sentence. The crate's messages are written to follow a colon. */
export function report(error: unknown, what = "That did not work"): void {
  notify(`${what}: ${causeOf(error).replace(/\.$/, "")}.`);
}

/** Does something that people have asked for, and reports its failure. */
export function attempt(what: string, action: () => void | Promise<void>): void {
  notify("");
  const run = async () => action();
  run().catch((error) => report(error, what));
}

export function Notice(): JSX.Element | null {
  const [text, setText] = useState(latest);
  useEffect(() => {
    onChange = setText;
    setText(latest);
  }, []);
  if (text === "") {
    return null;
  }
  return (
    <div class="notice">
      <p role="alert">{text}</p>
      <button onClick={() => notify("")}>Close</button>
    </div>
  );
}
