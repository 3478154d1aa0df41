// LangGraph resets an `UntrackedValue` whenever a graph is invoked again, as ours is after a question, an edit or
// a failed step. It also leaves such values in the input and the `Send`s of a checkpoint. This module takes them
// out of what is saved, keeps them in memory, and hands them back. They last as long as the process.
import type { Checkpoint, CheckpointTuple } from "@langchain/langgraph";
import type { SendLike } from "../edits/edit-facts.ts";
import type { SavedCheckpoint, Write } from "./saved-checkpoint.ts";
import type { TaskWrites } from "./pending-writes.ts";
import { INPUT, SENDS } from "./pregel.ts";
import { changed, isFields, updateIn, without, type Fields } from "../../values/state-updates.ts";

/** LangGraph applies the writes of this task before it starts a step. */
const NO_TASK = "00000000-0000-0000-0000-000000000000";

/** Where each untracked key that has a value got it. Only the input can be had again in another process. */
export type Origins = Record<string, "input" | "node">;

/** Of one invocation of a graph or a subgraph, at its latest checkpoint. */
interface Memory {
  values: Fields;
  origins: Origins;
  /** By task, what the step under way has written. */
  pending: Map<string, Fields>;
  /** The keys that LangGraph has left in that step's `Send`s. */
  sentKeys: Set<string>;
  /** The input and the `Send`s as they were before anything was taken out. */
  whole: Fields;
}

export class Untracked {
  private readonly memories = new Map<string, Memory>();
  private readonly returned = new Map<string, Fields>();
  private input: Fields = {};

  /** `keys` are the top-level graph's. Those of a subgraph show only in what LangGraph leaves out. */
  constructor(
    private readonly keys: string[],
    private readonly nestedKeys: string[],
    private readonly onLost: (keys: string[]) => void,
  ) {}

  given(input: unknown): void {
    this.input = updateIn(input);
  }

  /** The values that a graph in this namespace holds, over those of the graphs around it. */
  valuesIn(ns: string): Fields {
    const around = ns === "" ? {} : this.valuesIn(parentOf(ns));
    return { ...around, ...this.memories.get(ns)?.values };
  }

  keysIn(ns: string): string[] {
    return [...this.nestedKeys, ...Object.keys(this.valuesIn(ns))];
  }

  /** A node reads a value as the schema has parsed it, which need not be what was returned. */
  nodeRead(ns: string, state: unknown): void {
    const values = this.memories.get(ns)?.values ?? {};
    for (const key of Object.keys(values)) if (isFields(state) && key in state) values[key] = state[key];
  }

  nodeReturned(task: string, value: unknown): void {
    this.returned.set(task, updateIn(value));
  }

  /** Gives the untracked keys that a task wrote: those that it returned, and LangGraph does not save. */
  wrote(ns: string, task: string, writes: Write[]): string[] {
    const memory = this.memoryOf(ns);
    const channels = writes.map(([channel]) => channel);
    const update = without(this.returned.get(task) ?? {}, channels);
    this.returned.delete(task);
    memory.pending.set(task, update);
    for (const [channel, send] of writes) {
      if (channel === SENDS) for (const key of Object.keys(payloadOf(send))) memory.sentKeys.add(key);
    }
    return Object.keys(update).filter((key) => this.keysIn(ns).includes(key));
  }

  /** Gives what may be saved of a checkpoint's values. */
  withhold(ns: string, { channel_values: values }: Checkpoint, versions: object, step: number): Withheld {
    const memory = this.memoryOf(ns);
    for (const update of memory.pending.values()) {
      for (const key of Object.keys(update).filter((key) => key in versions && isBlank(values, key))) {
        memory.values[key] = update[key];
        memory.origins[key] = step === 0 ? "input" : "node";
      }
    }
    const blank = ns === "" ? this.keys : Object.keys(values).filter((key) => isBlank(values, key));
    const kept = { ...values };
    const untracked = { ...memory.origins };
    memory.whole = {};
    // Only a graph with no earlier state can start again from its input, so only there is a guess harmless.
    const isFirst = step === -1;
    const given = (isFirst ? blank : Object.keys(memory.values)).filter(
      (key) => key in updateIn(values[INPUT]),
    );
    const inherited = ns === "" ? [] : Object.keys(this.valuesIn(parentOf(ns)));
    if (isFields(values[INPUT]) && given.length + inherited.length > 0) {
      memory.whole[INPUT] = values[INPUT];
      kept[INPUT] = without(values[INPUT], [...given, ...inherited]);
    }
    const dropped = blank.filter((key) => !memory.sentKeys.has(key));
    if (Array.isArray(values[SENDS]) && dropped.length > 0) {
      kept[SENDS] = this.withholdSends(ns, values[SENDS] as SendLike[], dropped);
      for (const payload of (values[SENDS] as SendLike[]).map(payloadOf)) {
        for (const key of dropped)
          if (key in payload && payload[key] !== memory.values[key]) untracked[key] = "node";
      }
    }
    memory.pending.clear();
    memory.sentKeys.clear();
    return {
      values: kept,
      ...(Object.keys(untracked).length > 0 && { untracked }),
      ...(isFirst && given.length > 0 && kept[INPUT] !== values[INPUT] && { partialInput: true }),
    };
  }

  /** Each key stays in its payload, as undefined, to mark where its value belongs. */
  withholdSends(ns: string, sends: SendLike[], keys = this.keys): SendLike[] {
    const { whole } = this.memoryOf(ns);
    const kept = fillSends(sends, keys, () => undefined);
    if (kept.some((send, index) => send !== sends[index])) whole[SENDS] = sends;
    else delete whole[SENDS];
    return kept;
  }

  /** Completes a namespace's latest checkpoint. Nothing means that the graph must start again from its input. */
  supply(saved: SavedCheckpoint, tasks: TaskWrites[], tuple: CheckpointTuple): CheckpointTuple | undefined {
    if (!this.memories.has(saved.ns) && saved.partialInput) return undefined;
    const { values, pending, sentKeys, whole } = this.recall(saved, tasks);
    const restored = Object.assign(tuple.checkpoint.channel_values, whole);
    if (Array.isArray(restored[SENDS])) {
      const keys = Object.keys(values);
      restored[SENDS] = fillSends(restored[SENDS] as SendLike[], keys, (key, own) =>
        own === undefined ? values[key] : own,
      );
    }
    const routings = new Map(tasks.map(({ task, routing }) => [task, routing]));
    for (const write of tuple.pendingWrites ?? []) {
      const [task, channel, send] = write;
      if (channel !== SENDS || !isFields((send as SendLike).args)) continue;
      for (const key of Object.keys(payloadOf(send))) sentKeys.add(key);
      // LangGraph has taken these out of the `Send`s of a node that ended in an unfinished step.
      const read = routings.get(task)?.read ?? [];
      const held = Object.entries({ ...values, ...pending.get(task) }).filter(([key]) => read.includes(key));
      write[2] = changed(send as SendLike, { args: { ...Object.fromEntries(held), ...payloadOf(send) } });
    }
    const updates: [string, Fields][] = [[NO_TASK, values]];
    for (const { task, writes } of tasks) {
      if (writes.some(([index]) => index >= 0)) updates.push([task, pending.get(task) ?? {}]);
    }
    for (const [task, update] of updates) {
      for (const [key, value] of Object.entries(update)) tuple.pendingWrites?.push([task, key, value]);
    }
    return tuple;
  }

  /** For a checkpoint of an earlier process, takes what today's input has, and tells of the rest. */
  private recall({ ns, untracked = {} }: SavedCheckpoint, tasks: TaskWrites[]): Memory {
    const known = this.memories.get(ns);
    if (known) return known;
    const input = ns === "" ? this.input : this.valuesIn(parentOf(ns));
    const memory = this.memoryOf(ns);
    const lost = new Set(tasks.flatMap((task) => task.untracked ?? []));
    for (const [key, origin] of Object.entries(untracked)) {
      if (origin === "input" && key in input) memory.values[key] = input[key];
      else lost.add(key);
      memory.origins[key] = origin;
    }
    if (lost.size > 0) this.onLost([...lost]);
    return memory;
  }

  private memoryOf(ns: string): Memory {
    const memory = this.memories.get(ns) ?? {
      values: {},
      origins: {},
      pending: new Map(),
      sentKeys: new Set(),
      whole: {},
    };
    this.memories.set(ns, memory);
    return memory;
  }
}

export interface Withheld extends Pick<SavedCheckpoint, "untracked" | "partialInput"> {
  values: Fields;
}

/** An untracked channel is always in a checkpoint, as undefined. So is an optional key that has no value. */
function isBlank(values: Fields, key: string): boolean {
  return Object.hasOwn(values, key) && values[key] === undefined;
}

function parentOf(ns: string): string {
  return ns.split("|").slice(0, -1).join("|");
}

function payloadOf(send: unknown): Fields {
  const { args } = Object(send) as SendLike;
  return isFields(args) ? args : {};
}

function fillSends(
  sends: SendLike[],
  keys: string[],
  value: (key: string, own: unknown) => unknown,
): SendLike[] {
  return sends.map((send) => {
    const payload = payloadOf(send);
    const filled = keys.filter((key) => key in payload).map((key) => [key, value(key, payload[key])]);
    return filled.length === 0
      ? send
      : changed(send, { args: { ...payload, ...Object.fromEntries(filled) } });
  });
}
