// A board game as it is stored, and the changes that can be made to it.

import { readWithin } from "../file-limit.js";
import { counted } from "../format.js";
import { notify } from "../notice.js";
import { store, stored, useStored } from "../storage.js";
import { describeBoard, openingPosition, readGames } from "../wasm/rules.js";
import type { BoardGameName, GameRecord, OpenedGame } from "../wasm/types.js";
import type { LevelName } from "./levels.js";

export interface SavedBoard {
  record: GameRecord;
  /** How many of the record's moves have been made on the board. */
  ply: number;
  /** The person's seat. With none they move for both sides. */
  side: number | null;
  level: LevelName;
  showsThinking: boolean;
  isFlipped: boolean;
  /** The games of the file or text that was opened, if the record comes from one, and which of them it is. */
  opened: { games: OpenedGame[]; index: number } | null;
}

const LARGEST_FILE_MEGABYTES = 1;
/** The browser's storage must have room for all that are kept. */
const MOST_GAMES = 100;

function firstVisit(game: BoardGameName): SavedBoard {
  const record = openingPosition(game);
  return { record, ply: 0, side: 0, level: "Club", showsThinking: false, isFlipped: false, opened: null };
}

export function useSavedBoard(game: BoardGameName): SavedBoard {
  return useStored(game, () => firstVisit(game));
}

export function savedBoard(game: BoardGameName): SavedBoard {
  return stored(game, () => firstVisit(game));
}

export function change(game: BoardGameName, changes: Partial<SavedBoard>): void {
  store(game, { ...savedBoard(game), ...changes });
}

export function upTo(record: GameRecord, ply: number): GameRecord {
  return { start: record.start, moves: record.moves.slice(0, ply) };
}

/** How many positions, from the first on, two records have in common. */
export function sharedPositions(one: GameRecord, other: GameRecord): number {
  if (one.start !== other.start) {
    return 0;
  }
  const firstDifference = one.moves.findIndex((move, index) => move !== other.moves[index]);
  return 1 + (firstDifference < 0 ? one.moves.length : firstDifference);
}

/** Makes a move in the position on the board. It takes the place of any moves that came after that. */
export function play(game: BoardGameName, move: string): void {
  const { record, ply, side } = savedBoard(game);
  const followsRecord = side === null && record.moves[ply] === move;
  const moves = followsRecord ? record.moves : [...record.moves.slice(0, ply), move];
  change(game, { record: { start: record.start, moves }, ply: ply + 1 });
}

export function goTo(game: BoardGameName, ply: number): void {
  change(game, { ply: Math.min(Math.max(ply, 0), savedBoard(game).record.moves.length) });
}

/** The ply before the person's last move, if they have made one. */
export function plyToUndoTo(game: BoardGameName, { record, ply, side }: SavedBoard): number | undefined {
  // The sides take turns, since a pass is a move too.
  const candidates = [ply - 1, ply - 2].filter((earlier) => earlier >= 0);
  return candidates.find((earlier) => side === null || describeBoard(game, record, earlier).mover === side);
}

export function showOpenedGame(game: BoardGameName, games: OpenedGame[], index: number): void {
  const record = games[index]?.record;
  if (record !== undefined) {
    change(game, { record, ply: 0, side: null, showsThinking: true, opened: { games, index } });
  }
}

/** Opens a file or pasted text. If it holds no game, this throws and changes nothing. */
export async function openGames(game: BoardGameName, file: Blob): Promise<void> {
  const { games, faults } = readGames(game, new Uint8Array(await readWithin(file, LARGEST_FILE_MEGABYTES)));
  // A game that cannot be shown must not take the place of the one on the board.
  describeBoard(game, games[0].record, 0);
  showOpenedGame(game, games.slice(0, MOST_GAMES), 0);

  const remarks = [];
  if (faults.length > 0) {
    remarks.push(`${counted(faults.length, "game")} could not be read. The first fault is: ${faults[0]}.`);
  }
  if (games.length > MOST_GAMES) {
    remarks.push(`Only the first ${MOST_GAMES} of the ${games.length} games were opened.`);
  }
  if (remarks.length > 0) {
    notify(remarks.join(" "));
  }
}
