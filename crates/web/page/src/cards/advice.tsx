import type { JSX } from "preact";
import { useEffect, useState } from "preact/hooks";

import { percent, signed } from "../format.js";
import type { Engine } from "../models/engine.js";
import { startTask } from "../task.js";
import type { Advice } from "../wasm/types.js";
import { MoveName } from "./card.js";

/** The deals in which each choice is played out, as in `tabula advise`. */
export const DEALS = 128;
/** Rough advice comes first, since a phone takes seconds over the full one. */
const ROUGH_DEALS = 16;

/** The advice at a table, if it `isWanted`. It must then be the person's turn. */
export function useAdvice(engine: Engine | undefined, table: string, isWanted: boolean): Advice | undefined {
  const [latest, setLatest] = useState<{ table: string; advice: Advice }>();
  useEffect(() => {
    if (engine === undefined || !isWanted) {
      return;
    }
    return startTask("The model cannot advise", async (isStillWanted) => {
      for (const deals of [ROUGH_DEALS, DEALS]) {
        if (isStillWanted()) {
          setLatest({ table, advice: await engine.searcher.advise(table, deals) });
        }
      }
    });
  }, [engine, table, isWanted]);
  return isWanted && latest?.table === table ? latest.advice : undefined;
}

export function AdviceTable({ advice }: { advice: Advice | undefined }): JSX.Element {
  if (advice === undefined) {
    return <p class="quiet">Working out the advice…</p>;
  }
  if (advice.choices.length === 0) {
    return <p class="quiet">You have only one choice.</p>;
  }
  return (
    <>
      <table aria-label="Advice">
        <thead>
          <tr>
            <th>Choice</th>
            <th>Lead</th>
            <th>Points</th>
            <th>Makes bid</th>
            <th>Prior</th>
          </tr>
        </thead>
        <tbody>
          {advice.choices.map(({ text, lead, points, chance, prior }, rank) => (
            <tr class={rank === 0 ? "best" : ""}>
              <th scope="row">
                <MoveName text={text} />
              </th>
              <td>{signed(lead, 1)}</td>
              <td>{points.toFixed(1)}</td>
              <td>{percent(chance)}</td>
              <td>{percent(prior)}</td>
            </tr>
          ))}
        </tbody>
      </table>
      <p class="quiet small">
        Each was played out in {advice.deals} deals{advice.deals < DEALS && " so far"}. The lead is your points for the
        round less the mean of the others’.
      </p>
      {advice.warning !== null && <p class="warning">{advice.warning}.</p>}
    </>
  );
}
