import { setTimeout as sleep } from "node:timers/promises";
import { Agent } from "flowscope";
import { round6, SHRINK, type Observation } from "./science.ts";

export interface ServiceReport {
  instance_id: string;
  loads: number;
  requests: number;
  updates: number;
}

export interface Fit {
  best: Observation;
  radius: number;
}

interface Memory {
  loads: number;
  requests: number;
  updates: number;
  observations: Observation[];
}

/** The resident model of the objective. It is loaded once and keeps every observation. */
export class Surrogate extends Agent<Memory> {
  override state: Memory = { loads: 0, requests: 0, updates: 0, observations: [] };

  constructor(private readonly pace: number) {
    super();
  }

  override async onStartup(): Promise<void> {
    await sleep(100 * this.pace);
    this.state.loads++;
  }

  async propose(center: number, radius: number, size: number): Promise<number[]> {
    await sleep(80 * this.pace);
    this.state.requests++;
    if (size === 1) return [round6(center)];
    return Array.from({ length: size }, (_, i) => round6(center - radius + (2 * radius * i) / (size - 1)));
  }

  async update(observations: Observation[], radius: number): Promise<Fit> {
    await sleep(60 * this.pace);
    this.state.updates++;
    this.state.observations.push(...observations);
    const best = this.state.observations.reduce((sofar, next) => (next.value < sofar.value ? next : sofar));
    return { best, radius: radius * SHRINK };
  }

  /** The cycle count tells a longer run's call from the recorded one, even if the shorter run failed after it. */
  report(_afterCycles: number): ServiceReport {
    const { loads, requests, updates } = this.state;
    return { instance_id: "surrogate-service-01", loads, requests, updates };
  }
}
