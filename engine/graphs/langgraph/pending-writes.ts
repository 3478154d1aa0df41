import type { Encoded } from "../../values/encoded.ts";
import type { Routing } from "./routers.ts";

export type SavedWrite = [index: number, channel: string, value: Encoded];

/** What one LangGraph task, which is one run of a node, wrote. */
export type TaskWrites = {
  task: string;
  path: string;
  /** The node's name. Absent in format 1, and when LangGraph never started the node. */
  node?: string;
  /** For a node of the top-level graph that has routers. Absent in format 1. */
  routing?: Routing;
  /** The untracked keys that it wrote. */
  untracked?: string[];
  writes: SavedWrite[];
};

const ERROR = "__error__";
/** Marks an error that goes to the node's error handler, and so does not fail the step. */
const HANDLED = "__error_source_node__";
const NO_WRITES = "__no_writes__";

/** LangGraph keeps one of each of these for a task, and a later one replaces it. */
const SPECIAL_WRITES = [ERROR, "__scheduled__", "__interrupt__", "__resume__"];

export function writeIndex(channel: string, position: number): number {
  return -1 - SPECIAL_WRITES.indexOf(channel) || position;
}

/**
 * The writes of the step that starts from one checkpoint.
 *
 * LangGraph skips any task that has output. Yet it saves output for two kinds that did not finish: a node whose
 * router threw, or was aborted, after the node's update; and a node that was still queued when another failed.
 * Their output is withheld, so that they run again.
 */
export class PendingWrites {
  private readonly tasks = new Map<string, TaskWrites>();
  private readonly unfinished = new Set<string>();

  add(added: TaskWrites): void {
    const { task, node, writes } = added;
    const has = (name: string): boolean => writes.some(([, channel]) => channel === name);
    const failed = has(ERROR) && !has(HANDLED);
    const skipped = has(NO_WRITES) && node === undefined && this.unfinished.size > 0;
    let earlier = this.tasks.get(task)?.writes ?? [];
    if (this.unfinished.has(task))
      earlier = earlier.filter(([index, channel]) => index < 0 && channel !== ERROR);
    const byIndex = new Map(earlier.map((write) => [write[0], write]));
    for (const write of writes) if (write[0] < 0 || !byIndex.has(write[0])) byIndex.set(write[0], write);
    this.tasks.set(task, { ...added, writes: [...byIndex.values()].sort(([a], [b]) => a - b) });
    if (failed || skipped) this.unfinished.add(task);
    else this.unfinished.delete(task);
  }

  /** In the order in which LangGraph applies them. A step that is `over` has applied all that it holds. */
  list(over: boolean): TaskWrites[] {
    const order = (a: string, b: string): number => Number(a > b) - Number(a < b);
    return [...this.tasks.values()]
      .sort((a, b) => order(a.path, b.path) || order(a.task, b.task))
      .map((one) =>
        over || !this.unfinished.has(one.task)
          ? one
          : { ...one, writes: one.writes.filter(([index]) => index < 0) },
      );
  }
}
