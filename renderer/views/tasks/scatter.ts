import * as Plot from "@observablehq/plot";
import type { TaskPoint } from "../../../engine/host/protocol.ts";
import type { Size } from "../../kit/use-size.ts";
import { BARE_TICKS, numberLine } from "../../widgets/plots/axes.ts";
import { sharedScales, tickLabels } from "../../widgets/plots/scales.ts";

const CHARACTER = 6;
const MAX_LABEL = 18;
/** The room that a label needs along its axis, when it lies across it. */
const LINE = 13;
/** How far from a point a click may be. */
const REACH = 16;
/** An axis is logarithmic when most points would lie in this share of it. */
const LOW_END = 0.05;

interface Options {
  size: Size;
  labels: [x: string, y: string];
  selected: string | null;
  pick: (uid: string) => void;
}

interface Axis {
  scale: Plot.ScaleOptions;
  /** Pixels that its longest label takes. */
  length: number;
  isText: boolean;
}

/** `points` are in the order of x. */
export function scatter(points: TaskPoint[], { size, labels, selected, pick }: Options): Element {
  const { width, height } = size;
  if (points.length === 0) return Plot.plot(size);
  const y = axisOf(points.map((point) => point[2]).sort(compare), height - 70, 36);
  const marginLeft = Math.max(40, y.length + 14);
  const x = axisOf(
    points.map((point) => point[1]),
    width - marginLeft,
    80,
  );
  const slanted = x.isText && (x.length + 8) * (x.scale.ticks as string[]).length > width - marginLeft;
  const place = { x: (point: TaskPoint) => point[1], y: (point: TaskPoint) => point[2] };
  const title = ([uid, across, up]: TaskPoint): string =>
    `${uid}\n${labels[0]}: ${across}\n${labels[1]}: ${up}`;
  const plot = Plot.plot({
    width,
    height,
    marginLeft: slanted ? Math.max(marginLeft, 0.7 * x.length) : marginLeft,
    marginRight: 20,
    marginTop: 24,
    marginBottom: slanted ? 32 + 0.7 * x.length : 34,
    x: { ...x.scale, label: labels[0], tickRotate: slanted ? -45 : 0, labelAnchor: "center" },
    y: { ...y.scale, label: labels[1], grid: true, labelAnchor: "top" },
    marks: [
      Plot.dot(points, {
        ...place,
        fill: "var(--side)",
        fillOpacity: 0.75,
        r: points.length > 500 ? 2 : 3.5,
        title,
      }),
      Plot.dot(
        points.filter(([uid]) => uid === selected),
        { ...place, r: 7, stroke: "var(--text)", pointerEvents: "none" },
      ),
    ],
  });
  const [across, up] = [plot.scale("x"), plot.scale("y")];
  plot.addEventListener("click", (event) => {
    const { left, top } = plot.getBoundingClientRect();
    const { clientX, clientY } = event as MouseEvent;
    const distances = points.map((point) =>
      Math.hypot(across?.apply(point[1]) + left - clientX, up?.apply(point[2]) + top - clientY),
    );
    const least = distances.reduce((a, b) => Math.min(a, b));
    // Clicks go round the points that lie on each other.
    const nearest = points
      .filter((_, index) => (distances[index] as number) <= least + 0.01)
      .map(([uid]) => uid);
    const next = nearest[(nearest.indexOf(selected ?? "") + 1) % nearest.length];
    if (next !== undefined && least <= REACH) pick(next);
  });
  return plot;
}

const COLLATOR = new Intl.Collator("en", { numeric: true });

function compare(a: string | number, b: string | number): number {
  return typeof a === "string" ? COLLATOR.compare(a, String(b)) : 0;
}

/** `spacing` is the room for each tick of a number line. */
function axisOf(values: (number | string)[], room: number, spacing: number): Axis {
  if (typeof values[0] === "number") {
    const usual = sharedScales([{ points: values.map((value) => [0, value]) }]);
    // Evenly spread numbers, such as those of tasks, also span powers of ten.
    const crowded = values.filter((value) => Number(value) < usual.y[1] * LOW_END).length > values.length / 2;
    const scales = { ...usual, log: usual.log && crowded };
    const whole = values.every(Number.isInteger) && !scales.log ? scales.y[1] - scales.y[0] : Infinity;
    const count = Math.max(1, Math.min(whole, Math.max(3, Math.floor(room / spacing))));
    const scale = { ...BARE_TICKS, ...numberLine(scales, count), inset: 8 };
    return { scale, length: CHARACTER * (tickLabels(scales.y).length + 1), isText: false };
  }
  const domain = [...new Set(values as string[])];
  const stride = Math.ceil((domain.length * LINE) / Math.max(room, LINE));
  const ticks = domain.filter((_, index) => index % stride === 0);
  const tickFormat = (text: string): string =>
    text.length > MAX_LABEL ? `${text.slice(0, MAX_LABEL / 2)}…${text.slice(1 - MAX_LABEL / 2)}` : text;
  const length = CHARACTER * Math.max(...ticks.map((text) => tickFormat(text).length));
  return {
    scale: { ...BARE_TICKS, type: "point", round: false, domain, ticks, tickFormat },
    length,
    isText: true,
  };
}
