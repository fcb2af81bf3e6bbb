import type { JSX } from "preact";
import { useEffect, useState } from "preact/hooks";

import { counted, percent } from "../format.js";
import type { Engine } from "../models/engine.js";
import { startTask } from "../task.js";
import type { ChoiceView, TableView, Verdict } from "../wasm/types.js";
import { DEALS } from "./advice.js";
import { Card, MoveName, sorted } from "./card.js";
import { Felt } from "./felt.js";

const MOST_SHOWN = 5;
/** A smaller cost, in points, is within the luck of the deals that were tried. */
const LEAST_COST = 0.5;

interface ReviewProps {
  engine: Engine | undefined;
  /** The table as it is saved. */
  saved: string;
  table: TableView;
}

function Outlook({ choice }: { choice: ChoiceView }): JSX.Element {
  return (
    <>
      <strong>
        <MoveName text={choice.text} />
      </strong>
      , for {choice.points.toFixed(1)} points and a {percent(choice.chance)} chance of making the bid.
    </>
  );
}

function Mistake({ table, verdict }: { table: TableView; verdict: Verdict }): JSX.Element {
  return (
    <article class="mistake">
      <h3>
        In round {verdict.round.number}, this cost {verdict.cost.toFixed(1)} points
      </h3>
      <Felt table={table} round={verdict.round} mover={table.you} />
      <div class="choices">
        {sorted(verdict.round.hand).map((card) => (
          <Card card={card} />
        ))}
      </div>
      <p>
        You chose <Outlook choice={verdict.played} /> Better was <Outlook choice={verdict.best} />
      </p>
    </article>
  );
}

function Findings({ engine, saved, table }: ReviewProps): JSX.Element {
  const [verdicts, setVerdicts] = useState<Verdict[]>([]);
  const { decisions } = table;
  useEffect(() => {
    if (engine === undefined) {
      return;
    }
    return startTask("The game cannot be reviewed", async (isWanted) => {
      const judged: Verdict[] = [];
      while (isWanted()) {
        setVerdicts([...judged]);
        if (judged.length === decisions) {
          return;
        }
        judged.push(await engine.searcher.judge(saved, judged.length, DEALS));
      }
    });
  }, [engine, saved, decisions]);

  const costly = verdicts.filter(({ cost }) => cost >= LEAST_COST).sort((one, other) => other.cost - one.cost);
  const total = costly.reduce((sum, { cost }) => sum + cost, 0);
  return (
    <section class="panel" aria-label="Review">
      <h2>Review</h2>
      {verdicts.length < decisions ? (
        <progress aria-label="Decisions judged" max={decisions} value={verdicts.length} />
      ) : (
        <p>
          Of your {counted(decisions, "decision")}, {costly.length} cost half a point or more, and {total.toFixed(1)}{" "}
          points in all.
        </p>
      )}
      {costly.slice(0, MOST_SHOWN).map((verdict) => (
        <Mistake table={table} verdict={verdict} />
      ))}
    </section>
  );
}

function download(saved: string): void {
  const link = document.createElement("a");
  link.href = URL.createObjectURL(new Blob([saved], { type: "application/json" }));
  link.download = "blob-game.json";
  link.click();
}

/** The person's costliest decisions, as `tabula review` finds them. It closes when the game goes on. */
export function Review(props: ReviewProps): JSX.Element {
  const [reviewed, setReviewed] = useState<string>();
  return (
    <>
      <div class="buttons">
        <button disabled={props.table.decisions === 0} onClick={() => setReviewed(props.saved)}>
          Review the game
        </button>
        <button onClick={() => download(props.saved)}>Save as a file</button>
      </div>
      {reviewed === props.saved && <Findings {...props} />}
    </>
  );
}
