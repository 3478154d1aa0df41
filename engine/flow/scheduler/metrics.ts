import { now } from "../../system/clock.ts";
import type { Encoded } from "../../values/encoded.ts";
import { canonical } from "../../values/hash.ts";
import type { FlowEvent, MetricEvent } from "../events.ts";
import type { Past } from "../past.ts";

/** Points beyond these wait for the end of the turn, as other records do. */
const MAX_FLUSHES_PER_SECOND = 100;

/** Numbers a run's points, and writes each once however often its code is run again. */
export class Metrics {
  private readonly nextSteps: Map<string, number>;
  /** Points made inside a graph's node, which runs again after it has asked a question. */
  private readonly inNodes = new Map<string, { step: number; value: Encoded }>();
  private flushes = { since: 0, count: 0 };

  constructor(
    private readonly past: Past | undefined,
    private readonly record: (event: FlowEvent) => void,
    private readonly flush: () => void,
  ) {
    this.nextSteps = new Map(past?.nextSteps);
  }

  add(point: Omit<MetricEvent, "t" | "at" | "step">, asked: number | undefined): void {
    const { key, name, value, place, owner } = point;
    const earlier = this.inNodes.get(key) ?? this.past?.metric(key);
    const next = this.nextSteps.get(name) ?? 0;
    const step = asked ?? earlier?.step ?? next;
    if (earlier?.step === step && canonical(earlier.value) === canonical(value)) return;
    this.nextSteps.set(name, Math.max(next, Math.floor(step) + 1));
    if (place?.node !== undefined) this.inNodes.set(key, { step, value });
    const at = now();
    this.record({ t: "metric", at, name, step, value, key, place, owner });
    // The code that measured it may be keeping this thread, which is also the journal's.
    if (at - this.flushes.since > 1000) this.flushes = { since: at, count: 0 };
    this.flushes.count++;
    if (this.flushes.count <= MAX_FLUSHES_PER_SECOND) this.flush();
  }
}
