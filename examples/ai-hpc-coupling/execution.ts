import type { ComponentRow } from "flowscope";
import type { SimulationInput } from "./tasks.ts";

/** Times are seconds from the start of the first. */
export interface ExecutionEvent {
  name: string;
  backend: string | null;
  cycle: number;
  started: number;
  finished: number;
  duration: number;
}

export interface Execution {
  named_backends: string[];
  max_compute_parallelism: number;
  retries: number;
  events: ExecutionEvent[];
}

const EVENT_NAMES: Record<string, string> = {
  query_surrogate: "surrogate.propose",
  reason_about_plan: "agent.planner",
  update_surrogate: "surrogate.update",
  reason_about_evidence: "agent.analyst",
  coordinate_agents: "agent.supervisor",
};

/** What ran where and when, from the run's own record. */
export function executionOf(components: ComponentRow[]): Execution {
  const tasks = components.filter(({ kind, state }) => kind === "task" && state === "done");
  const origin = tasks[0]?.started ?? 0;
  const seconds = (time: number | null): number => ((time ?? origin) - origin) / 1000;
  const events = tasks.map((row) => ({
    name: EVENT_NAMES[row.name] ?? `simulation[${(row.args[0] as SimulationInput).index}]`,
    backend: row.backend,
    // The analyst's node has counted the cycle by the time that the supervisor runs.
    cycle: (row.cycle ?? 0) + (row.name === "coordinate_agents" ? 1 : 0),
    started: seconds(row.started),
    finished: seconds(row.finished),
    duration: seconds(row.finished) - seconds(row.started),
  }));
  return {
    named_backends: [...new Set(tasks.map(({ backend }) => backend ?? ""))].sort(),
    max_compute_parallelism: parallelism(tasks.filter(({ backend }) => backend === "compute")),
    retries: tasks.reduce((sum, { attempts }) => sum + attempts - 1, 0),
    events,
  };
}

/** The most attempts that were running at one moment. One that a crash cut short has no end, and is left out. */
export function parallelism(tasks: ComponentRow[]): number {
  const attempts = tasks.flatMap(({ history }) => history);
  const runningAt = (time: number): number =>
    attempts.filter(({ started, finished }) => started <= time && time < (finished ?? started)).length;
  return Math.max(0, ...attempts.map(({ started }) => runningAt(started)));
}
