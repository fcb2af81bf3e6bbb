import type { JSX } from "preact";
import { useEffect, useRef } from "preact/hooks";

import type { BoardView } from "../wasm/types.js";

interface MoveListProps {
  played: BoardView["played"];
  ply: number;
  onPick: (ply: number) => void;
}

/** The arrow keys step through the game, unless a board or a field has a use for them. */
function useArrowKeys({ ply, onPick }: MoveListProps): void {
  useEffect(() => {
    function step(event: KeyboardEvent): void {
      const isInField = event.target instanceof Element && event.target.matches("input, select, textarea");
      const isTaken = event.defaultPrevented || event.altKey || event.metaKey || isInField;
      if (!isTaken && (event.key === "ArrowLeft" || event.key === "ArrowRight")) {
        onPick(event.key === "ArrowLeft" ? ply - 1 : ply + 1);
      }
    }
    addEventListener("keydown", step);
    return () => removeEventListener("keydown", step);
  }, [ply, onPick]);
}

export function Stepper(props: MoveListProps): JSX.Element {
  const { played, ply, onPick } = props;
  useArrowKeys(props);
  const steps = [
    { label: "First position", target: 0, icon: "M4 3v10M12 3 7 8l5 5" },
    { label: "Previous move", target: Math.max(ply - 1, 0), icon: "M10.5 3l-5 5 5 5" },
    { label: "Next move", target: Math.min(ply + 1, played.length), icon: "M5.5 3l5 5-5 5" },
    { label: "Last position", target: played.length, icon: "M12 3v10M4 3l5 5-5 5" },
  ];
  return (
    <div class="buttons stepper">
      {steps.map(({ label, target, icon }) => (
        <button aria-label={label} disabled={target === ply} onClick={() => onPick(target)}>
          <svg viewBox="0 0 16 16">
            <path d={icon} />
          </svg>
        </button>
      ))}
    </div>
  );
}

export function MoveList({ played, ply, onPick }: MoveListProps): JSX.Element {
  const list = useRef<HTMLOListElement>(null);
  useEffect(() => {
    // Only the list scrolls. `scrollIntoView` would move the whole page on a phone.
    const current = list.current?.querySelector<HTMLElement>("[aria-current=true]");
    list.current?.scrollTo({ top: (current?.offsetTop ?? 0) - list.current.clientHeight / 2 });
  }, [ply]);
  return (
    <ol class="scroller move-list" aria-label="Moves" ref={list}>
      {played.map(({ number, name }, index) => (
        <li>
          {number !== null && <span class="quiet">{number}</span>}
          <button tabIndex={-1} aria-current={index + 1 === ply} onClick={() => onPick(index + 1)}>
            {name}
          </button>
        </li>
      ))}
    </ol>
  );
}
