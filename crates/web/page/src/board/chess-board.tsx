// The chess board. cm-chessboard draws the pieces and takes clicks, taps and drags. The keyboard goes through `Cells`.

import { Chessboard, type MoveInputEvent } from "cm-chessboard";
import type { JSX } from "preact";
import { useLayoutEffect, useRef, useState } from "preact/hooks";

import type { MoveView } from "../wasm/types.js";
import type { BoardProps } from "./board-props.js";
import { Cells } from "./cells.js";
import { centreOf, type Geometry } from "./geometry.js";
import { Badges, Dot } from "./marks.js";

const MOST_ARROWS = 4;
const FILES = "abcdefgh";
const PIECE_NAMES: Record<string, string | undefined> = {
  p: "pawn",
  n: "knight",
  b: "bishop",
  r: "rook",
  q: "queen",
  k: "king",
};

const squareOf = (cell: number) => `${FILES.charAt(cell % 8)}${8 - Math.floor(cell / 8)}`;
const cellOf = (square: string) => FILES.indexOf(square.charAt(0)) + 8 * (8 - Number(square.charAt(1)));

function describeSquare(fen: string, cell: number): string {
  const letters = fen.replaceAll("/", "").replace(/\d/g, (empty) => ".".repeat(Number(empty)));
  const letter = letters.charAt(cell);
  const piece = PIECE_NAMES[letter.toLowerCase()];
  const colour = letter === letter.toLowerCase() ? "black" : "white";
  return `${squareOf(cell)}, ${piece === undefined ? "empty" : `${colour} ${piece}`}`;
}

function Square({ geometry, square, kind }: { geometry: Geometry; square: string; kind: string }): JSX.Element {
  const { x, y } = centreOf(geometry, cellOf(square));
  return <rect class={kind} x={x - 0.5} y={y - 0.5} width={1} height={1} />;
}

function Arrow({ geometry, move, kind }: { geometry: Geometry; move: string; kind: string }): JSX.Element {
  const from = centreOf(geometry, cellOf(move));
  const to = centreOf(geometry, cellOf(move.slice(2)));
  const tip = Math.hypot(to.x - from.x, to.y - from.y) - 0.3;
  const degrees = (Math.atan2(to.y - from.y, to.x - from.x) * 180) / Math.PI;
  const outline = `M0.2 -0.07H${tip - 0.28}V-0.2L${tip} 0L${tip - 0.28} 0.2V0.07H0.2z`;
  return <path class={`arrow ${kind}`} d={outline} transform={`translate(${from.x} ${from.y}) rotate(${degrees})`} />;
}

interface PiecesProps {
  fen: string;
  isFlipped: boolean;
  onInput: (event: MoveInputEvent) => boolean;
}

/** Give it a new key to turn it round. */
function Pieces(props: PiecesProps): JSX.Element {
  const container = useRef<HTMLDivElement>(null);
  const board = useRef<Chessboard>();
  const latest = useRef(props);
  latest.current = props;

  useLayoutEffect(() => {
    if (container.current === null) {
      return;
    }
    const created = new Chessboard(container.current, {
      position: latest.current.fen,
      orientation: latest.current.isFlipped ? "b" : "w",
      assetsUrl: "./",
      style: { cssClass: "default", pieces: { file: "pieces.svg" }, animationDuration: 150 },
    });
    created.enableMoveInput((event) => latest.current.onInput(event));
    board.current = created;
    return () => created.destroy();
  }, []);
  useLayoutEffect(() => void board.current?.setPosition(props.fen, true), [props.fen]);
  return <div class="pieces" ref={container} aria-hidden />;
}

export function ChessBoard(props: BoardProps & { isFlipped: boolean }): JSX.Element {
  const { picture: fen, playable, last, hint, considered, onMove, isFlipped } = props;
  const geometry = { columns: 8, rows: 8, isFlipped };
  // The start of a move's text: a square, or the two squares of a promotion that waits for its piece.
  const [begun, setBegun] = useState({ fen, text: "" });
  const chosen = begun.fen === fen ? begun.text : "";
  const begin = (text: string) => setBegun({ fen, text });
  const movesFrom = (text: string): MoveView[] => playable.filter((move) => move.text.startsWith(text));

  /** Returns whether a move was made. */
  function finish(text: string): boolean {
    const moves = movesFrom(text);
    begin(moves.length > 1 ? text : "");
    if (moves.length === 1) {
      onMove(text);
    }
    return moves.length === 1;
  }

  function takeInput({ type, squareFrom, squareTo }: MoveInputEvent): boolean {
    if (type === "moveInputStarted") {
      const canMove = movesFrom(squareFrom).length > 0;
      begin(canMove ? squareFrom : "");
      return canMove;
    }
    if (type === "moveInputCanceled") {
      setBegun((before) => (before.text.length === 2 ? { fen, text: "" } : before));
    }
    return type === "validateMoveInput" && finish(squareFrom + squareTo);
  }

  function press(cell: number): void {
    const square = squareOf(cell);
    if (chosen.length === 2 && movesFrom(chosen + square).length > 0) {
      finish(chosen + square);
    } else {
      begin(movesFrom(square).length > 0 ? square : "");
    }
  }

  const targets = chosen.length === 2 ? movesFrom(chosen) : [];
  const isActive = (cell: number) => movesFrom(squareOf(cell)).length > 0 || targets.some((move) => move.cell === cell);
  const arrows = considered.slice(0, MOST_ARROWS);
  return (
    <div class="layers chess">
      <Pieces key={isFlipped} fen={fen} isFlipped={isFlipped} onInput={takeInput} />
      <svg class="marks tints" viewBox="0 0 8 8" aria-hidden>
        {last && <Square geometry={geometry} square={last.text} kind="last" />}
        {last && <Square geometry={geometry} square={last.text.slice(2)} kind="last" />}
        {chosen !== "" && <Square geometry={geometry} square={chosen} kind="chosen" />}
      </svg>
      <svg class="marks" viewBox="0 0 8 8" aria-hidden>
        {arrows.map((move, rank) => (
          <Arrow geometry={geometry} move={move.text} kind={rank === 0 ? "best" : ""} />
        ))}
        {hint && <Arrow geometry={geometry} move={hint.text} kind="hint" />}
        <Badges geometry={geometry} considered={arrows} isLow />
        {targets.map(({ cell }) => cell !== null && <Dot geometry={geometry} cell={cell} kind="legal" />)}
      </svg>
      <Cells geometry={geometry} describe={(cell) => describeSquare(fen, cell)} isActive={isActive} onPress={press} />
      {chosen.length === 4 && <Promotion squares={chosen} onMove={finish} onCancel={() => begin("")} />}
    </div>
  );
}

interface PromotionProps {
  /** The move without its piece. */
  squares: string;
  onMove: (text: string) => void;
  onCancel: () => void;
}

function Promotion({ squares, onMove, onCancel }: PromotionProps): JSX.Element {
  const group = useRef<HTMLDivElement>(null);
  useLayoutEffect(() => group.current?.querySelector("button")?.focus(), []);
  const colour = squares.endsWith("8") ? "w" : "b";
  return (
    <div class="promotion panel" role="group" aria-label="Promotion" ref={group}>
      {[..."qrbn"].map((piece) => (
        <button aria-label={PIECE_NAMES[piece]} onClick={() => onMove(squares + piece)}>
          <svg viewBox="0 0 40 40">
            <use href={`#${colour}${piece}`} />
          </svg>
        </button>
      ))}
      <button aria-label="Cancel" onClick={onCancel}>
        ✕
      </button>
    </div>
  );
}
