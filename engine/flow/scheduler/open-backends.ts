import type { Backend, Executor } from "../backend.ts";
import { TaskFailed } from "../errors.ts";
import type { RunInfo, ServiceRequest, TaskRequest } from "../scope.ts";
import { Slots } from "./slots.ts";

/** A backend that a run has opened, with its slots. */
export class Station {
  readonly executor: Executor;
  readonly slots: Slots;

  constructor(
    readonly backend: Backend,
    run: RunInfo,
  ) {
    this.executor = backend.open(run);
    this.slots = new Slots(backend.slots ?? Infinity);
  }

  slotsFor({ resources }: TaskRequest): number {
    return this.backend.slotsFor?.(resources ?? {}) ?? resources?.cpus ?? 1;
  }
}

/** A run's backends, by name. */
export class Stations {
  /** The default backend. */
  readonly first: string;
  private readonly byName: Map<string, Station>;

  constructor(backends: Record<string, Backend>, run: RunInfo) {
    this.byName = new Map(
      Object.entries(backends).map(([name, backend]) => [name, new Station(backend, run)]),
    );
    this.first = Object.keys(backends)[0] ?? "";
  }

  find(name = this.first): Station | undefined {
    return this.byName.get(name);
  }

  /** For a request that met no objection. */
  get(name = this.first): Station {
    return this.byName.get(name) as Station;
  }

  objection(request: TaskRequest | ServiceRequest): TaskFailed | undefined {
    const reason = this.reasonAgainst(request);
    if (reason === undefined) return undefined;
    const what = request.kind === "task" ? "Task" : "Agent";
    const error = new TaskFailed("submission", `${what} "${request.name}" ${reason}`);
    // The line to look at is the definition's, not ours.
    error.stack = `${error.name}: ${error.message}\n${request.site}`;
    return error;
  }

  async close(): Promise<void> {
    await Promise.all([...this.byName.values()].map(({ executor }) => executor.close()));
  }

  private reasonAgainst(request: TaskRequest | ServiceRequest): string | undefined {
    const name = request.backend ?? this.first;
    const station = this.byName.get(name);
    if (!station) {
      const declared = [...this.byName.keys()].map((other) => `"${other}"`).join(", ");
      return `asks for the backend "${name}", which is not declared. Use one of ${declared}, or add it to backends.`;
    }
    const { executor, backend } = station;
    if (!request.code && !(executor.local && request.local)) {
      return `is defined inside a function, so the ${backend.kind} backend "${name}" cannot load it. Define it at the top level of a module and pass what it needs as arguments, or run it on an inline() backend from the campaign's own thread.`;
    }
    const refusal = backend.objection?.(request);
    if (refusal !== undefined) return refusal;
    const slots = request.kind === "task" ? station.slotsFor(request) : 0;
    if (slots <= (backend.slots ?? Infinity)) return undefined;
    return `needs ${slots} cpus, and the backend "${name}" has ${backend.slots} slots. Give it more workers, or ask for fewer cpus.`;
  }
}
