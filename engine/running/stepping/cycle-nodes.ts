import { now } from "../../system/clock.ts";
import type { Place } from "../../flow/events.ts";
import type { Edge, NodeStart } from "../../graphs/driver.ts";
import type { NodeState } from "../../store/journal/records.ts";
import type { Encoded } from "../../values/encoded.ts";
import type { CycleRun } from "./cycle-run.ts";

/** Records what one cycle's nodes do: when they run, how they end, and where they lead. */
export class CycleNodes {
  /** The nodes that have asked a question or failed in the latest invocation. */
  readonly stopped = new Set<string>();
  /** By the driver's id. */
  private readonly running = new Map<string, Required<Place>>();

  constructor(
    private readonly run: CycleRun,
    private readonly cycle: number,
  ) {}

  started({ id, node, path }: NodeStart, step = 0): void {
    const place = { cycle: this.cycle, step, node, path };
    this.running.set(id, place);
    this.run.history?.enter(this.cycle, path);
    this.mark(place, "running");
  }

  ended(id: string, state: NodeState, error?: Encoded): void {
    const place = this.running.get(id);
    if (!place) return;
    this.running.delete(id);
    if (state === "waiting" || state === "failed") this.stopped.add(place.node);
    this.mark(place, state, error);
  }

  /** The invocation has rejected. What its nodes still do is not recorded as theirs. */
  cancelRunning(): void {
    for (const place of this.running.values()) this.mark(place, "cancelled");
    this.running.clear();
  }

  took({ source, target }: Edge): void {
    this.run.append({ t: "edge", at: now(), cycle: this.cycle, source, target });
  }

  private mark(place: Required<Place>, state: NodeState, error?: Encoded): void {
    this.run.append({ t: "node", at: now(), place, state, error });
  }
}
