// Opening a position or a game, and what its file says of it.

import type { JSX } from "preact";
import { useState } from "preact/hooks";

import { FileButton, Select } from "../controls.js";
import { SIDES } from "../games.js";
import { attempt } from "../notice.js";
import type { BoardGameName, OpenedGame } from "../wasm/types.js";
import { change, openGames, type SavedBoard, sharedPositions, showOpenedGame } from "./saved-board.js";

const FORMATS: Record<BoardGameName, string> = {
  chess: "A FEN or a PGN",
  go: "An SGF, or moves such as E5 C3",
  othello: "Moves such as f5d6c3, or a board",
  "connect-four": "The columns played, such as 4453",
};

export function OpenForm({ game }: { game: BoardGameName }): JSX.Element {
  const [text, setText] = useState("");
  const [isOpen, setIsOpen] = useState(false);
  function open(file: Blob): void {
    attempt("That cannot be opened", async () => {
      await openGames(game, file);
      setIsOpen(false);
      scrollTo({ top: 0 });
    });
  }
  return (
    <details class="panel" open={isOpen} onToggle={(event) => setIsOpen(event.currentTarget.open)}>
      <summary>Open a position or a game</summary>
      <label class="field">
        {FORMATS[game]}
        <textarea rows={4} spellcheck={false} value={text} onInput={(event) => setText(event.currentTarget.value)} />
      </label>
      <div class="buttons">
        <button class="primary" disabled={text.trim() === ""} onClick={() => open(new Blob([text]))}>
          Open
        </button>
        <FileButton label="Choose a file" onFile={open} />
      </div>
    </details>
  );
}

function titleOf(game: BoardGameName, { tags }: OpenedGame): string {
  const tag = (wanted: string) => tags.find(([name, value]) => name === wanted && !/^[?*.]*$/.test(value))?.[1];
  const players = SIDES[game].map((side) => tag(side) ?? side).join(" – ");
  return [players, tag("Result"), tag("Event")].filter((part) => part !== undefined).join(", ");
}

/** The players, the comment on the position, and the way back from moves that were tried. */
export function OpenedGamePanel({ game, saved }: { game: BoardGameName; saved: SavedBoard }): JSX.Element | null {
  const current = saved.opened?.games[saved.opened.index];
  if (saved.opened === null || current === undefined) {
    return null;
  }
  const { games, index } = saved.opened;
  const shared = sharedPositions(current.record, saved.record);
  const hasLeftGame = shared <= current.record.moves.length;
  const comment = saved.ply < shared ? current.comments[saved.ply] : undefined;
  const hasAnythingToSay = games.length > 1 || current.tags.length > 0 || Object.keys(current.comments).length > 0;
  if (!hasAnythingToSay && !hasLeftGame) {
    return null;
  }

  const titles = games.map((opened, number) => [number, `${number + 1}. ${titleOf(game, opened)}`] as const);
  const goBack = () => change(game, { record: current.record, ply: Math.min(saved.ply, shared - 1), side: null });
  return (
    <section class="panel" aria-label="The opened game">
      {games.length === 1 ? (
        <h2>{titleOf(game, current)}</h2>
      ) : (
        <Select label="Game" options={titles} value={index} onChange={(other) => showOpenedGame(game, games, other)} />
      )}
      {comment !== undefined && <p class="scroller comment">{comment}</p>}
      {hasLeftGame && <button onClick={goBack}>Back to the game</button>}
    </section>
  );
}
