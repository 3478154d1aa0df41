import type { IndexedRun } from "../../index/workspace-index.ts";
import { halts, type Interval } from "../../trace/intervals.ts";
import { barsIn, loadIn, type Frame, type TimelineBar } from "../../trace/picture.ts";
import type { Track } from "../../trace/track.ts";
import { criticalPathOf, presentOf } from "./path-cache.ts";

const MOST_COLUMNS = 4000;

/** Times, here and in the answer, are milliseconds from the run's start. */
export interface TimelineQuestion {
  from: number;
  to: number;
  columns: number;
  /** Only these lanes get bars, counted through all tracks from the top. */
  lanes: [first: number, last: number];
  /** A uid or a span's id. */
  selected: string | null;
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
  selection: Interval | null;
  sections: TimelineSection[];
}

export function timelinePicture(data: IndexedRun, question: TimelineQuestion): TimelinePicture {
  const { run, tables } = data;
  const trace = tables.trace.settle();
  const path = criticalPathOf(data, question.live);
  const origin = run.started;
  const present = presentOf(data, question.live);
  const selected = question.selected === null ? undefined : trace.find(question.selected);
  const frame: Frame = {
    origin,
    from: origin + question.from,
    to: origin + question.to,
    columns: Math.max(1, Math.min(MOST_COLUMNS, Math.round(question.columns))),
    selected,
    critical: path?.items ?? new Set(),
  };

  let above = 0;
  const draw = (kind: TimelineTrack["kind"], track: Track | undefined, fewest = 0): TimelineTrack => {
    const lanes = Math.max(fewest, track?.laneCount ?? 0);
    const [first, last] = [question.lanes[0] - above, question.lanes[1] - above];
    above += lanes;
    const bars = track && last >= 0 && first < lanes ? barsIn(track, frame, first, last) : [];
    return { kind, lanes, overflow: track?.overflow ?? null, bars };
  };
  const campaign = [
    draw("path", path?.track, 1),
    ...(["cycle", "node", "block", "span"] as const).map((kind) => draw(kind, trace.campaign[kind])),
  ];
  // A resume may have dropped a backend, and a trace from elsewhere declares none.
  const names = new Set([...run.backends.map(({ name }) => name), ...trace.backends.keys()]);
  const backends = [...names].map((name): TimelineSection => {
    const { kind = "", slots = null } = run.backends.find((backend) => backend.name === name) ?? {};
    const tracks = trace.tracksOf(name);
    const [busy, queued] = [loadIn(tracks.slots, frame, present), loadIn(tracks.waiting, frame, present)];
    return {
      backend: { name, kind, slots, busy, queued },
      tracks: [
        draw("slots", tracks.slots, slots ?? 0),
        ...[...tracks.agents].map(([uid, track]) => ({
          ...draw("agent", track),
          name: trace.find(uid)?.name ?? uid,
        })),
        draw("waiting", tracks.waiting),
      ],
    };
  });

  return {
    from: question.from,
    to: question.to,
    earliest: Math.min(0, (trace.root.children?.[0]?.start ?? origin) - origin),
    present: present - origin,
    halts: halts(tables.all("halts")).map(([start, end]) => [
      start - origin,
      end === Infinity ? null : end - origin,
    ]),
    selection: selected ? [selected.start - origin, Math.min(selected.end, present) - origin] : null,
    sections: [{ backend: null, tracks: campaign }, ...backends],
  };
}
