// A run's shape in time, as bars in lanes, with its critical path.
//
// A picture's size depends on its columns and not on the run, and a bar keeps its lane as the run goes on.
import type { BackendInfo } from "../../store/journal/records.ts";
import { halts } from "./intervals.ts";
import { barsIn, barsOf, loadIn, type Viewport, type TimelineBar } from "./picture.ts";
import type { Track } from "./track.ts";
import { criticalPathOf, presentOf } from "./path-cache.ts";
import type { TracedRun } from "./traces.ts";

const MAX_COLUMNS = 4000;

/** Times, here and in the answer, are milliseconds from the run's start. */
export interface TimelineQuestion {
  from: number;
  to: number;
  columns: number;
  /** Only these lanes get bars, counted through all tracks from the top. */
  lanes: [first: number, last: number];
  live: boolean;
}

export interface TimelineTrack {
  kind: "path" | "cycle" | "node" | "block" | "span" | "slots" | "agent" | "waiting";
  /** An agent's. */
  name?: string;
  lanes: number;
  /** The lane that takes all bars for which there was none free. */
  overflow: number | null;
  bars: TimelineBar[];
}

export interface TimelineSection {
  /** Null for the campaign's own thread. */
  backend: { name: string; kind: string; slots: number | null; busy: number[]; queued: number[] } | null;
  tracks: TimelineTrack[];
}

export interface TimelinePicture {
  from: number;
  to: number;
  /** Negative in a fork, whose past is its parent's. */
  earliest: number;
  /** The run's end, or the moment of the answer. */
  present: number;
  /** When the run was paused or had no process. */
  halts: [start: number, end: number | null][];
  sections: TimelineSection[];
}

export interface TimelineSelection {
  start: number;
  end: number | null;
  /** Their lanes are counted through all tracks from the top. */
  bars: TimelineBar[];
}

interface PlacedTrack extends Omit<TimelineTrack, "overflow" | "bars"> {
  track: Track | undefined;
  /** How many lanes lie above it. */
  above: number;
}

export function timelinePicture(data: TracedRun, question: TimelineQuestion): TimelinePicture {
  const { run, tables, trace } = data;
  const path = criticalPathOf(data, question.live);
  const origin = run.started;
  const present = presentOf(data, question.live);
  const viewport: Viewport = {
    origin,
    from: origin + question.from,
    to: origin + question.to,
    columns: Math.max(1, Math.min(MAX_COLUMNS, Math.round(question.columns))),
    critical: path?.items ?? new Set(),
  };
  const draw = ({ track, above, ...facts }: PlacedTrack): TimelineTrack => {
    const [first, last] = [question.lanes[0] - above, question.lanes[1] - above];
    const bars = track && last >= 0 && first < facts.lanes ? barsIn(track, viewport, first, last) : [];
    return { ...facts, overflow: track?.overflow ?? null, bars };
  };
  const loadOf = (backend: BackendInfo): TimelineSection["backend"] => {
    const { slots, waiting } = trace.tracksOf(backend.name);
    const { name, kind } = backend;
    const [busy, queued] = [loadIn(slots, viewport, present), loadIn(waiting, viewport, present)];
    return { name, kind, slots: backend.slots, busy, queued };
  };
  return {
    from: question.from,
    to: question.to,
    earliest: Math.min(0, (trace.root.children?.[0]?.start ?? origin) - origin),
    present: present - origin,
    halts: halts(tables.all("halts")).map(([start, end]) => [
      start - origin,
      end === Infinity ? null : end - origin,
    ]),
    sections: arrange(data, path?.track).map(({ backend, tracks }) => ({
      backend: backend && loadOf(backend),
      tracks: tracks.map(draw),
    })),
  };
}

/** Apart from the picture, so that a selection shows among merged bars and costs no new scan. */
export function timelineSelection(data: TracedRun, id: string): TimelineSelection | null {
  const item = data.trace.find(id);
  if (!item) return null;
  const origin = data.run.started;
  const bars = arrange(data, undefined)
    .flatMap(({ tracks }) => tracks)
    .flatMap(({ track, above }) =>
      track ? barsOf(track, item, origin).map((bar) => ({ ...bar, lane: above + bar.lane })) : [],
    );
  return { start: item.start - origin, end: item.end === Infinity ? null : item.end - origin, bars };
}

function arrange(
  { run, trace }: TracedRun,
  path: Track | undefined,
): { backend: BackendInfo | null; tracks: PlacedTrack[] }[] {
  let above = 0;
  const place = (kind: TimelineTrack["kind"], track: Track | undefined, minLanes = 0): PlacedTrack => {
    const lanes = Math.max(minLanes, track?.laneCount ?? 0);
    above += lanes;
    return { kind, track, lanes, above: above - lanes };
  };
  const campaign = [
    place("path", path, 1),
    ...(["cycle", "node", "block", "span"] as const).map((kind) => place(kind, trace.campaign[kind])),
  ];
  // A resume may have dropped a backend, and a trace from elsewhere declares none.
  const names = new Set([...run.backends.map(({ name }) => name), ...trace.backends.keys()]);
  const backends = [...names].map((name) => {
    const backend = run.backends.find((known) => known.name === name) ?? { name, kind: "", slots: null };
    const { slots, agents, waiting } = trace.tracksOf(name);
    const tracks = [
      place("slots", slots, backend.slots ?? 0),
      ...[...agents].map(([uid, track]) => ({
        ...place("agent", track),
        name: trace.find(uid)?.name ?? uid,
      })),
      place("waiting", waiting),
    ];
    return { backend, tracks };
  });
  return [{ backend: null, tracks: campaign }, ...backends];
}
