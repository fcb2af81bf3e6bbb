import type { JSX } from "preact";
import { useState } from "preact/hooks";

import { type Geometry, placeOf } from "./geometry.js";

interface CellsProps {
  geometry: Geometry;
  /** What a screen reader says of a cell. */
  describe: (cell: number) => string;
  isActive: (cell: number) => boolean;
  onPress: (cell: number) => void;
}

const STEPS: Record<string, [across: number, down: number] | undefined> = {
  ArrowLeft: [-1, 0],
  ArrowRight: [1, 0],
  ArrowUp: [0, -1],
  ArrowDown: [0, 1],
};

/** An unseen button over each cell of a board. Tab reaches one of them, and the arrow keys move among them. */
export function Cells({ geometry, describe, isActive, onPress }: CellsProps): JSX.Element {
  const { columns, rows } = geometry;
  const [cursor, setCursor] = useState(Math.floor(rows / 2) * columns + Math.floor(columns / 2));

  function moveCursor(event: JSX.TargetedKeyboardEvent<HTMLDivElement>): void {
    const step = STEPS[event.key];
    if (step === undefined) {
      return;
    }
    event.preventDefault();
    const buttons = [...event.currentTarget.querySelectorAll("button")];
    const from = buttons.findIndex((button) => button === event.target);
    const column = Math.min(Math.max((from % columns) + step[0], 0), columns - 1);
    const row = Math.min(Math.max(Math.floor(from / columns) + step[1], 0), rows - 1);
    buttons[row * columns + column]?.focus();
  }

  const cells = Array.from({ length: columns * rows }, (_, place) => placeOf(geometry, place));
  return (
    <div
      class="cells"
      role="group"
      aria-label="Board"
      style={{ gridTemplateColumns: `repeat(${columns}, 1fr)` }}
      onKeyDown={moveCursor}
    >
      {cells.map((cell, place) => (
        <button
          aria-label={describe(cell)}
          aria-disabled={!isActive(cell)}
          tabIndex={place === cursor ? 0 : -1}
          onFocus={() => setCursor(place)}
          onClick={() => onPress(cell)}
        />
      ))}
    </div>
  );
}
