import { now } from "../../system/clock.ts";
import type { Encoded } from "../../values/encoded.ts";
import { canonical } from "../../values/hash.ts";
import type { FlowEvent, MetricEvent } from "../events.ts";
import type { Past } from "../past.ts";

/** Numbers a run's points, and writes each once however often its code is run again. */
export class Metrics {
  private readonly nextSteps: Map<string, number>;
  /** Points made inside a graph's node, which runs again after it has asked a question. */
  private readonly inNodes = new Map<string, { step: number; value: Encoded }>();

  constructor(
    private readonly past: Past | undefined,
    private readonly record: (event: FlowEvent) => void,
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
    this.record({ t: "metric", at: now(), name, step, value, key, place, owner });
  }
}
