// Advice at a real table: `tabula advise` for a phone.

import type { JSX } from "preact";
import { useMemo } from "preact/hooks";

import { Select } from "../controls.js";
import { counted } from "../format.js";
import type { Engine } from "../models/engine.js";
import { ModelPicker } from "../models/model-picker.js";
import { useEngine } from "../models/use-engine.js";
import { attempt } from "../notice.js";
import { describeTable, enter, undo } from "../wasm/rules.js";
import type { Advice, TableView } from "../wasm/types.js";
import { AdviceTable, useAdvice } from "./advice.js";
import { suitName, SUITS } from "./card.js";
import { Bids, Deck, Hand } from "./choices.js";
import { Felt } from "./felt.js";
import { Review } from "./review.js";
import { change, replaceGame, useSavedTable } from "./saved-table.js";
import { resultText, ScoreSheet } from "./score-sheet.js";
import { TableSetup } from "./table-setup.js";
import { moverOf } from "./turn.js";

const TRUMPS = [...SUITS.map((suit) => [suit, suitName(suit)] as const), ["none", "none"] as const];

function promptOf(table: TableView, picked: string[]): string {
  const { asked, you, names } = table;
  const round = `Round ${table.sheet.length + 1} of ${table.rounds}`;
  switch (asked.kind) {
    case "turned":
      return `${round}. Which card was turned?`;
    case "hand":
      return `${round}. Tap in your hand: ${counted(asked.cards - picked.length, "card")} to go.`;
    case "bid":
      return asked.place === you ? "What do you bid?" : `What does ${names[asked.place]} bid?`;
    case "card":
      return asked.place === you ? "What do you play?" : `What does ${names[asked.place]} play?`;
    case "over":
      return resultText(table);
  }
}

interface EntryProps {
  game: string;
  table: TableView;
  picked: string[];
  advice: Advice | undefined;
}

/** The buttons that answer the prompt. */
function Entry({ game, table, picked, advice }: EntryProps): JSX.Element | null {
  const { asked, options, round, you } = table;
  const onEnter = (line: string) => attempt("That cannot be", () => change({ game: enter(game, line), picked: [] }));

  if (asked.kind === "turned") {
    return <Deck key="turned" options={options} likelySuit={null} onEnter={onEnter} />;
  }
  if (asked.kind === "hand") {
    const pick = (card: string) => {
      const hand = [...picked, card];
      if (hand.length === asked.cards) {
        onEnter(hand.join(" "));
      } else {
        change({ picked: hand });
      }
    };
    const putBack = (card: string) => change({ picked: picked.filter((other) => other !== card) });
    const setTrumps = (suit: string) => change({ game: enter(game, `trumps ${suit}`) });
    return (
      <>
        <Deck key="hand" options={options.filter((card) => !picked.includes(card))} likelySuit={null} onEnter={pick} />
        {picked.length > 0 && <p class="quiet small">Your hand so far. Tap a card to take it back.</p>}
        <Hand hand={picked} options={picked} onEnter={putBack} />
        <Select<string> label="Trumps" options={TRUMPS} value={asked.trump ?? "none"} onChange={setTrumps} />
      </>
    );
  }
  if (asked.kind === "over" || round === null) {
    return null;
  }
  const isYours = asked.place === you;
  return (
    <>
      {asked.kind === "bid" && <Bids cards={round.cards} options={options} advice={advice} onEnter={onEnter} />}
      {asked.kind === "card" && !isYours && (
        <Deck key={game} options={options} likelySuit={round.led} onEnter={onEnter} />
      )}
      <Hand hand={round.hand} options={isYours ? options : []} advice={advice} onEnter={onEnter} />
    </>
  );
}

function Game({ game, picked, engine }: { game: string; picked: string[]; engine?: Engine }): JSX.Element {
  const table = useMemo(() => describeTable(game), [game]);
  const mover = moverOf(table);
  const advice = useAdvice(engine, game, mover === table.you);
  const isOver = table.asked.kind === "over";
  const takeBack = () => change(picked.length > 0 ? { picked: picked.slice(0, -1) } : { game: undo(game) });
  return (
    <main class="two-columns">
      <div class="stage cards">
        {table.round && (mover !== undefined || isOver) && <Felt table={table} round={table.round} mover={mover} />}
        <div class={isOver ? "status result prompt" : "status prompt"}>
          <strong role="status">{promptOf(table, picked)}</strong>
          <button onClick={takeBack}>Undo</button>
        </div>
        <Entry game={game} table={table} picked={picked} advice={advice} />
      </div>
      <div class="side">
        {mover === table.you && (
          <section class="panel" aria-label="Analysis">
            <AdviceTable advice={advice} />
          </section>
        )}
        <ScoreSheet table={table} expectedLead={advice?.choices[0]?.lead} />
        <Review engine={engine} saved={game} table={table} />
        <section class="panel" aria-label="Settings">
          <ModelPicker game="blob" />
          <button onClick={() => replaceGame(null)}>New game</button>
        </section>
      </div>
    </main>
  );
}

export function TableScreen(): JSX.Element {
  const saved = useSavedTable();
  // The model loads before a game starts, so that the table is ready for use with no network.
  const engine = useEngine("blob");
  return saved.game === null ? (
    <TableSetup saved={saved} />
  ) : (
    <Game game={saved.game} picked={saved.picked} engine={engine} />
  );
}
