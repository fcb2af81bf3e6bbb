/** How a board's cells lie on the screen. A cell is one unit wide, and cells count row by row from the top left. */
export interface Geometry {
  columns: number;
  rows: number;
  /** Whether the board is turned round, so that the last cell is at the top left. */
  isFlipped: boolean;
}

/** A cell's place on the screen. Given a place, it gives the cell. */
export function placeOf({ columns, rows, isFlipped }: Geometry, cell: number): number {
  return isFlipped ? columns * rows - 1 - cell : cell;
}

export function centreOf(geometry: Geometry, cell: number): { x: number; y: number } {
  const place = placeOf(geometry, cell);
  return { x: (place % geometry.columns) + 0.5, y: Math.floor(place / geometry.columns) + 0.5 };
}

export function geometryOf(picture: string): Geometry {
  const rows = picture.split("/");
  return { columns: rows[0]?.length ?? 0, rows: rows.length, isFlipped: false };
}
