import type { JSX } from "preact";

import { centreOf, type Geometry, geometryOf } from "./geometry.js";

export type GridGame = "connect-four" | "go" | "othello";

/** The lines of a board. Go's run through the cells' centres, and Othello's between the cells. */
function linesOf({ columns: size }: Geometry, inset: number): string {
  const places = Array.from({ length: size + 1 - 2 * inset }, (_, index) => index + inset);
  return places.map((place) => `M${inset} ${place}H${size - inset}M${place} ${inset}V${size - inset}`).join("");
}

function starPoints({ columns: size }: Geometry): [number, number][] {
  if (size < 9) {
    return [];
  }
  const edge = size < 13 ? 2.5 : 3.5;
  const corners = [edge, size - edge].flatMap((x) => [edge, size - edge].map((y): [number, number] => [x, y]));
  return size % 2 === 1 ? [...corners, [size / 2, size / 2]] : corners;
}

/** A board with its stones, from the crate's picture of it. */
export function GridPicture({ game, picture }: { game: GridGame; picture: string }): JSX.Element {
  const geometry = geometryOf(picture);
  const { columns, rows } = geometry;

  function draw(letter: string, cell: number): JSX.Element | false {
    const { x, y } = centreOf(geometry, cell);
    if (letter === "b" || letter === "w") {
      return <rect key={cell} class={`territory ${letter}`} x={x - 0.16} y={y - 0.16} width={0.32} height={0.32} />;
    }
    if (letter === ".") {
      return game === "connect-four" && <circle key={cell} class="hole" cx={x} cy={y} r={0.41} />;
    }
    const stone = letter.toLowerCase();
    const kind = `stone ${stone} ${letter === stone ? "" : "winning"}`;
    return <circle key={cell} class={kind} cx={x} cy={y} r={game === "go" ? 0.47 : 0.41} />;
  }

  return (
    <svg class={`grid-picture ${game}`} viewBox={`0 0 ${columns} ${rows}`} aria-hidden>
      {game !== "connect-four" && <path class="lines" d={linesOf(geometry, game === "go" ? 0.5 : 0)} />}
      {game === "go" && starPoints(geometry).map(([x, y]) => <circle class="star" cx={x} cy={y} r={0.08} />)}
      {[...picture.replaceAll("/", "")].map(draw)}
    </svg>
  );
}
