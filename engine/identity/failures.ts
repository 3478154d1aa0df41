import { uidOf } from "../flow/uid.ts";
import type { JournalRecord } from "../store/journal/records.ts";
import { tagged, unshare, type Encoded } from "../values/encoded.ts";
import { append, type Entry } from "./entry.ts";
import { splitKey } from "./keys/fingerprint.ts";
import type { History } from "./history.ts";

/** A refused submission, a full disk and a full quota. */
const OF_THE_SURROUNDINGS = new Set<Encoded | undefined>(["submission", "ENOSPC", "EDQUOT"]);

/** Decides which recorded failures run again. One that the campaign caught and went on from is replayed as a failure. */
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
        this.failing.set(record.uid, [...record.causes]);
        return;
      case "end":
        if (record.state !== "cancelled") this.failing.delete(record.uid);
        if (record.state === "failed")
          this.failing.get(this.history.byUid.get(record.uid)?.owner ?? null)?.push(record.uid);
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
        if (this.history.starts.edited) this.blameUnpassed();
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
        if (record.status === "failed" || record.status === "cancelled") this.blameUnpassed();
        return;
      default:
    }
  }

  /** `edited` says that the source has changed since the latest start. */
  decide({ retryFailed, edited }: { retryFailed: boolean; edited: boolean }): void {
    this.blameFailing();
    if (edited) this.blameUnpassed();
    for (const entry of this.history.byUid.values()) {
      if (entry.state === "cancelled") entry.again = "cancelled";
      if (entry.state !== "failed" || entry.again || this.madeGood(entry)) continue;
      if (retryFailed || entry.order < this.retryBefore) entry.again = "asked";
      else if (this.ofTheSurroundings(entry)) entry.again = "surroundings";
    }
  }

  /** The user has had a chance to do something about the failures that the run had yet to get past. */
  private blameUnpassed(): void {
    for (const entry of this.history.byUid.values())
      if (entry.state === "failed" && !this.gotPast(entry) && !this.madeGood(entry)) entry.again = "fatal";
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
    const laterCalls = ({ key, owner }: Entry): Entry[] =>
      (this.history.byStem.get(splitKey(key)[0]) ?? []).filter(
        (one) => one.owner === owner && one.submitted > entry.order,
      );
    // Each attempt at a node that runs as a block is a block of its own.
    const block = this.history.ownerOf(entry);
    const attempts = block?.kind === "block" && block.state === "failed" ? laterCalls(block) : [];
    const inAttempts = attempts.flatMap((attempt) => this.history.childrenOf(attempt));
    return [...laterCalls(entry), ...inAttempts].some(
      ({ name, state }) => name === entry.name && state === "done",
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

  /** The failures that ended the run: its error's causes, their siblings that failed later, and all in a block, step or task that is among them. */
  private blame(causes: string[]): void {
    const { history } = this;
    const blamed = new Set(causes);
    const failed = [...history.byUid.values()].filter(({ state }) => state === "failed");
    const byOwner = new Map<Entry["owner"], Entry[]>();
    for (const entry of failed) append(byOwner, entry.owner, entry);
    for (const uid of blamed) {
      const { causes: deeper = [], owner, order = 0, state } = history.byUid.get(uid) ?? {};
      for (const cause of deeper) blamed.add(cause);
      if (state !== "failed") continue;
      // As in a `Promise.all`, where only the first failure is heard of, and other branches go on making calls.
      const siblings = byOwner.get(owner) ?? [];
      byOwner.set(
        owner,
        siblings.filter((one) => one.order < order),
      );
      for (const sibling of siblings) if (sibling.order > order) blamed.add(sibling.uid);
    }
    const inside = (entry: Entry, step = entry.place?.step): boolean => {
      const owner = history.ownerOf(entry);
      if (!owner || entry.kind === "service") return false;
      if (!blamed.has(owner.uid)) return inside(owner, step);
      return owner.kind !== "cycle" || step === history.cycles.get(owner.uid)?.lastStep;
    };
    for (const entry of failed)
      if (blamed.has(entry.uid) || (inside(entry) && !this.madeGood(entry))) entry.again = "fatal";
  }
}

function hasCode(thrown: Encoded | undefined): boolean {
  const error = thrown === undefined ? undefined : tagged(thrown);
  if (error?.$ !== "error") return false;
  const fields = new Map([...error.entries, ...error.hidden]);
  return OF_THE_SURROUNDINGS.has(fields.get("code")) || hasCode(fields.get("cause"));
}
