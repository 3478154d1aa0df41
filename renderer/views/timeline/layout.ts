import type {
  TimelineBar,
  TimelinePicture,
  TimelineSection,
  TimelineTrack,
} from "../../../engine/host/protocol.ts";
import { formatCount } from "../../kit/format.ts";
import type { Interval } from "../../model/time-scale.ts";

export const GUTTER = 92;
export const MARGIN = 12;
export const AXIS = 20;

const HEIGHTS = { heading: 22, lane: 16, waiting: 6, chart: 22 };
const LABELS = { path: "critical path", cycle: "cycles", node: "nodes", block: "blocks", span: "spans" };

type Backend = NonNullable<TimelineSection["backend"]>;

export type TimelineRow = { top: number; height: number; label: string } & (
  | { type: "heading"; backend: Backend; /** Of what runs there, for the legend. */ names: string[] }
  | { type: "busy" | "queued"; backend: Backend }
  | { type: "lane"; kind: TimelineTrack["kind"]; number: number; bars: TimelineBar[] }
);

export type LaneRow = Extract<TimelineRow, { type: "lane" }>;

/** From the top, below the axis. Each lane's bars are in order of their start. */
export function layOut({ sections }: TimelinePicture): TimelineRow[] {
  const rows: TimelineRow[] = [];
  let [top, number] = [AXIS + 2, 0];
  const place = (height: number): { top: number; height: number } => {
    const box = { top, height };
    top += height;
    return box;
  };
  for (const { backend, tracks } of sections) {
    if (backend) {
      top += 4;
      const drawn = tracks.flatMap(({ kind, bars }) => (kind === "waiting" ? [] : bars));
      const names = [...new Set(drawn.flatMap(({ look, name }) => (look === "resident" ? [] : name)))].sort();
      rows.push({ type: "heading", backend, names, label: backend.name, ...place(HEIGHTS.heading) });
    }
    for (const track of tracks) {
      const { kind, lanes } = track;
      const bars = Array.from({ length: lanes }, (): TimelineBar[] => []);
      for (const bar of track.bars) bars[bar.lane]?.push(bar);
      // A single thin lane would leave no room for its label.
      const height = kind === "waiting" ? Math.max(HEIGHTS.waiting, HEIGHTS.lane / lanes) : HEIGHTS.lane;
      bars.forEach((inLane, lane) => {
        inLane.sort((a, b) => a.start - b.start);
        const label = labelOf(track, lane, backend);
        rows.push({ type: "lane", kind, number: number++, bars: inLane, label, ...place(height) });
      });
    }
    if (backend) {
      rows.push({ type: "busy", backend, label: "in use", ...place(HEIGHTS.chart) });
      rows.push({ type: "queued", backend, label: "queue", ...place(HEIGHTS.chart) });
    }
  }
  return rows;
}

export function heightOf(rows: TimelineRow[]): number {
  const last = rows.at(-1);
  return last ? last.top + last.height + 6 : 0;
}

/** The bar at a time, or the nearest within `slack`. An agent's life yields to its actions. */
export function barAt({ bars }: LaneRow, at: number, slack: number, now: number): TimelineBar | undefined {
  let best: TimelineBar | undefined;
  let least = Infinity;
  for (const bar of bars) {
    const gap = Math.max(0, bar.start - at, at - (bar.end ?? now));
    const distance = bar.look === "resident" ? gap + slack : gap;
    if (distance <= slack && distance <= least) [best, least] = [bar, distance];
  }
  return best;
}

/** Over what is in view: the mean and the highest column. */
export function loadOver(
  columns: number[],
  { from, to, present, earliest }: TimelinePicture,
  view: Interval,
): { mean: number; peak: number } {
  const width = (to - from) / columns.length;
  let [area, peak] = [0, 0];
  columns.forEach((value, column) => {
    const start = from + column * width;
    // A column at the run's edge holds its mean over all of its width, also the part outside the run.
    const inside = Math.min(start + width, present) - Math.max(start, earliest);
    const seen = Math.min(start + width, present, view[1]) - Math.max(start, earliest, view[0]);
    if (seen <= 0) return;
    area += value * width * (seen / inside);
    peak = Math.max(peak, value);
  });
  const time = Math.min(view[1], present, to) - Math.max(view[0], earliest, from);
  return { mean: time > 0 ? area / time : 0, peak };
}

export function describeLoad(backend: Backend, picture: TimelinePicture, view: Interval): string {
  const busy = loadOver(backend.busy, picture, view).mean;
  const queued = loadOver(backend.queued, picture, view).mean;
  const use = backend.slots
    ? `${Math.min(100, Math.round((100 * busy) / backend.slots))}% of ${formatCount(backend.slots, "slot")} in use`
    : `${busy.toFixed(1)} running on average`;
  const queue = formatCount(Number(queued.toFixed(queued < 10 ? 1 : 0)));
  return [backend.kind !== backend.name && backend.kind, use, `mean queue ${queue}`]
    .filter(Boolean)
    .join(" · ");
}

function labelOf(
  { kind, name = "", overflow }: TimelineTrack,
  lane: number,
  backend: Backend | null,
): string {
  if (kind === "waiting") return lane === 0 ? "waiting" : "";
  if (lane === overflow) return "and more";
  if (kind === "slots") return `${backend?.slots ? "slot" : "lane"} ${lane + 1}`;
  if (kind === "agent") return name;
  return lane === 0 ? LABELS[kind] : "";
}
