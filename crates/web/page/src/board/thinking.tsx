import type { JSX } from "preact";

import { counted, grouped, percent, valueText } from "../format.js";
import type { Thoughts } from "../wasm/types.js";
import type { BoardProps } from "./board-props.js";

interface ThinkingProps {
  thoughts: Thoughts | undefined;
  moves: BoardProps["considered"];
}

/** Every legal move with what search thinks of it. Its height is fixed, so that nothing jumps as search runs. */
export function Thinking({ thoughts, moves }: ThinkingProps): JSX.Element {
  const rate = thoughts && thoughts.seconds > 0 && `, ${grouped(thoughts.simulations / thoughts.seconds)} a second`;
  return (
    <>
      <div class="scroller thinking" tabIndex={0}>
        <table aria-label="What search thinks">
          <thead>
            <tr>
              <th>Move</th>
              <th>Value</th>
              <th>Visits</th>
              <th>Prior</th>
            </tr>
          </thead>
          <tbody>
            {moves.map((move) => (
              <tr>
                <th scope="row">{move.name}</th>
                <td>{valueText(move)}</td>
                <td>{grouped(move.visits)}</td>
                <td>{percent(move.prior)}</td>
              </tr>
            ))}
          </tbody>
        </table>
      </div>
      <p class="quiet small rate">
        {thoughts ? counted(thoughts.simulations, "simulation") : "No search is running"}
        {rate}. Badges give the mover’s value, visits and prior.
      </p>
    </>
  );
}
