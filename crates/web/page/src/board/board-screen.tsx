// The screen of a board game, for play and for analysis.

import type { JSX } from "preact";
import { useCallback, useEffect, useMemo, useState } from "preact/hooks";

import { Chart } from "../chart.js";
import { Select, Toggle } from "../controls.js";
import { SIDES } from "../games.js";
import type { Engine } from "../models/engine.js";
import { ModelPicker } from "../models/model-picker.js";
import { useEngine } from "../models/use-engine.js";
import { attempt } from "../notice.js";
import { startTask } from "../task.js";
import { describeBoard, openingPosition } from "../wasm/rules.js";
import type { BoardGameName, BoardView, GameRecord, Thoughts } from "../wasm/types.js";
import type { BoardProps } from "./board-props.js";
import { ChessBoard } from "./chess-board.js";
import { GridBoard } from "./grid-board.js";
import { ANALYSIS, type Effort, HINT, type LevelName, LEVELS } from "./levels.js";
import { MoveList, Stepper } from "./move-list.js";
import { OpenedGamePanel, OpenForm } from "./opened-game.js";
import { change, goTo, play, plyToUndoTo, type SavedBoard, savedBoard, upTo, useSavedBoard } from "./saved-board.js";
import { Thinking } from "./thinking.js";
import { useSearch } from "./use-search.js";
import { useValues } from "./use-values.js";

function resultText(game: BoardGameName, result: number, side: number | null): string {
  if (result === 0) {
    return "It is a draw.";
  }
  const winner = result > 0 ? 0 : 1;
  if (side === null) {
    return `${SIDES[game][winner]} wins.`;
  }
  return winner === side ? "You win." : "Tabula wins.";
}

function statusText(game: BoardGameName, { side, ply }: SavedBoard, view: BoardView, hasEngine: boolean): string {
  if (view.mover === null) {
    return resultText(game, view.result ?? 0, side);
  }
  if (side === view.mover) {
    const mustPass = view.legal.every((move) => move.cell === null);
    const pass = view.played[ply - 1]?.cell === null ? "Tabula passed. " : "";
    return pass + (mustPass ? "You must pass." : "Your move.");
  }
  if (side === null || ply < view.played.length) {
    return `${SIDES[game][view.mover]} to move.`;
  }
  return hasEngine ? "Tabula is thinking…" : "Waiting for the model…";
}

/** The legal moves with what search thinks of them. */
function withThoughts(view: BoardView, thoughts: Thoughts | undefined): BoardProps["considered"] {
  return (thoughts?.moves ?? []).flatMap((thought) => {
    const move = view.legal.find(({ text }) => text === thought.text);
    return move === undefined ? [] : [{ ...move, ...thought }];
  });
}

/** A board on which nothing has been played takes the size and the komi of the model. */
function useOpeningOfModel(game: BoardGameName, engine: Engine | undefined): void {
  useEffect(() => {
    if (engine === undefined) {
      return;
    }
    return startTask("The model's rules cannot be used", async (isWanted) => {
      const opening = await engine.searcher.opening();
      const { record, opened } = savedBoard(game);
      if (isWanted() && opened === null && record.moves.length === 0 && record.start !== opening.start) {
        change(game, { record: opening });
      }
    });
  }, [game, engine]);
}

function Settings({ game, saved }: { game: BoardGameName; saved: SavedBoard }): JSX.Element {
  const sides = [
    [0, SIDES[game][0]],
    [1, SIDES[game][1]],
    [null, "Both sides"],
  ] as const;
  const levels = Object.keys(LEVELS).map((name) => [name as LevelName, name] as const);
  const chooseSide = (side: number | null) => change(game, { side, isFlipped: side === 1 });
  return (
    <section class="panel fields" aria-label="Settings">
      <Select<number | null> label="You play" options={sides} value={saved.side} onChange={chooseSide} />
      <Select label="Strength" options={levels} value={saved.level} onChange={(level) => change(game, { level })} />
      <div class="wide">
        <ModelPicker game={game} />
      </div>
    </section>
  );
}

export function BoardScreen({ game }: { game: BoardGameName }): JSX.Element {
  const saved = useSavedBoard(game);
  const { record, ply, side, level, showsThinking, isFlipped } = saved;
  const engine = useEngine(game);
  useOpeningOfModel(game, engine);
  const view = useMemo(() => describeBoard(game, record, ply), [game, record, ply]);
  const undoPly = useMemo(() => plyToUndoTo(game, saved), [game, saved]);
  const position = useMemo(() => upTo(record, ply), [record, ply]);
  const [hintedPosition, setHintedPosition] = useState<GameRecord>();

  const isOver = view.mover === null;
  const personMoves = !isOver && (side === null || side === view.mover);
  const modelMoves = !isOver && !personMoves && ply === record.moves.length;
  const wantsHint = hintedPosition === position;
  let effort: Effort | undefined;
  if (modelMoves) {
    effort = LEVELS[level];
  } else if (!isOver && (showsThinking || wantsHint)) {
    effort = showsThinking ? ANALYSIS : HINT;
  }

  const onMove = useCallback(
    (move: string) => {
      // A second click, or another tab, may have changed the position since it was drawn.
      const now = savedBoard(game);
      if (now.record === record && now.ply === ply) {
        play(game, move);
      }
    },
    [game, record, ply],
  );
  const onPick = useCallback((other: number) => goTo(game, other), [game]);
  const thoughts = useSearch(engine, position, effort, modelMoves ? onMove : undefined);
  const values = useValues(engine, record, ply, thoughts);

  const searched = showsThinking ? withThoughts(view, thoughts) : [];
  const board: BoardProps = {
    picture: view.picture,
    playable: personMoves ? view.legal : [],
    last: view.played[ply - 1],
    hint: wantsHint ? view.legal.find((move) => move.text === thoughts?.choice) : undefined,
    considered: searched.filter((move) => move.visits > 0),
    onMove,
  };
  const pass = board.playable.find((move) => move.cell === null);

  function undo(): void {
    if (undoPly !== undefined) {
      change(game, { record: upTo(record, undoPly), ply: undoPly });
    }
  }

  function startNewGame(): void {
    attempt("No new game can be started", async () => {
      const opening = engine === undefined ? openingPosition(game) : await engine.searcher.opening();
      const wasOpened = saved.opened !== null;
      change(game, { record: opening, ply: 0, opened: null, side: side ?? (wasOpened ? Number(isFlipped) : null) });
    });
  }

  return (
    <main class="two-columns">
      <div class={`stage ${game}`}>
        <div class={isOver ? "status result" : "status"}>
          <strong role="status">
            {statusText(game, saved, view, engine !== undefined)}
            {board.hint && ` Try ${board.hint.name}.`}
          </strong>{" "}
          <span>{view.remark}</span>
        </div>
        {game === "chess" ? <ChessBoard {...board} isFlipped={isFlipped} /> : <GridBoard {...board} game={game} />}
        <div class="toolbar">
          <div class="buttons">
            {(game === "go" || game === "othello") && (
              <button disabled={pass === undefined} onClick={() => pass && onMove(pass.text)}>
                Pass
              </button>
            )}
            {game === "chess" && <button onClick={() => change(game, { isFlipped: !isFlipped })}>Flip</button>}
            <button disabled={undoPly === undefined} onClick={undo}>
              Undo
            </button>
            <button disabled={!personMoves || engine === undefined} onClick={() => setHintedPosition(position)}>
              Hint
            </button>
            <button class={isOver ? "primary" : ""} onClick={startNewGame}>
              New game
            </button>
          </div>
          <Stepper played={view.played} ply={ply} onPick={onPick} />
        </div>
      </div>
      <div class="side">
        <OpenedGamePanel game={game} saved={saved} />
        <section class="panel" aria-label="Analysis">
          <Toggle
            label="Show its thinking"
            checked={showsThinking}
            onChange={(checked) => change(game, { showsThinking: checked })}
          />
          {showsThinking && <Thinking thoughts={thoughts} moves={searched} />}
          {thoughts?.warning && <p class="warning">{thoughts.warning}.</p>}
          <Chart
            title="The value over the game"
            values={values}
            reach={1}
            ends={[`${SIDES[game][0]} wins`, `${SIDES[game][1]} wins`]}
            marked={ply}
            onPick={onPick}
          />
          {view.played.length > 0 && <MoveList played={view.played} ply={ply} onPick={onPick} />}
        </section>
        <Settings game={game} saved={saved} />
        <OpenForm game={game} />
      </div>
    </main>
  );
}
