import "cm-chessboard/assets/chessboard.css";
import "./styles/page.css";
import "./styles/board.css";
import "./styles/cards.css";

import { render } from "preact";

import { App } from "./app.js";
import { loadLibrary } from "./models/library.js";
import { causeOf } from "./notice.js";
import { loadRules } from "./wasm/rules.js";

const loading = document.getElementById("loading");
try {
  await Promise.all([loadRules(), loadLibrary()]);
  loading?.remove();
  render(<App />, document.body);
} catch (error) {
  loading?.replaceChildren(
    `Tabula cannot start: ${causeOf(error)}. It needs a browser that has WebAssembly with SIMD.`,
  );
}

// A browser allows service workers only over HTTPS and on the loopback address.
if (isSecureContext) {
  await navigator.serviceWorker.register("service-worker.js");
}
