// The identity of work: which recorded work a call gets, and what happens when that no longer fits.
//
// A replay is never silently wrong. It ends as a fresh run of today's code would have, given the recorded outcomes
// that still fit, or it names each place where it could not. It loses no finished work, and repeats none that fits.
import { now } from "../system/clock.ts";
import type { WorkKind } from "../flow/events.ts";
import type { Past, PastService } from "../flow/past.ts";
import { uidOf } from "../flow/uid.ts";
import { InputError } from "../system/input-error.ts";
import type { ReplayRecord } from "../store/journal/replay-records.ts";
import type { Encoded } from "../values/encoded.ts";
import { canonical } from "../values/hash.ts";
import { AgentStates } from "./agent-states.ts";
import { CatchUp } from "./catch-up.ts";
import { ChangedSettings } from "./changed-settings.ts";
import { Changes, type OnChange, type Policy } from "./changes.ts";
import { Checkpoints, type ReadRecords } from "./checkpoints.ts";
import { ReplayClaim } from "./claim.ts";
import { Contents } from "./contents.ts";
import { Discard } from "./discards.ts";
import { stands, titleOf, type Entry } from "./entry.ts";
import { rootKey } from "./keys/fingerprint.ts";
import type { History } from "./history.ts";
import { Matcher } from "./matcher.ts";
import { RecordedCalls } from "./recorded-calls.ts";
import { Review } from "./review.ts";
import type { Beginning } from "./starts.ts";

/** What the user asks of a resume. */
export interface ReplayOptions {
  retryFailed?: boolean | undefined;
  onChange?: OnChange | undefined;
  /** The uids of results to discard. */
  rerun?: string[] | undefined;
  /** If the result is a shorter run's, the run keeps the one that it has, so that the user can be asked. */
  keepLonger?: boolean | undefined;
}

/** What a replay needs of the run. */
export interface ReplayHost {
  record(record: ReplayRecord<Encoded>): void;
  nextUid(kind: WorkKind): string;
  /** The record now has an earlier state for this agent. */
  rollBack(agent: string): void;
  halt(error: Error): void;
}

export class Replay implements Past {
  readonly root: ReplayClaim;
  readonly policy: Policy;
  readonly epoch: number;
  readonly calls: RecordedCalls;
  readonly contents: Contents;
  readonly checkpoints: Checkpoints;
  readonly changes: Changes;
  readonly catchUp: CatchUp;
  readonly matcher = new Matcher(this);
  readonly review = new Review(this);
  readonly agents = new AgentStates(this);
  readonly settings = new ChangedSettings(this);
  /** How many tasks, actions and cycles have really run. */
  ran = 0;
  private readonly discards: Discard;
  private readonly keepLonger: boolean;

  /** It writes nothing until `begin`, so that a refusal leaves the run as it was. */
  constructor(
    readonly history: History,
    read: ReadRecords,
    readonly beginning: Beginning,
    { onChange, rerun = [], keepLonger = false, preset }: ReplayOptions & Pick<Policy, "preset">,
    readonly host: ReplayHost,
  ) {
    const { starts, failures } = history;
    this.policy = { onChange, preset, rerunning: rerun.length > 0 };
    this.keepLonger = keepLonger;
    this.epoch = Math.max(starts.epochOf(beginning), rerun.length > 0 ? starts.latest.epoch + 1 : 0);
    this.calls = new RecordedCalls(history);
    this.contents = new Contents(history);
    this.catchUp = new CatchUp(this);
    this.checkpoints = new Checkpoints(history, read);
    this.changes = new Changes(this.policy, host.record.bind(host), host.halt.bind(host));
    const own = { kind: "task", name: "", fingerprint: undefined } as const;
    this.root = new ReplayClaim(this, undefined, own, undefined, "", rootKey(), undefined);
    const edited = starts.sourcesChanged(starts.latest, beginning);
    failures.decide({ retryFailed: beginning.retryFailed === true, edited });
    this.discards = new Discard(history);
    for (const uid of rerun) this.discards.add(this.resultOf(uid));
    for (const { strays } of history.agents.values())
      for (const stray of strays) if (!stray.discarded) this.discards.add(stray);
    this.undoFailedActions();
  }

  get groups(): number {
    return this.history.groups;
  }

  get highest(): Past["highest"] {
    return this.history.highest;
  }

  get nextSteps(): Past["nextSteps"] {
    return this.history.nextSteps;
  }

  get caughtUp(): boolean {
    return this.catchUp.reached;
  }

  dormantAgents(): string[] | undefined {
    return this.catchUp.dormantAgents();
  }

  /** By the id of the checkpoint that each starts from. Ask for `saved` first. */
  get steps(): ReadonlyMap<string, number> {
    return this.checkpoints.steps;
  }

  begin(): void {
    if (this.discards.entries.size > 0) this.amend(this.discards.record);
  }

  /** What the checkpointer of an unfinished cycle had saved. */
  saved(cycle: string): ReturnType<Checkpoints["saved"]> {
    return this.checkpoints.saved(cycle);
  }

  /** A node's code runs in this replay. */
  enter(cycle: number, path: string): void {
    this.contents.enter(uidOf("cycle", cycle + 1), path);
  }

  /** The node has ended well. */
  leave(cycle: number, path: string): void {
    const entry = this.history.byUid.get(uidOf("cycle", cycle + 1));
    if (entry) this.codeEnded(entry, path, true);
  }

  service(uid: string): PastService | undefined {
    const { services, byUid, agents, values } = this.history;
    const [submit, entry] = [services.get(uid), byUid.get(uid)];
    if (!submit || !entry) return undefined;
    const { key, name, backend, agent, runtime, caller, dependencies = [] } = submit;
    const arrivals = dependencies.map((source) => values.get(byUid.get(source)?.value ?? null));
    const state = agents.get(uid)?.state;
    const agentState = state === undefined ? undefined : values.get(state);
    const [args, fingerprint] = [this.calls.argsOf(entry), this.calls.fingerprintOf(entry)];
    const claim = new ReplayClaim(this, undefined, entry, undefined, uid, key, entry);
    return { key, name, backend, agent, runtime, caller, args, fingerprint, arrivals, agentState, claim };
  }

  metric(key: string): { step: number; value: Encoded } | undefined {
    const point = this.history.metrics.get(key);
    return point && { step: point.step, value: this.history.values.get(point.value) };
  }

  /** The code of a task, an action or a node has run again. What it has left out must not pass for its own later. */
  codeEnded(owner: Entry, path: string | undefined, well: boolean): void {
    const orphans = [...this.contents.unasked(owner, path)].filter((entry) => !entry.orphaned);
    if (orphans.length === 0) return;
    this.amend({ t: "unclaimed", at: now(), uids: orphans.map(({ uid }) => uid) });
    if (well) this.agents.drop(orphans);
  }

  /** The campaign's code has given its result. Gives the one that the run is to have, unless this stops the replay. */
  conclude(result: Encoded): Encoded {
    this.agents.audit();
    const { history, ran } = this;
    const { done } = history.starts;
    const unclaimed = this.contents.unclaimed();
    const lost = unclaimed.filter((entry) => stands(entry) && !history.leftOut(entry));
    const earlier = done && history.values.get(done.result);
    const same = earlier !== undefined && canonical(earlier) === canonical(result);
    const shorter = earlier !== undefined && !same && lost.length > ran;
    if (done && shorter && this.keepLonger) {
      this.settings.wouldShorten(done.start, lost);
      return earlier;
    }
    if (same && ran === 0 && lost.length === 0) this.settings.unused();
    const uids = unclaimed.map(({ uid }) => uid);
    if (uids.length > 0)
      this.host.record({ t: "unclaimed", at: now(), uids, final: true, shorter: shorter || undefined });
    return result;
  }

  amend(record: Parameters<History["amend"]>[0]): void {
    if (record.t === "discard") this.checkpoints.discard(record);
    this.history.amend(record);
    this.host.record(record);
  }

  private resultOf(uid: string): Entry {
    const entry = this.history.byUid.get(uid);
    const { id } = this.history.header;
    if (!entry)
      throw new InputError(`The run has no "${uid}" to run again. Give a uid from flowscope show ${id}.`);
    if (entry.kind === "block" || entry.kind === "service") {
      const fix = entry.kind === "block" ? "a task inside it" : "one of its actions, or raise its version";
      throw new InputError(`The ${titleOf(entry)} has no result that a resume reuses. Name ${fix}.`);
    }
    if (entry.tick)
      throw new InputError(
        `The ${titleOf(entry)} was started by an agent's loop, whose ticks are never replayed. Name an action that came before it, or raise the agent's version.`,
      );
    return entry;
  }

  /** A failed action that changed its agent can run again only once that change is undone. */
  private undoFailedActions(): void {
    const { history, discards } = this;
    const inKeptWork = (entry: Entry | undefined): boolean =>
      entry !== undefined && (stands(entry) || inKeptWork(history.ownerOf(entry)));
    for (const { changes } of history.agents.values()) {
      let last = true;
      for (const change of changes.toReversed()) {
        // A tick that has only read from other agents does not stand in the way.
        if (!change.changedAgent) continue;
        const wanted =
          change.again !== undefined && !change.tick && !history.leftOut(change) && !inKeptWork(change);
        last &&= wanted;
        if (last) discards.rollBack(change, false);
        else if (wanted && this.changes.verdict(change, "agent") === "rerun") discards.add(change);
        else if (wanted) change.again = undefined;
      }
    }
  }
}
