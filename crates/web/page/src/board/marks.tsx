// What is drawn over a board: the moves that can be made, a hint, and what search thinks.

import type { JSX } from "preact";

import { compact, percent, valueText } from "../format.js";
import type { BoardProps } from "./board-props.js";
import { centreOf, type Geometry } from "./geometry.js";

export function Dot({ geometry, cell, kind }: { geometry: Geometry; cell: number; kind: string }): JSX.Element {
  const { x, y } = centreOf(geometry, cell);
  return <circle class={kind} cx={x} cy={y} r={kind === "hint" ? 0.44 : 0.12} />;
}

interface BadgesProps {
  geometry: Geometry;
  considered: BoardProps["considered"];
  /** A low badge covers only the foot of a piece. */
  isLow?: boolean;
}

/** Each move's value, visits and prior. If two moves end on one cell, the more visited one is shown. */
export function Badges({ geometry, considered, isLow = false }: BadgesProps): JSX.Element {
  const badges = [];
  const taken = new Set<number>();
  for (const [rank, move] of considered.entries()) {
    if (move.cell === null || taken.has(move.cell)) {
      continue;
    }
    taken.add(move.cell);
    const { x, y } = centreOf(geometry, move.cell);
    const [visits, prior] = [compact(move.visits), percent(move.prior)];
    badges.push(
      <g class={rank === 0 ? "badge best" : "badge"} transform={`translate(${x} ${y}) scale(0.01)`}>
        {isLow ? (
          <rect x={-49} y={3} width={98} height={46} rx={9} />
        ) : (
          <rect x={-44} y={-42} width={88} height={84} rx={18} />
        )}
        <text class="value" y={isLow ? 25 : -13}>
          {valueText(move)}
        </text>
        {isLow ? (
          <text class="both" y={44}>
            {visits} {prior}
          </text>
        ) : (
          <>
            <text y={11}>{visits}</text>
            <text y={34}>{prior}</text>
          </>
        )}
      </g>,
    );
  }
  return <g>{badges}</g>;
}
