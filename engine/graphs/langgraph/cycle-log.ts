import type { LiveRun } from "../../running/thread/live-run.ts";
import { now } from "../../system/clock.ts";
import { describe } from "../../flow/future.ts";
import type { GraphDrawing, NodeState } from "../../store/journal/records.ts";
import type { Encoded } from "../../values/encoded.ts";
import type { Write } from "./checkpointer.ts";
import { drawnEdge } from "./drawing.ts";
import type { NodeRun } from "./node-watcher.ts";
import { isSteering } from "./pregel.ts";

/** Writes what one cycle's nodes do: when they run, how they end, and where they lead. */
export class CycleLog {
  /** The nodes that asked or failed since the graph was last entered. */
  stopped: string[] = [];
  private readonly running = new Set<NodeRun>();
  private firstFailure: NodeRun | undefined;

  constructor(
    private readonly run: LiveRun,
    private readonly cycle: number,
    private readonly drawing: GraphDrawing,
  ) {}

  entered(): void {
    this.stopped = [];
    this.firstFailure = undefined;
  }

  started(node: NodeRun): void {
    this.running.add(node);
    this.run.history?.enter(this.cycle, node.path);
    this.mark(node, "running");
  }

  ended(node: NodeRun, thrown: { error: unknown } | undefined, cancelled: boolean): void {
    if (!this.running.delete(node)) return;
    if (!thrown) return this.mark(node, "done");
    const { error } = thrown;
    if (isSteering(error) && !("interrupts" in (error as object))) return this.mark(node, "done");
    // When one node fails LangGraph aborts those beside it, which is no failure of theirs.
    const bystander =
      this.firstFailure && /abort/i.test(`${(error as Error)?.name} ${(error as Error)?.message}`);
    if (cancelled || bystander) return this.mark(node, "cancelled");
    this.stopped.push(node.node);
    if (isSteering(error)) return this.mark(node, "waiting");
    this.firstFailure ??= node;
    this.mark(node, "failed", describe(error));
  }

  /** LangGraph has given up on whatever is still running. */
  left(): void {
    for (const node of this.running) this.mark(node, "cancelled");
    this.running.clear();
  }

  /** A node's writes name the nodes that it sets off. None at all means the end. */
  wrote(node: NodeRun, writes: Write[]): void {
    if (writes.some(([channel]) => /^__(error|interrupt)__$/.test(channel))) return;
    if (writes.every(([channel]) => channel === "__resume__")) return;
    const prefix = node.parent ? `${node.parent.node}:` : "";
    const targets = writes.flatMap(([channel, value]) => {
      if (channel === "__pregel_tasks") return (value as { node: string }).node;
      return /^(?:branch:to|join:[^:]*):(.+)$/.exec(channel)?.[1] ?? [];
    });
    const ends = this.drawing.edges.some(
      ({ source, target, conditional }) =>
        source === node.node && target === `${prefix}__end__` && !conditional,
    );
    if (targets.length === 0 || ends) targets.push("__end__");
    for (const target of targets) {
      const edge = drawnEdge(this.drawing, node.node, prefix + target, node.lastInside);
      if (edge) this.run.append({ t: "edge", at: now(), cycle: this.cycle, ...edge });
    }
  }

  private mark({ node, path, step = 0 }: NodeRun, state: NodeState, error?: Encoded): void {
    this.run.append({ t: "node", at: now(), place: { cycle: this.cycle, step, node, path }, state, error });
  }
}
