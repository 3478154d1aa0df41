import { stands, type Entry } from "./entry.ts";
import type { Replay } from "./replay.ts";

/** Changed code may never ask for the rest of the record, and may be waiting for a loop. */
const MAX_QUIET_MS = 5000;

/** Tells when a replay has come to the end of its record, which is when agents' loops go on. */
export class CatchUp {
  /** How many calls the campaign has made. */
  calls = 0;
  private unasked: Entry[] | undefined;
  private quiet = { calls: -1, since: 0 };
  private looping: Entry[];

  constructor(private readonly replay: Replay) {
    const { agents, byUid } = replay.history;
    this.looping = [...agents].flatMap(([uid, log]) => (log.loops ? (byUid.get(uid) ?? []) : []));
  }

  /** It has asked for all that is recorded, or has finished new work, or has fallen silent. */
  get reached(): boolean {
    const { history, contents, ran } = this.replay;
    this.unasked ??= [...history.byUid.values()].filter((entry) => stands(entry) && !history.leftOut(entry));
    const { unasked, calls } = this;
    const settled = (entry: Entry): boolean => Boolean(entry.use) || entry.discarded || contents.kept(entry);
    while (unasked.length > 0 && settled(unasked.at(-1) as Entry)) unasked.pop();
    if (this.quiet.calls !== calls) this.quiet = { calls, since: performance.now() };
    return unasked.length === 0 || ran > 0 || performance.now() - this.quiet.since > MAX_QUIET_MS;
  }

  /** See `Past.dormantAgents`. */
  dormantAgents(): string[] | undefined {
    const { contents } = this.replay;
    this.looping = this.looping.filter((agent) => !agent.use && !this.launchedByAgent(agent));
    if (this.looping.length === 0) return undefined;
    return this.looping.filter((agent) => contents.kept(agent)).map(({ uid }) => uid);
  }

  private launchedByAgent(entry: Entry): boolean {
    const owner = this.replay.history.ownerOf(entry);
    return owner !== undefined && (owner.kind === "service" || this.launchedByAgent(owner));
  }
}
