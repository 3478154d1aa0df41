import { SpanStatusCode } from "@opentelemetry/api";
import { groupBy } from "../../system/group-by.ts";
import { EVALUATION } from "../../accept/names.ts";
import type { FlowEvent, Place, WorkKind } from "../../flow/events.ts";
import { parseUid, uidOf } from "../../flow/uid.ts";
import type { FinishRecord, JournalRecord, LogRecord, SpanRecord } from "../../store/journal/records.ts";
import { MESSAGE_EVENTS } from "../../telemetry/conventions.ts";
import { WORK } from "../../views/spans/work-spans.ts";
import { encode } from "../../values/encode.ts";
import type { Encoded } from "../../values/encoded.ts";
import { opening } from "./imported-run.ts";
import type { ForeignLog, ForeignSpan } from "./signals.ts";
import { errorOf, placements, textOf, workOf, type SpanWork } from "./span-work.ts";
import { hasEnded, topOf, type Arrival, type Top } from "./trace-top.ts";

const UNKNOWN: Encoded = { $: "opaque", text: "not in the trace" };
const ENDINGS: FinishRecord["status"][] = ["done", "failed", "cancelled", "interrupted"];

type Work = SpanWork & { uid: string; given: string | undefined; cycle: number | undefined };

/** What a span hands down to those under it. */
interface Inherited {
  /** The nearest work above. */
  work: string | null;
  /** Whose code runs here. In Python a task's spans are not under its own, but beside it under its caller's. */
  owner: string | null;
  place: Place | undefined;
}

/**
 * The journal of a trace. It depends on which spans and records there are, and not on the order in which they
 * came. It has a `finish` once its top has ended, or no more will come.
 */
export function traceRecords(
  id: string,
  traceId: string,
  allSpans: Iterable<ForeignSpan>,
  allLogs: Iterable<ForeignLog>,
  arrival: Arrival,
): { records: JournalRecord<Encoded>[]; top: Top } {
  const spans = [...allSpans].sort(inTime);
  // Checks stop at the first that fails, which orders those that a coarse clock gives one time.
  const fails = (log: ForeignLog): number => Number(log.attributes[EVALUATION.label] === "fail");
  // Messages have only the order in which they came.
  const rank = (log: ForeignLog): number => (MESSAGE_EVENTS.has(log.name) ? 2 : fails(log));
  const logs = [...allLogs].sort(
    (a, b) => a.at - b.at || rank(a) - rank(b) || (MESSAGE_EVENTS.has(a.name) ? 0 : inTime(a, b)),
  );
  const works = identify(spans);
  const uids = new Map([...works.values()].map(({ given, uid }) => [given, uid]));
  const above = new Map<string, Inherited>();
  const spanRecords: SpanRecord[] = [];
  const events = new Map<string, FlowEvent[]>();
  for (const span of parentsFirst(spans)) {
    const outer = above.get(span.parent ?? "") ?? { work: null, owner: null, place: undefined };
    const work = works.get(span.id);
    const cycle = work?.cycle ?? outer.place?.cycle;
    const node = textOf(span.attributes[WORK.node]) ?? outer.place?.node;
    const place = cycle === undefined ? undefined : { cycle, node };
    const submitted = textOf(span.attributes["flowgentic.task.uid"]) ?? "";
    const owner = work?.uid ?? uids.get(submitted) ?? outer.owner;
    above.set(span.id, { work: work?.uid ?? outer.work, owner, place });
    spanRecords.push({ ...span, owner, place });
    if (work) events.set(span.id, workEvents(span, work, outer.work, place));
  }

  const top = topOf(spans, arrival);
  const [first] = [spans[0], logs[0]].flatMap((record) => record ?? []).sort(inTime);
  const named = top.spans[0] ?? spans[0];
  const backends = [...new Set([...works.values()].flatMap(({ backend }) => backend ?? []))].sort();
  const campaign = named?.service ?? named?.name ?? "trace";
  const last = [...spans, ...logs].reduce(
    (at, record) => Math.max(at, (record as ForeignSpan).end ?? record.at),
    0,
  );
  const unfinished: FinishRecord<Encoded>[] =
    arrival === "arriving" ? [] : [{ t: "finish", at: last, status: "interrupted", value: null }];
  const records: JournalRecord<Encoded>[] = [
    ...opening({ id, traceId, campaign, at: first?.at ?? 0, imported: "trace" }, { backends }),
    ...spans.flatMap((span) => events.get(span.id) ?? []).sort((a, b) => a.at - b.at),
    ...spanRecords,
    ...logs.map(storedLog),
    ...(hasEnded(top) ? [ending(top.spans, last)] : unfinished),
  ];
  return { records, top };
}

export function storedLog(log: ForeignLog): LogRecord<Encoded> {
  return { ...log, body: log.body === undefined ? undefined : encode(log.body, { label: "body" }) };
}

function inTime(a: { at: number; id: string }, b: { at: number; id: string }): number {
  return a.at - b.at || (a.id < b.id ? -1 : 1);
}

/** The work of each span that is one. It keeps the trace's uid, unless that is taken or has another form than ours. */
function identify(spans: ForeignSpan[]): Map<string, Work> {
  const placed = placements(spans);
  const found = spans.flatMap((span) => {
    const work = workOf(span, placed);
    return work ? [{ id: span.id, work }] : [];
  });
  const fits = ({ kind, uid = "" }: SpanWork): boolean =>
    kind !== "cycle" && /\.\d{6,7}$/.test(uid) && uid === uidOf(kind, parseUid(uid).number);
  const unclaimed = new Set(found.flatMap(({ work }) => (fits(work) ? work.uid : [])));
  const reserved = new Set(unclaimed);
  const counts = new Map<WorkKind, number>();
  const nextUid = (kind: WorkKind): string => {
    for (;;) {
      const number = (counts.get(kind) ?? 0) + 1;
      counts.set(kind, number);
      if (!reserved.has(uidOf(kind, number))) return uidOf(kind, number);
    }
  };
  return new Map(
    found.map(({ id, work }) => {
      const cycle = work.kind === "cycle" ? (counts.get("cycle") ?? 0) : undefined;
      const kept = fits(work) && unclaimed.delete(work.uid) ? work.uid : undefined;
      return [id, { ...work, uid: kept ?? nextUid(work.kind), given: work.uid, cycle }];
    }),
  );
}

/** A span whose parent is absent is a root, and so is the first of a ring. */
function parentsFirst(spans: ForeignSpan[]): Set<ForeignSpan> {
  const ids = new Set(spans.map(({ id }) => id));
  const children = groupBy(spans, ({ parent }) => parent);
  const ordered = new Set<ForeignSpan>();
  for (const root of [...spans.filter(({ parent }) => !ids.has(parent ?? "")), ...spans]) {
    const waiting = [root];
    for (let span = waiting.pop(); span; span = waiting.pop()) {
      if (ordered.has(span)) continue;
      ordered.add(span);
      for (const child of children.get(span.id)?.toReversed() ?? []) waiting.push(child);
    }
  }
  return ordered;
}

function workEvents(
  span: ForeignSpan,
  work: Work,
  owner: string | null,
  place: Place | undefined,
): FlowEvent[] {
  const { uid, kind, name, backend, state, starts } = work;
  const key = `imported ${kind} ${uid}`;
  const events: FlowEvent[] = [
    {
      t: "submit",
      at: span.at,
      uid,
      kind,
      name,
      key,
      owner,
      span: span.parent ?? undefined,
      backend,
      args: UNKNOWN,
      place,
    },
  ];
  for (const [index, at] of starts.entries()) {
    const failure = span.events?.find(({ attributes }) => attributes[WORK.attempt] === index);
    if (index > 0 && failure) events.push({ t: "retry", at: failure.at, uid, error: errorOf(span, failure) });
    events.push({ t: "start", at, uid, attempt: index + 1, execution: index + 1 });
  }
  if (span.end === undefined || state === "pending" || state === "running") return events;
  return [
    ...events,
    { t: "end", at: span.end, uid, state, value: state === "failed" ? errorOf(span) : UNKNOWN },
  ];
}

/** A trace is done only if all its tops are. */
function ending(tops: ForeignSpan[], at: number): FinishRecord<Encoded> {
  const failed = tops.find((top) => statusOf(top) === "failed");
  if (failed) return { t: "finish", at, status: "failed", value: errorOf(failed) };
  return {
    t: "finish",
    at,
    status: tops.map(statusOf).find((one) => one !== "done") ?? "done",
    value: UNKNOWN,
  };
}

function statusOf(top: ForeignSpan): FinishRecord["status"] {
  const said = top.attributes[WORK.runStatus] ?? workOf(top, new Map())?.state;
  // What was exported while it was live will go no further here.
  if (said === "pending" || said === "running" || said === "paused") return "interrupted";
  return (
    ENDINGS.find((one) => one === said) ?? (top.status?.code === SpanStatusCode.ERROR ? "failed" : "done")
  );
}
