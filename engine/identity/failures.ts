import { uidOf } from "../flow/uid.ts";
import type { JournalRecord } from "../journal/records.ts";
import { tagged, unshare, type Encoded } from "../values/encoded.ts";
import type { Entry } from "./entry.ts";
import { splitKey } from "./fingerprint.ts";
import type { History } from "./history.ts";

/** A refused submission, a full disk and a full quota. */
const OF_THE_SURROUNDINGS = new Set<Encoded | undefined>(["submission", "ENOSPC", "EDQUOT"]);

/** Decides which recorded failures run again. One that the campaign has lived through is replayed as a failure. */
export class Failures {
  /** By owner, the failures that it was giving way to, until it ends. */
  private readonly failing = new Map<string | null, string[]>();
  /** By owner, when its code last asked for something new. */
  private readonly lastCalls = new Map<string | null, number>();
  private readonly newest: Record<string, number> = {};
  /** The campaign has got past all that ended before this. */
  private passed = -1;

  /** `--retry-failed` holds until each failure has run again, though that may take several starts. */
  private retryBefore = -1;

  constructor(private readonly history: History) {}

  read(record: JournalRecord, order: number): void {
    switch (record.t) {
      case "failing":
        this.failing.set(record.uid, record.causes);
        return;
      case "end":
        if (record.state !== "cancelled") this.failing.delete(record.uid);
        return;
      case "submit": {
        const highest = this.history.highest[record.kind];
        if (this.newest[record.kind] !== highest) this.called(record.caller ?? record.owner, order);
        this.newest[record.kind] = highest;
        return;
      }
      case "pause":
        if (record.reason === "question") this.called(uidOf("cycle", (record.cycle ?? 0) + 1), order);
        return;
      case "begin":
        if (record.retryFailed) this.retryBefore = order;
        return this.blameFailing();
      case "fork":
        this.failing.clear();
        this.passed = order;
        this.retryBefore = -1;
        return;
      case "finish":
        if (record.status === "done") this.passed = order;
        if (record.status === "done") this.failing.clear();
        if (record.status === "failed") this.blame(record.causes ?? []);
        return;
      default:
    }
  }

  /** `mended` says that the user may have done something about the failures that the run had yet to get past. */
  decide({ retryFailed, mended }: { retryFailed: boolean; mended: boolean }): void {
    this.blameFailing();
    for (const entry of this.history.byUid.values()) {
      if (entry.state === "cancelled") entry.again = "cancelled";
      if (entry.state !== "failed" || entry.again) continue;
      if (mended && !this.gotPast(entry)) entry.again = "fatal";
      else if (this.madeGood(entry)) continue;
      else if (retryFailed || entry.order < this.retryBefore) entry.again = "asked";
      else if (this.ofTheSurroundings(entry)) entry.again = "surroundings";
    }
  }

  private called(owner: string | null, order: number): void {
    this.lastCalls.set(owner, order);
    const entry = owner === null ? undefined : this.history.byUid.get(owner);
    // A block's code is its owner's too, and can wait for that one's futures.
    if (entry?.kind === "block") this.called(entry.owner ?? null, order);
  }

  private gotPast(entry: Entry): boolean {
    if (entry.order < Math.max(this.passed, this.lastCalls.get(entry.owner ?? null) ?? -1)) return true;
    const owner = this.history.ownerOf(entry);
    if (!owner) return false;
    if (owner.kind === "service" || owner.state === "done" || !this.inUnfinishedNode(entry, owner))
      return true;
    return owner.state === "failed" && this.gotPast(owner);
  }

  private inUnfinishedNode({ place }: Entry, owner: Entry): boolean {
    return (
      owner.kind !== "cycle" || this.history.cycles.get(owner.uid)?.unfinished.has(place?.path ?? "") === true
    );
  }

  /** In a node that LangGraph tried again, with success. To run the failure again would replace that result. */
  private madeGood(entry: Entry): boolean {
    if (entry.place?.path === undefined) return false;
    const calls = this.history.byStem.get(splitKey(entry.key)[0]) ?? [];
    return calls.some(
      ({ owner, state, submitted }) => owner === entry.owner && state === "done" && submitted > entry.order,
    );
  }

  private ofTheSurroundings({ value }: Entry): boolean {
    try {
      return hasCode(unshare(this.history.values.get(value)));
    } catch {
      // A damaged value is reported when it is asked for.
      return false;
    }
  }

  private blameFailing(): void {
    if (this.failing.size > 0) this.blame([...this.failing.values()].flat());
    this.failing.clear();
  }

  /** The failures that ended the run: its error's causes, and all in a block, step or task that is among them. */
  private blame(causes: string[]): void {
    const { history } = this;
    const blamed = new Set(causes);
    for (const uid of blamed) for (const cause of history.byUid.get(uid)?.causes ?? []) blamed.add(cause);
    const inside = (entry: Entry, step = entry.place?.step): boolean => {
      const owner = history.ownerOf(entry);
      if (!owner || entry.kind === "service") return false;
      if (!blamed.has(owner.uid)) return inside(owner, step);
      return owner.kind !== "cycle" || step === history.cycles.get(owner.uid)?.lastStep;
    };
    for (const entry of history.byUid.values()) {
      if (entry.state === "failed" && (blamed.has(entry.uid) || inside(entry))) entry.again = "fatal";
    }
  }
}

function hasCode(thrown: Encoded | undefined): boolean {
  const error = thrown === undefined ? undefined : tagged(thrown);
  if (error?.$ !== "error") return false;
  const fields = new Map([...error.entries, ...error.hidden]);
  return OF_THE_SURROUNDINGS.has(fields.get("code")) || hasCode(fields.get("cause"));
}
