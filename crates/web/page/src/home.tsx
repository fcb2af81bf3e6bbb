// The first screen: the games that have a model, and the models that people have brought.

import type { JSX } from "preact";

import { GridPicture } from "./board/grid-picture.js";
import { Card } from "./cards/card.js";
import { FileButton } from "./controls.js";
import { TITLES } from "./games.js";
import { isOwn, removeOwnModel, useModels } from "./models/library.js";
import { attempt, notify } from "./notice.js";
import { openFile } from "./open-file.js";
import type { GameName } from "./wasm/types.js";

interface Tile {
  game: GameName;
  screen: string;
  title: string;
  about: string;
  picture: JSX.Element;
}

function fan(cards: string[]): JSX.Element {
  return (
    <div class="fan">
      {cards.map((card) => (
        <Card card={card} />
      ))}
    </div>
  );
}

const KNIGHT = (
  <svg viewBox="0 0 2 2">
    <rect class="light-square" width={2} height={2} />
    <path class="dark-square" d="M0 1h2V0H1v2H0z" />
    <use href="pieces.svg#wn" transform="scale(0.05)" />
  </svg>
);

function tileOf(game: GameName, about: string, picture: JSX.Element): Tile {
  return { game, screen: game, title: TITLES[game], about, picture };
}

const TILES: Tile[] = [
  tileOf("chess", "Play, or step through a FEN or PGN.", KNIGHT),
  tileOf("go", "Play, or step through an SGF.", <GridPicture game="go" picture=".xo./xxo./.oxo/..x." />),
  tileOf("othello", "End with the most discs.", <GridPicture game="othello" picture="..x./.xxo/.xo./.o.." />),
  tileOf("connect-four", "Make a line of four.", <GridPicture game="connect-four" picture="..../.x../.ox./oxox" />),
  tileOf("blob", "Bid your tricks, and take exactly those.", fan(["AS", "KH", "7C"])),
  {
    ...tileOf("blob", "Advice and a score sheet for real games of Blob.", fan(["TD", "QS", "3H"])),
    screen: "table",
    title: "Card table",
  },
];

export function Home(): JSX.Element {
  const models = useModels();
  const tiles = TILES.filter((tile) => models.some((model) => model.game === tile.game));
  return (
    <main class="home">
      <h1>Play an agent that taught itself</h1>
      <p class="quiet">Its search and its network run on this device, and your games stay here.</p>
      <nav class="tiles">
        {tiles.map(({ screen, title, about, picture }) => (
          <a class="panel tile" href={`#${screen}`} onClick={() => notify("")}>
            <div class="thumbnail" aria-hidden>
              {picture}
            </div>
            <div>
              <h2>{title}</h2>
              <p class="quiet">{about}</p>
            </div>
          </a>
        ))}
      </nav>
      <section class="panel drop-zone">
        <h2>Your own model</h2>
        <p class="quiet">
          Drop a model file anywhere on the page. You can also drop a PGN, an SGF or a saved game of Blob.
        </p>
        <FileButton label="Choose a file" onFile={openFile} />
        {models.filter(isOwn).map((model) => (
          <p class="own-model">
            <span>
              {model.name} ({TITLES[model.game]})
            </span>
            <button onClick={() => attempt("The model cannot be removed", () => removeOwnModel(model))}>Remove</button>
          </p>
        ))}
      </section>
      <footer class="quiet">
        <a href="licences.txt">Licences and credits</a>
      </footer>
    </main>
  );
}
