import { now } from "../system/clock.ts";
import type { DiscardRecord } from "../store/journal/replay-records.ts";
import { stands, type Entry } from "./entry.ts";
import type { History } from "./history.ts";

/** Gathers all that must run anew with some results: the finished work around them, and what their agents did since. */
export class Discard {
  readonly entries = new Set<Entry>();
  private readonly ticks = new Set<string>();
  private readonly steps: Record<string, number> = {};
  private readonly agents: Record<string, number> = {};

  constructor(private readonly history: History) {}

  get record(): DiscardRecord {
    const { entries, steps, agents, history } = this;
    const uids = [...entries].filter((entry) => history.byUid.get(entry.uid) === entry).map(({ uid }) => uid);
    return { t: "discard", at: now(), uids, steps, agents };
  }

  /** A cycle goes back to `step`, or with none to its input. */
  add(entry: Entry, step?: number): this {
    const { uid } = entry;
    const known = this.entries.has(entry);
    this.entries.add(entry);
    if (entry.kind !== "cycle" || step === undefined) delete this.steps[uid];
    else if (!known || step < (this.steps[uid] ?? -1)) this.steps[uid] = step;
    if (known) return this;
    if (entry.changedAgent) this.rollBack(entry, true);
    if (entry.tick) this.undoTick(entry.tick);
    this.addOwners(entry);
    return this;
  }

  /** Puts its agent back to where it was before this change. */
  rollBack(change: Entry, withLaterActions: boolean, service = change.service ?? ""): this {
    const { order } = change;
    const log = this.history.agents.get(service);
    const count = log?.changes.indexOf(change) ?? -1;
    if (!log || count === -1 || count >= (this.agents[service] ?? Infinity)) return this;
    this.agents[service] = count;
    if (!withLaterActions) this.entries.add(change);
    // The earliest first, so that each later one finds the agent rolled back already.
    else for (const action of log.actions) if (action.order >= order) this.add(action);
    return this;
  }

  /** A tick is not run again, so its agent goes back to before it, and its loop takes that up anew. */
  private undoTick({ agent, name }: NonNullable<Entry["tick"]>): void {
    const id = `${agent} ${name}`;
    if (this.ticks.has(id)) return;
    this.ticks.add(id);
    const first = this.history.agents
      .get(agent)
      ?.changes.find(({ tick }) => tick?.agent === agent && tick.name === name);
    if (first) this.rollBack(first, true, agent);
  }

  private addOwners(entry: Entry): void {
    const owner = entry.orphaned ? undefined : this.history.ownerOf(entry);
    if (!owner || owner.kind === "service" || (owner.use?.open && owner.kind !== "block")) return;
    const unfinished = this.history.cycles.get(owner.uid)?.unfinished;
    const keeps = stands(owner) || (unfinished !== undefined && !unfinished.has(entry.place?.path ?? ""));
    if (keeps) this.add(owner, entry.place?.step);
    else this.addOwners(owner);
  }
}
