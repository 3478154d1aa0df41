// Threads: cycles that go on from each other's state.
//
// A cycle starts from what the last one to end well on its thread has left. That one's identity is part of its own,
// so when an earlier cycle runs anew, no later one fits any more.
import { BlockWork } from "../../flow/scheduler/block-work.ts";
import type { Owner } from "../../flow/scheduler/owner.ts";
import type { Work } from "../../flow/scheduler/work.ts";
import type { GraphState, ThreadValues } from "../../graphs/driver.ts";
import type { ThreadPlace, Threads as ThreadsOfRun } from "../../graphs/start-cycle.ts";
import { now } from "../../system/clock.ts";
import { isSame } from "../../values/find-patch.ts";
import type { CycleRun } from "./cycle-run.ts";

const MAX_NAME_LENGTH = 200;

/** The channels that say what runs next, or hold an input or an output. An entrypoint remembers in `__previous__`. */
const OF_ONE_CYCLE = /^(branch:|join:|__(?!previous__$))/;

interface Thread {
  /** The latest to have been called. */
  latest?: Work;
  /** The latest to have ended well, with what it left if it ran in this process. */
  ended?: { work: Work; values: ThreadValues | undefined };
  left?: ThreadValues;
  /** The number of its first cycle to end well. */
  first?: number | undefined;
}

export class Threads implements ThreadsOfRun {
  private readonly byName = new Map<string, Thread>();

  constructor(private readonly run: Pick<CycleRun, "append" | "history">) {}

  next(name: string, owner: Owner): ThreadPlace {
    if (name.length > MAX_NAME_LENGTH)
      throw new Error(`A thread's name can have ${MAX_NAME_LENGTH} characters, and this has ${name.length}.`);
    if (!isCampaignCode(owner))
      throw new Error(
        `The thread "${name}" was named in a node, a task or an agent, whose code a resume may skip. Name threads in the campaign's own code or in its blocks.`,
      );
    const thread = this.byName.get(name) ?? {};
    this.byName.set(name, thread);
    const { latest } = thread;
    if (latest && !latest.outcome)
      throw new Error(`The thread "${name}" is still running the ${latest.title}. Await that first.`);
    if (latest?.state === "done" && latest !== thread.ended?.work) {
      thread.ended = { work: latest, values: thread.left };
      thread.first ??= latest.place?.cycle;
    }
    const { ended, first } = thread;
    delete thread.left;
    return {
      after: ended && { uid: ended.work.uid, execution: ended.work.record.executions },
      first,
      values: () => ended && (ended.values ?? this.run.history?.history.leftBy(ended.work.uid)),
      taken: (work) => {
        thread.latest = work;
      },
      ended: ({ uid }, all, state) => {
        thread.left = lasting(all);
        this.record(uid, thread.left, state);
      },
    };
  }

  /** Most cycles leave just the state after their last step, which is recorded already. */
  private record(uid: string, value: ThreadValues, state: GraphState): void {
    const { "": top = {}, ...subgraphs } = value;
    const keys = Object.keys({ ...top, ...state });
    const same = keys.every((key) => key in top && isSame(top[key] ?? null, state[key]));
    if (!same || Object.keys(subgraphs).length > 0)
      this.run.append({ t: "left", at: now(), thread: uid, value });
  }
}

function isCampaignCode(owner: Owner): boolean {
  if (owner instanceof BlockWork) return owner.kind === "block" && isCampaignCode(owner.owner);
  return owner.uid === null && owner.depth === 0;
}

function lasting(values: ThreadValues): ThreadValues {
  const kept = (channels: GraphState): GraphState =>
    Object.fromEntries(Object.entries(channels).filter(([channel]) => !OF_ONE_CYCLE.test(channel)));
  return Object.fromEntries(Object.entries(values).map(([graph, channels]) => [graph, kept(channels)]));
}
