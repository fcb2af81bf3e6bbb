import type { JSX } from "preact";

import { Chart } from "../chart.js";
import type { TableView } from "../wasm/types.js";
import { Suit } from "./card.js";

/** The chart of the lead shows at least this many points each way. */
const LEAST_REACH = 10;
/** The most players whose names fit side by side on a phone. */
const MOST_SIDE_BY_SIDE = 4;

export function resultText({ names, you, leaders, totals }: TableView): string {
  const points = `with ${Math.max(...totals)} points`;
  const winners = leaders.map((place) => (place === you ? "You" : names[place]));
  if (winners.length > 1) {
    return `${new Intl.ListFormat("en").format(winners.map(String))} share the win, ${points}.`;
  }
  return leaders[0] === you ? `You win, ${points}.` : `${winners[0]} wins, ${points}.`;
}

/** The person's points less the mean of the others', before the first round and after each. */
function leadsOf({ sheet, you }: TableView): number[] {
  let lead = 0;
  const leads = [lead];
  for (const { scores } of sheet) {
    const points = scores.map(([, , points]) => points);
    const own = points[you] ?? 0;
    const others = points.reduce((sum, next) => sum + next) - own;
    lead += own - others / (points.length - 1);
    leads.push(lead);
  }
  return leads;
}

/** `expectedLead` is that of the round under way, if advice gives one. */
export function ScoreSheet({ table, expectedLead }: { table: TableView; expectedLead?: number }): JSX.Element {
  const leads = leadsOf(table);
  if (expectedLead !== undefined) {
    leads.push((leads.at(-1) ?? 0) + expectedLead);
  }
  const reach = Math.ceil(Math.max(LEAST_REACH, ...leads.map(Math.abs)));
  return (
    <section class="panel" aria-label="Score sheet">
      <h2>Score sheet</h2>
      <div class="scroller" tabIndex={0}>
        <table class={table.names.length > MOST_SIDE_BY_SIDE ? "sheet crowded" : "sheet"}>
          <thead>
            <tr>
              <th>Cards</th>
              {table.names.map((name) => (
                <th>
                  <span>{name}</span>
                </th>
              ))}
            </tr>
          </thead>
          <tbody>
            {table.sheet.map(({ cards, trump, scores }) => (
              <tr>
                <th scope="row">
                  {cards} {trump !== null && <Suit suit={trump} />}
                </th>
                {scores.map(([bid, won, points]) => (
                  <td class={bid === won ? "made" : ""}>
                    {points}
                    <small>
                      {won}/{bid}
                    </small>
                  </td>
                ))}
              </tr>
            ))}
          </tbody>
          <tfoot>
            <tr>
              <th scope="row">Total</th>
              {table.totals.map((total) => (
                <td>{total}</td>
              ))}
            </tr>
          </tfoot>
        </table>
      </div>
      {table.sheet.length > 0 && <p class="quiet small">Under the points are the tricks won and bid.</p>}
      {leads.length > 1 && (
        <Chart
          title="Your lead over the game"
          values={leads}
          reach={reach}
          ends={[`You lead by ${reach}`, `You trail by ${reach}`]}
          marked={leads.length - 1}
        />
      )}
    </section>
  );
}
