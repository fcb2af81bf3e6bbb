// The frame of every screen. The part of the address after `#` names the screen.

import type { JSX } from "preact";
import { useEffect, useErrorBoundary, useState } from "preact/hooks";

import { BoardScreen } from "./board/board-screen.js";
import { PlayScreen } from "./cards/play-screen.js";
import { TableScreen } from "./cards/table-screen.js";
import { isBoardGame, TITLES } from "./games.js";
import { Home } from "./home.js";
import { causeOf, Notice, notify } from "./notice.js";
import { openFile } from "./open-file.js";
import { forget } from "./storage.js";

const SCREEN_TITLES = new Map([...Object.entries(TITLES), ["table", "Card table"]]);

function useScreenName(): string {
  const [name, setName] = useState(location.hash.slice(1));
  useEffect(() => {
    const follow = () => setName(location.hash.slice(1));
    addEventListener("hashchange", follow);
    follow();
    return () => removeEventListener("hashchange", follow);
  }, []);
  return name;
}

/** Each screen stores its game under its own name. */
function Screen({ name }: { name: string }): JSX.Element {
  const [error, tryAgain] = useErrorBoundary() as [unknown, () => void];
  if (error !== undefined) {
    const startAfresh = () => {
      forget(name);
      tryAgain();
    };
    return (
      <main class="narrow panel">
        <p role="alert">The saved game cannot be shown: {causeOf(error)}</p>
        <button onClick={startAfresh}>Discard it and start afresh</button>
      </main>
    );
  }
  if (isBoardGame(name)) {
    return <BoardScreen game={name} />;
  }
  if (name === "blob") {
    return <PlayScreen />;
  }
  return name === "table" ? <TableScreen /> : <Home />;
}

function takeDrop(event: DragEvent): void {
  const file = event.dataTransfer?.files[0];
  if (file !== undefined) {
    event.preventDefault();
    openFile(file);
  }
}

export function App(): JSX.Element {
  const name = useScreenName();
  const title = SCREEN_TITLES.get(name);
  useEffect(() => {
    document.title = title === undefined ? "Tabula" : `${title} · Tabula`;
  }, [title]);
  return (
    <div class="app" onDragOver={(event) => event.preventDefault()} onDrop={takeDrop}>
      <header>
        <a href="#" onClick={() => notify("")}>
          <img src="icon.svg" alt="" width={24} height={24} />
          Tabula
        </a>
        {title !== undefined && <h1>{title}</h1>}
      </header>
      <Notice />
      <Screen key={name} name={name} />
    </div>
  );
}
