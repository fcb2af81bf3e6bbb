import type { JSX } from "preact";

interface ChartProps {
  title: string;
  /** A value that is not known yet is missing. */
  values: (number | undefined)[];
  /** The chart runs from minus this to this. */
  reach: number;
  /** What the top and the bottom stand for. */
  ends: [string, string];
  marked: number;
  onPick?: (index: number) => void;
}

const WIDTH = 360;
const HEIGHT = 110;
const MARGIN = 5;
/** The room above and below the curve, for the names of its ends. */
const LABEL_HEIGHT = 18;
/** A game's first few values are not stretched over the whole width. */
const FEWEST_STEPS = 10;

/** A value over the course of a game. */
export function Chart({ title, values, reach, ends, marked, onPick }: ChartProps): JSX.Element {
  const steps = Math.max(values.length - 1, FEWEST_STEPS);
  const x = (index: number) => MARGIN + ((WIDTH - 2 * MARGIN) * index) / steps;
  const y = (value: number) => HEIGHT / 2 - ((HEIGHT / 2 - LABEL_HEIGHT) * value) / reach;
  const points = values.flatMap((value, index) => (value === undefined ? [] : [{ x: x(index), y: y(value) }]));
  const line = points.map((point) => `${point.x},${point.y}`).join(" ");
  const area = `${points[0]?.x ?? 0},${y(0)} ${line} ${points.at(-1)?.x ?? 0},${y(0)}`;
  const markedValue = values[marked];

  function pick(event: JSX.TargetedMouseEvent<SVGSVGElement>): void {
    const { left, width } = event.currentTarget.getBoundingClientRect();
    const across = ((event.clientX - left) * WIDTH) / width;
    const index = Math.round(((across - MARGIN) * steps) / (WIDTH - 2 * MARGIN));
    onPick?.(Math.min(Math.max(index, 0), values.length - 1));
  }

  return (
    <svg class="chart" viewBox={`0 0 ${WIDTH} ${HEIGHT}`} role="img" aria-label={title} onClick={pick}>
      <line class="axis" x1={0} x2={WIDTH} y1={y(0)} y2={y(0)} />
      <polygon points={area} />
      <polyline points={line} />
      {markedValue !== undefined && <circle cx={x(marked)} cy={y(markedValue)} r={4} />}
      <text x={MARGIN} y={13}>
        {ends[0]}
      </text>
      <text x={MARGIN} y={HEIGHT - 5}>
        {ends[1]}
      </text>
    </svg>
  );
}
