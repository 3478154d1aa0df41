import type { Call } from "../flow/call.ts";
import type { ReplayClaim } from "./claim.ts";
import { listed } from "./differences.ts";
import { Discard } from "./discards.ts";
import { stands, titleOf, type Entry } from "./entry.ts";
import type { Replay } from "./replay.ts";

/** What this replay has done with one agent. */
interface Usage {
  /** How many of its recorded changes, from the first, this replay has made or may yet make. */
  checked: number;
  /** The latest of its actions whose outcome the campaign has been given. */
  used: number;
  changedAnew: boolean;
  /** The tasks and nodes whose first new action on it has been checked. */
  callers: Set<string>;
}

const ONCE_MORE =
  "That showed only after the agent had been used. It is now as it was before: resume with --on-change rerun once more.";

/** An agent has its last recorded state from the start. This sees to it that the replay makes all that went into it. */
export class AgentStates {
  /** Work that was cut short has ended, so what is new from here on may only be the run going on. */
  caughtUp = false;
  private readonly usages = new Map<string, Usage>();
  /** Agents whose place a later one has taken. */
  private readonly succeeded = new Set<string>();
  /** Changes whose caller has run to its end in this replay without making them. */
  private readonly dropped = new Set<Entry>();

  constructor(private readonly replay: Replay) {}

  launched({ entry }: ReplayClaim, namesakes: Entry[]): void {
    for (const { uid, start } of namesakes)
      if (start.order < (entry?.start.order ?? Infinity)) this.succeeded.add(uid);
  }

  /** Whether an action inside `outer` went to an agent that this replay has launched another in place of. */
  replaced({ service = "" }: Entry, outer: Entry): boolean {
    const agent = this.succeeded.has(service) ? this.replay.history.byUid.get(service) : undefined;
    return (
      agent !== undefined &&
      !agent.use &&
      agent.submitted < outer.submitted &&
      !this.replay.contents.kept(agent)
    );
  }

  /** A change that nobody waits for still comes before the actions that are called after it. */
  called({ entry, ending, caller }: ReplayClaim, { service = "", name, dependencies }: Call): void {
    const changes = entry
      ? ending && entry.changedAgent
      : this.replay.history.agents.get(service)?.methods.get(name);
    if (changes && dependencies.length === 0) caller?.see(service, ending?.order ?? Infinity);
  }

  /** A read that now comes after a change which the program did not make when it was recorded. */
  mustReadAgain(read: Entry, claim: ReplayClaim): boolean {
    const change = this.changeBefore(read, claim);
    if (change === undefined) return false;
    if (change === Infinity) return this.epochAt(read.order) < this.replay.epoch || !this.caughtUp;
    return this.epochAt(change) > this.epochAt(read.order);
  }

  /** The same, or a read and a change that have traded places. With nothing changed, only timers can do that. */
  outOfTurn(read: Entry, claim: ReplayClaim): boolean {
    if (this.changeBefore(read, claim) === undefined) return false;
    return this.mustReadAgain(read, claim) || this.epochAt(read.order) < this.replay.epoch;
  }

  /** Recorded actions are about to count. All that had ended before them has been released by now. */
  confirm(claim: ReplayClaim): void {
    for (const action of claim.actions) {
      const missing = action.discarded ? undefined : this.firstMissing(action.service ?? "");
      if (missing && missing.order < action.order && !claim.byAgent) this.holds(missing, false);
    }
    for (const { service = "", order, changedAgent, discarded } of claim.actions) {
      if (discarded) continue;
      const usage = this.usageOf(service);
      if (!claim.byAgent) usage.used = Math.max(usage.used, order);
      if (changedAgent) this.seeChange(claim, service, order);
    }
  }

  /** An action is about to run on the agent's present state. */
  acting(claim: ReplayClaim): void {
    const { service = "", name } = claim.call;
    const { agents } = this.replay.history;
    // A loop that calls another agent has put its own agent's state to use.
    for (let owner = claim.caller; owner; owner = owner.caller)
      if (agents.get(owner.uid)?.loops) this.usageOf(owner.uid).used = Infinity;
    const log = agents.get(service);
    if (!log) return;
    const missing = claim.byAgent ? undefined : earlier(this.firstMissing(service), this.firstSkipped(claim));
    if (missing) {
      const superseded = (claim.seen.get("replaced") ?? -1) > missing.order || missing.use !== undefined;
      const discarded = superseded || (this.dropped.has(missing) && !this.cutShort(missing));
      this.holds(missing, discarded && log.methods.get(name) === true);
    }
    this.usageOf(service).used = Infinity;
  }

  changed(claim: ReplayClaim): void {
    const { service = "" } = claim.call;
    this.seeChange(claim, service, Infinity);
    if (!claim.byAgent) this.usageOf(service).changedAnew = true;
  }

  /** The code that would have asked for this work has ended. */
  drop(orphans: Entry[]): void {
    const { contents } = this.replay;
    const all = orphans.flatMap((orphan) => [
      orphan,
      ...[...contents.of(orphan, true)].map(({ entry }) => entry),
    ]);
    const changes = all
      .filter((entry) => entry.changedAgent && !entry.discarded)
      .sort((a, b) => a.order - b.order);
    for (const change of changes) {
      this.dropped.add(change);
      this.usageOf(change.service ?? "").checked = 0;
    }
    for (const change of changes) this.neverMade(change);
  }

  /** The campaign's code has ended, so what it has not made it never will. */
  audit(): void {
    for (const { changes } of this.replay.history.agents.values()) {
      const missing = changes.find((change) => !this.made(change));
      if (missing) this.neverMade(missing);
    }
  }

  /** An agent that has been used since cannot be put back under the campaign's feet, so the replay must start over. */
  discard(discard: Discard): void {
    const { replay } = this;
    const { record } = discard;
    const late = [...discard.entries].find(
      ({ service = "", order, changedAgent, tick }) =>
        (changedAgent && this.usageOf(service).used >= order) ||
        (tick !== undefined && this.usageOf(tick.agent).used >= order),
    );
    const change = late && { uid: late.service ?? "", cause: "agent" as const, text: this.textOf(late) };
    replay.amend(record);
    if (change) return replay.changes.report("stop", change, ONCE_MORE);
    for (const uid of Object.keys(record.agents)) {
      this.usageOf(uid).checked = 0;
      replay.host.rollBack(uid);
    }
  }

  /** A change may reach every agent that this one's loops feed, so an earlier read of those is as stale. */
  private seeChange(claim: ReplayClaim, service: string, order: number): void {
    const reached = new Set([service]);
    for (const uid of reached) {
      claim.see(uid, order);
      for (const fed of this.replay.history.agents.get(uid)?.feeds ?? []) reached.add(fed);
    }
  }

  private neverMade(change: Entry): void {
    const { service = "", order, discarded } = change;
    const { used, changedAnew } = this.usageOf(service);
    const addedTo = changedAnew || this.replay.history.agents.get(service)?.disproved === true;
    if (used > order && !discarded) this.holds(change, addedTo && !this.cutShort(change));
  }

  private holds(missing: Entry, proved: boolean): void {
    const { changes, history } = this.replay;
    const uid = missing.service ?? "";
    const verdict = changes.verdict(missing, "agent", proved);
    if (verdict === "rerun") return this.discard(new Discard(history).rollBack(missing, true));
    if (verdict === "stop" || !changes.isNamed(uid, "agent"))
      changes.report(verdict, { uid, cause: "agent", text: this.textOf(missing) });
  }

  private textOf(first: Entry): string {
    const { byUid, agents } = this.replay.history;
    const { service = "" } = first;
    const later =
      agents.get(service)?.changes.filter((one) => one.order > first.order && !this.expected(one)) ?? [];
    const actions = listed([first, ...later].map(({ name, uid }) => `${name} (${uid})`));
    const count = later.length === 0 ? "an action" : `${later.length + 1} actions`;
    return `The state of the ${titleOf(byUid.get(service) as Entry)} holds ${count} that this replay had not made when it used the agent: ${actions}.`;
  }

  private firstMissing(service: string): Entry | undefined {
    const changes = this.replay.history.agents.get(service)?.changes ?? [];
    const usage = this.usageOf(service);
    while (usage.checked < changes.length && this.expected(changes[usage.checked] as Entry)) usage.checked++;
    return changes[usage.checked];
  }

  /** A task or node that has been mended, and now makes a new call, or has one made, before those of last time. */
  private firstSkipped({ caller, place, call }: ReplayClaim): Entry | undefined {
    const { contents, epoch } = this.replay;
    const { callers } = this.usageOf(call.service ?? "");
    const skipped: Entry[] = [];
    for (let owner = caller; owner; owner = owner.caller) {
      const id = `${owner.uid} ${place?.path}`;
      if (owner.call.kind === "block" || !owner.entry || callers.has(id)) continue;
      callers.add(id);
      for (const entry of contents.unasked(owner.entry, place?.path))
        skipped.push(entry, ...[...contents.of(entry, true)].map((inner) => inner.entry));
    }
    return skipped
      .filter((one) => one.service === call.service && one.changedAgent && !one.discarded)
      .filter(({ order }) => this.epochAt(order) < epoch)
      .reduce(earlier, undefined);
  }

  private made(change: Entry): boolean {
    return change.use ? change.use.whole : this.replay.contents.kept(change);
  }

  private expected(change: Entry): boolean {
    return this.made(change) || (!change.use && this.replay.contents.awaited(change));
  }

  /** Its caller was interrupted. A failed attempt would have left as much behind, so it is not proved wrong. */
  private cutShort({ parent }: Entry): boolean {
    if (parent?.kind === "block") return this.cutShort(parent);
    return parent !== undefined && (parent.state === undefined || parent.state === "cancelled");
  }

  private changeBefore(read: Entry, { seen }: ReplayClaim): number | undefined {
    if (read.kind !== "action" || read.changedAgent || !stands(read)) return undefined;
    const change = seen.get(read.service ?? "") ?? -1;
    return change > read.order ? change : undefined;
  }

  private epochAt(order: number): number {
    return this.replay.history.starts.at(order).epoch;
  }

  private usageOf(service: string): Usage {
    const usage = this.usages.get(service) ?? {
      checked: 0,
      used: -1,
      changedAnew: false,
      callers: new Set(),
    };
    this.usages.set(service, usage);
    return usage;
  }
}

function earlier(a: Entry | undefined, b: Entry | undefined): Entry | undefined {
  return a && b ? (a.order < b.order ? a : b) : (a ?? b);
}
