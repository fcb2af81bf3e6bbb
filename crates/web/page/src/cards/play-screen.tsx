// Blob against the model, with cards that the page deals.

import type { JSX } from "preact";
import { useEffect, useMemo, useState } from "preact/hooks";

import { Select, Toggle } from "../controls.js";
import type { Engine } from "../models/engine.js";
import { ModelPicker } from "../models/model-picker.js";
import { useEngine } from "../models/use-engine.js";
import { store, stored, useStored } from "../storage.js";
import { pause, startTask } from "../task.js";
import { describeTable, seenTable } from "../wasm/rules.js";
import type { DealtGame, Rules, TableView } from "../wasm/types.js";
import { AdviceTable, useAdvice } from "./advice.js";
import { Bids, Hand } from "./choices.js";
import { Felt } from "./felt.js";
import { Review } from "./review.js";
import { RulesForm, usualRules } from "./rules-form.js";
import { resultText, ScoreSheet } from "./score-sheet.js";
import { moverOf } from "./turn.js";

interface SavedBlob {
  /** The rules and the person's place in the next game. */
  rules: Rules;
  you: number;
  /** Who plays the other seats, as the crate names them. */
  opponents: string;
  showsThinking: boolean;
  dealt: DealtGame | null;
}

const KEY = "blob";
const OPPONENTS = [
  ["rule-bot", "Beginner (a rule bot)"],
  ["policy", "Club (no search)"],
  ["search", "Strong (with search)"],
] as const;
/** The other seats take at least this long, so that people can follow the play. */
const MOVE_MILLISECONDS = 550;
const AFTER_TRICK_MILLISECONDS = 1300;

function firstVisit(): SavedBlob {
  return { rules: usualRules(4, 5), you: 0, opponents: "policy", showsThinking: false, dealt: null };
}

function change(changes: Partial<SavedBlob>): void {
  store(KEY, { ...stored(KEY, firstVisit), ...changes });
}

/** Goes on from `dealt`, unless a second click or another tab has done so since it was drawn. */
function goOn(dealt: DealtGame, rounds: string[][]): void {
  if (stored(KEY, firstVisit).dealt === dealt) {
    change({ dealt: { ...dealt, rounds } });
  }
}

function play(dealt: DealtGame, move: string): void {
  goOn(dealt, [...dealt.rounds.slice(0, -1), [...(dealt.rounds.at(-1) ?? []), move]]);
}

/** The rounds as they stood before the person's last move, if they have made one. */
function beforeOwnMove(dealt: DealtGame): string[][] | undefined {
  const rounds = dealt.rounds.map((moves) => [...moves]);
  while (rounds.length > 0) {
    if (rounds.at(-1)?.pop() === undefined) {
      rounds.pop();
    } else if (moverOf(describeTable(seenTable({ ...dealt, rounds }))) === dealt.you) {
      return rounds;
    }
  }
  return undefined;
}

function useOtherSeats(engine: Engine | undefined, dealt: DealtGame, table: TableView, opponents: string): void {
  useEffect(() => {
    const mover = moverOf(table);
    if (engine === undefined || mover === undefined || mover === table.you) {
      return;
    }
    const followsTrick = table.round?.led === null && table.round.players.some(({ winning }) => winning);
    return startTask("The model cannot play", async (isWanted) => {
      const wait = pause(followsTrick ? AFTER_TRICK_MILLISECONDS : MOVE_MILLISECONDS);
      const move = await engine.searcher.choose(dealt, opponents);
      await wait;
      if (isWanted()) {
        play(dealt, move);
      }
    });
  }, [engine, dealt, table, opponents]);
}

function statusText(table: TableView, hasEngine: boolean): string {
  const { asked, you, names, sheet } = table;
  if (asked.kind === "over") {
    return resultText(table);
  }
  if (asked.kind !== "bid" && asked.kind !== "card") {
    const [bid, won, points] = sheet.at(-1)?.scores[you] ?? [];
    return `You bid ${bid} and won ${won}, which scores ${points}.`;
  }
  if (asked.place === you) {
    return asked.kind === "bid" ? "How many tricks will you take?" : "Your card.";
  }
  return hasEngine ? `${names[asked.place]} is thinking…` : "Waiting for the model…";
}

function Opponents({ opponents }: { opponents: string }): JSX.Element {
  return (
    <>
      <Select<string>
        label="Strength"
        options={OPPONENTS}
        value={opponents}
        onChange={(opponents) => change({ opponents })}
      />
      <ModelPicker game="blob" />
    </>
  );
}

function Setup({ saved: { rules, you, opponents } }: { saved: SavedBlob }): JSX.Element {
  const seats = Array.from({ length: rules.players }, (_, place) => [place, `Seat ${place + 1}`] as const);
  const deal = () => change({ dealt: { rules, you, seed: Math.floor(Math.random() * 2 ** 32), rounds: [[]] } });
  return (
    <main class="narrow panel">
      <p>
        In each round, bid the number of tricks that you will take, and then take exactly that many. Follow suit if you
        can. The highest trump wins a trick, or else the highest card of the suit that was led.
      </p>
      <RulesForm rules={rules} onChange={(rules) => change({ rules, you: Math.min(you, rules.players - 1) })} />
      <Select label="You play (seat 1 bids first)" options={seats} value={you} onChange={(you) => change({ you })} />
      <Opponents opponents={opponents} />
      <button class="primary" onClick={deal}>
        Deal
      </button>
    </main>
  );
}

function Game({ saved, dealt, engine }: { saved: SavedBlob; dealt: DealtGame; engine?: Engine }): JSX.Element {
  const seen = useMemo(() => seenTable(dealt), [dealt]);
  const table = useMemo(() => describeTable(seen), [seen]);
  const { round, asked } = table;
  const mover = moverOf(table);
  const isYourTurn = mover === table.you;
  const isOver = asked.kind === "over";
  const [hinted, setHinted] = useState<string>();
  const wantsAdvice = isYourTurn && (saved.showsThinking || hinted === seen);
  const advice = useAdvice(engine, seen, wantsAdvice);
  useOtherSeats(engine, dealt, table, saved.opponents);

  const choices = { options: isYourTurn ? table.options : [], advice, onEnter: (move: string) => play(dealt, move) };
  const hasMoved = dealt.rounds.length > 1 || round?.players[table.you]?.bid != null;
  function startNewGame(): void {
    if (isOver || !hasMoved || confirm("Give up this game, and start another?")) {
      change({ dealt: null });
    }
  }

  return (
    <main class="two-columns">
      <div class="stage cards">
        {round && <Felt table={table} round={round} mover={mover} />}
        <div class={isOver ? "status result" : "status"}>
          <strong role="status">{statusText(table, engine !== undefined)}</strong>
        </div>
        {round && isYourTurn && asked.kind === "bid" && <Bids {...choices} cards={round.cards} />}
        {round && mover !== undefined && <Hand {...choices} hand={round.hand} />}
        {mover === undefined && !isOver && (
          <button class="primary" onClick={() => goOn(dealt, [...dealt.rounds, []])}>
            Next round
          </button>
        )}
        <div class="buttons">
          <button disabled={!hasMoved} onClick={() => goOn(dealt, beforeOwnMove(dealt) ?? dealt.rounds)}>
            Undo
          </button>
          <button disabled={!isYourTurn || engine === undefined} onClick={() => setHinted(seen)}>
            Hint
          </button>
          <button class={isOver ? "primary" : ""} onClick={startNewGame}>
            New game
          </button>
        </div>
      </div>
      <div class="side">
        <section class="panel" aria-label="Analysis">
          <Toggle
            label="Show its thinking on your turn"
            checked={saved.showsThinking}
            onChange={(showsThinking) => change({ showsThinking })}
          />
          {wantsAdvice && <AdviceTable advice={advice} />}
        </section>
        <ScoreSheet table={table} expectedLead={advice?.choices[0]?.lead} />
        <Review engine={engine} saved={seen} table={table} />
        <section class="panel" aria-label="Settings">
          <Opponents opponents={saved.opponents} />
        </section>
      </div>
    </main>
  );
}

export function PlayScreen(): JSX.Element {
  const saved = useStored(KEY, firstVisit);
  const engine = useEngine("blob");
  return saved.dealt === null ? <Setup saved={saved} /> : <Game saved={saved} dealt={saved.dealt} engine={engine} />;
}
