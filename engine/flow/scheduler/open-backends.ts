import type { Backend, Executor } from "../backend.ts";
import { TaskFailed } from "../errors.ts";
import type { RunInfo, ServiceRequest, TaskRequest } from "../scope.ts";

/** The module that a Python campaign gives a function with no name to be found by. */
const CLOSURES = "#closures";

interface OpenBackend {
  backend: Backend;
  executor: Executor;
}

/** A run's backends, by name. */
export class OpenBackends {
  /** The default backend. */
  readonly first: string;
  private readonly byName: Map<string, OpenBackend>;

  constructor(backends: Record<string, Backend>, run: RunInfo) {
    this.byName = new Map(
      Object.entries(backends).map(([name, backend]) => [name, { backend, executor: backend.open(run) }]),
    );
    this.first = Object.keys(backends)[0] ?? "";
  }

  kindOf(name = this.first): string | undefined {
    return this.byName.get(name)?.backend.kind;
  }

  find(name = this.first): Executor | undefined {
    return this.byName.get(name)?.executor;
  }

  /** For a request that met no objection. */
  executor(name?: string): Executor {
    return this.find(name) as Executor;
  }

  slotsFor({ backend = this.first, resources }: TaskRequest): number {
    return this.byName.get(backend)?.backend.slotsFor?.(resources ?? {}) ?? resources?.cpus ?? 1;
  }

  /** Only for a backend whose slots are not cores. */
  cpusFor({ backend = this.first, resources }: TaskRequest): number | undefined {
    return this.byName.get(backend)?.backend.cpusFor?.(resources ?? {});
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

  withoutPrefetch<T>(fn: () => Promise<T>, rest = [...this.byName.values()]): Promise<T> {
    const [first, ...others] = rest;
    return first ? first.executor.withoutPrefetch(() => this.withoutPrefetch(fn, others)) : fn();
  }

  async close(): Promise<void> {
    await Promise.all([...this.byName.values()].map(({ executor }) => executor.close()));
  }

  private reasonAgainst(request: TaskRequest | ServiceRequest): string | undefined {
    const name = request.backend ?? this.first;
    const open = this.byName.get(name);
    if (!open) {
      const declared = [...this.byName.keys()].map((other) => `"${other}"`).join(", ");
      return `asks for the backend "${name}", which is not declared. Use one of ${declared}, or add it to backends.`;
    }
    const { executor, backend } = open;
    if (request.kind === "task" && request.cache && (request.code?.module ?? CLOSURES) === CLOSURES) {
      return "is defined inside a function, so it cannot be cached: what it captures there is not seen. Define it at the top level of a module, and pass what it needs as arguments.";
    }
    if (!request.code && !(executor.local && request.local)) {
      return `is defined inside a function, so the ${backend.kind} backend "${name}" cannot load it. Define it at the top level of a module and pass what it needs as arguments, or run it on an inline() backend from the campaign's own thread.`;
    }
    const refusal = backend.objection?.(request);
    if (refusal !== undefined) return refusal;
    const slots = request.kind === "task" ? this.slotsFor(request) : 0;
    if (slots <= (backend.slots ?? Infinity)) return undefined;
    return `needs ${slots} cpus, and the backend "${name}" has ${backend.slots} slots. Give it more workers, or ask for fewer cpus.`;
  }
}
