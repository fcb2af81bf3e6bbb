import type { JSX } from "preact";

import { FileButton, Select } from "../controls.js";
import { attempt } from "../notice.js";
import { newTable } from "../wasm/rules.js";
import { RulesForm } from "./rules-form.js";
import { change, openTable, type SavedTable } from "./saved-table.js";

const usualName = (place: number) => (place === 0 ? "You" : `Player ${place + 1}`);

/** The form that starts a game at a real table. */
export function TableSetup({ saved: { rules, names, dealer } }: { saved: SavedTable }): JSX.Element {
  const typed = Array.from({ length: Math.max(rules.players, names.length) }, (_, place) => names[place] ?? "");
  const players = typed.slice(0, rules.players).map((name, place) => name.trim() || usualName(place));

  function start(): void {
    attempt("The game cannot start", () => change({ game: newTable(rules, players, 0, dealer), picked: [] }));
  }

  return (
    <main class="narrow panel">
      <p>Follow a real game of Blob from your seat. Tap in what happens, and get advice and the score.</p>
      <RulesForm rules={rules} onChange={(rules) => change({ rules, dealer: Math.min(dealer, rules.players - 1) })} />
      <h2>The players, clockwise from you</h2>
      <div class="fields">
        {players.map((_, place) => (
          <input
            aria-label={place === 0 ? "Your name" : `Name of player ${place + 1}`}
            placeholder={usualName(place)}
            maxLength={40}
            value={typed[place]}
            onInput={(event) => change({ names: typed.with(place, event.currentTarget.value) })}
          />
        ))}
      </div>
      <Select
        label="First to deal"
        options={[...players.entries()]}
        value={dealer}
        onChange={(dealer) => change({ dealer })}
      />
      <div class="buttons">
        <button class="primary" onClick={start}>
          Start
        </button>
        <FileButton
          label="Open a saved game"
          onFile={(file) => attempt(`${file.name} cannot be opened`, () => openTable(file))}
        />
      </div>
    </main>
  );
}
