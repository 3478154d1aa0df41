import fs from "node:fs";
import { InputError } from "../../system/input-error.ts";
import { journalPath, readJournal } from "../../store/journal/journal-file.ts";
import { ValueStore } from "../../store/journal/value-store.ts";
import { claimRun, type Claim } from "../../store/runs/owner.ts";
import { createRunDir } from "../../store/runs/workspace.ts";
import { decode } from "../../values/decode.ts";
import type { Json } from "../../values/inspect.ts";
import { importedId, journalBytes, writeJournal } from "./imported-run.ts";
import { MAX_TRACES } from "./limits.ts";
import type { ForeignLog, ForeignSpan, Signal } from "./signals.ts";
import { storedLog, traceRecords } from "./trace-records.ts";
import type { Arrival, Top } from "./trace-top.ts";

type Foreign = Signal["record"];

export function byTrace(signals: Signal[], name: string): Map<string, Foreign[]> {
  const traces = new Map<string, Foreign[]>();
  for (const { traceId, record } of signals)
    if (!traces.get(traceId)?.push(record)) traces.set(traceId, [record]);
  if (traces.size <= MAX_TRACES) return traces;
  throw new InputError(
    `${name} has ${traces.size} traces, and each would be a run. At most ${MAX_TRACES} are taken at once.`,
  );
}

/**
 * The run of one trace, owned until it is released. A late span can change the owner, cycle or backend of
 * earlier ones, so its journal is replaced whole, from the spans and records that it holds and the new ones.
 */
export class TraceRun {
  readonly id: string;
  readonly dir: string;
  /** Whether its root span has ended. */
  hasRoot = false;
  private readonly claim: Claim;
  private readonly spans = new Map<string, ForeignSpan>();
  private readonly logs = new Map<string, ForeignLog>();

  constructor(
    workspace: string,
    readonly traceId: string,
  ) {
    this.id = importedId(traceId);
    this.dir = createRunDir(workspace, this.id);
    this.claim = claimRun(this.dir);
    try {
      if (fs.existsSync(journalPath(this.dir))) this.add(this.recorded());
    } catch (error) {
      this.release();
      throw error;
    }
  }

  get size(): number {
    return this.spans.size + this.logs.size;
  }

  /** Gives those that it did not have in that form. */
  add(records: Foreign[]): Foreign[] {
    return records.filter((record) => {
      const known: Map<string, Foreign> = record.t === "span" ? this.spans : this.logs;
      const earlier = known.get(record.id);
      if (earlier && !supersedes(record, earlier)) return false;
      known.set(record.id, record);
      this.hasRoot ||= record.t === "span" && record.parent === null && record.end !== undefined;
      return true;
    });
  }

  /** Keeps and shows records at once, as bare spans and events, until the next `write` puts them in place. */
  append(records: Foreign[]): void {
    const bare = records.map((record) =>
      record.t === "span" ? { ...record, owner: null } : storedLog(record),
    );
    fs.appendFileSync(journalPath(this.dir), journalBytes(this.dir, bare));
  }

  write(arrival: Arrival): Top {
    const { records, top } = traceRecords(
      this.id,
      this.traceId,
      this.spans.values(),
      this.logs.values(),
      arrival,
    );
    writeJournal(this.dir, records);
    return top;
  }

  release(): void {
    this.claim.release();
  }

  private recorded(): Foreign[] {
    const values = new ValueStore(this.dir);
    return [...readJournal(this.dir, ["span", "log"])].flatMap((record): Foreign | [] => {
      if (record.t === "log")
        return {
          ...record,
          body: record.body === undefined ? undefined : (decode(values.get(record.body)) as Json),
        };
      if (record.t !== "span") return [];
      const { owner: _owner, place: _place, ...span } = record;
      return span;
    });
  }
}

/** Of two accounts of one span the later stands, and else the fuller, whichever came first. */
function supersedes(record: Foreign, earlier: Foreign): boolean {
  const later = ((record as ForeignSpan).end ?? 0) - ((earlier as ForeignSpan).end ?? 0);
  const [a, b] = [JSON.stringify(record), JSON.stringify(earlier)];
  return (later || a.length - b.length || Number(a > b)) > 0;
}
