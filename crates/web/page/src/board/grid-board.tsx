// The board of Connect Four, Go and Othello.

import type { JSX } from "preact";

import { SIDES } from "../games.js";
import type { MoveView } from "../wasm/types.js";
import type { BoardProps } from "./board-props.js";
import { Cells } from "./cells.js";
import { geometryOf } from "./geometry.js";
import { type GridGame, GridPicture } from "./grid-picture.js";
import { Badges, Dot } from "./marks.js";

const COLUMN_NAMES: Record<GridGame, string> = {
  "connect-four": "1234567",
  go: "ABCDEFGHJKLMNOPQRST",
  othello: "abcdefgh",
};
const MOST_BADGES = 8;

export function GridBoard(props: BoardProps & { game: GridGame }): JSX.Element {
  const { game, picture, playable, last, hint, considered, onMove } = props;
  const geometry = geometryOf(picture);
  const { columns, rows } = geometry;
  const letters = picture.replaceAll("/", "").toLowerCase();
  const columnNames = [...COLUMN_NAMES[game].slice(0, columns)];
  const rowNames = Array.from({ length: rows }, (_, row) => (game === "othello" ? row + 1 : rows - row));

  /** In Connect Four, any cell of a column stands for the move in that column. */
  function moveAt(cell: number): MoveView | undefined {
    const isDrop = (target: number) => game === "connect-four" && target % columns === cell % columns;
    return playable.find((move) => move.cell !== null && (move.cell === cell || isDrop(move.cell)));
  }

  function describe(cell: number): string {
    const [column, row] = [columnNames[cell % columns], rowNames[Math.floor(cell / columns)]];
    const name = game === "connect-four" ? `column ${column} row ${row}` : `${column}${row}`;
    return `${name}, ${SIDES[game]["xo".indexOf(letters.charAt(cell))] ?? "empty"}`;
  }

  function press(cell: number): void {
    const move = moveAt(cell);
    if (move !== undefined) {
      onMove(move.text);
    }
  }

  return (
    <div class={`frame ${game}`}>
      {game !== "connect-four" && (
        <div class="row-names" aria-hidden>
          {rowNames.map((name) => (
            <span>{name}</span>
          ))}
        </div>
      )}
      <div class="layers">
        <GridPicture game={game} picture={picture} />
        <svg class="marks" viewBox={`0 0 ${columns} ${rows}`} aria-hidden>
          {playable.map(({ cell }) => cell !== null && <Dot geometry={geometry} cell={cell} kind="legal" />)}
          {last?.cell != null && <Dot geometry={geometry} cell={last.cell} kind="last" />}
          <Badges geometry={geometry} considered={considered.slice(0, MOST_BADGES)} />
          {hint?.cell != null && <Dot geometry={geometry} cell={hint.cell} kind="hint" />}
        </svg>
        <Cells
          geometry={geometry}
          describe={describe}
          isActive={(cell) => moveAt(cell) !== undefined}
          onPress={press}
        />
      </div>
      <div class="column-names" aria-hidden>
        {columnNames.map((name) => (
          <span>{name}</span>
        ))}
      </div>
    </div>
  );
}
