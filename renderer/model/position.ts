import type { RunOverview } from "../../engine/host/protocol.ts";

type Pause = NonNullable<RunOverview["pause"]>;
type RunPosition = Pick<RunOverview, "status" | "finished" | "pause">;

/** Whether a process has the run, and so can take commands. One that left at a question has none. */
export function isAttached({ status, finished }: RunPosition): boolean {
  return (status === "running" || status === "paused") && finished === null;
}

/** Whether Continue and Step move a run on from here. A question needs its answer, and a limit more room. */
export function movesOn({ reason }: Pause): boolean {
  return reason !== "question" && reason !== "limit";
}

/** Of runs in lockstep, those that a step moves. One that is ahead waits for the other. */
export function nextToStep<Run extends RunPosition>(runs: Run[], unit: "step" | "cycle"): Run[] {
  if (runs.some(({ pause }) => pause === null || !movesOn(pause))) return [];
  const earliest = Math.min(...runs.map(({ pause }) => pause?.[unit] ?? Infinity));
  return runs.filter(({ pause }) => (pause?.[unit] ?? earliest) === earliest);
}

export function pausePlace({ reason, step, nodes, task }: Pause): string {
  if (task !== null) return `before ${task}`;
  if (reason === "limit" && step === null) return "at a limit";
  const within = reason === "question" || reason === "failure" || nodes.some((node) => node.includes(":"));
  return [`${within ? "in" : "before"} step ${step ?? 0}`, ...nodes].join(", ");
}

/** Null for a pause that the user has only just asked for. */
export function pauseCause({ reason, detail }: Pause): string | null {
  if (reason === "breakpoint")
    return detail === null ? "Breakpoint of the graph’s own" : `Breakpoint on ${detail}`;
  if (reason === "rejection") return `A proposal was rejected by ${detail ?? "a check"}`;
  return reason === "question" ? detail : null;
}

/** The scrubber's stops: before each step, or with no graph before each task. The last stop is the present. */
export function stopsOf(runs: Pick<RunOverview, "step" | "tasks">[]): {
  count: number;
  at: (stop: number) => string;
} {
  const steps = Math.max(...runs.map(({ step }) => (step ?? -1) + 1));
  if (steps > 0) return { count: steps, at: String };
  return {
    count: Math.max(...runs.map(({ tasks }) => Object.values(tasks).reduce((sum, count) => sum + count))),
    at: (stop) => `task.${String(stop + 1).padStart(6, "0")}`,
  };
}

export function stopOf(at: string): number {
  return at.includes(".") ? Number(at.split(".")[1]) - 1 : Number(at);
}

export function momentName(at: string): string {
  return at.includes(".") ? at : `step ${at}`;
}

/** What queries take for a run at a moment. With a null moment, that is the present. */
export function momentId(run: string, at: string | null): string {
  return at === null ? run : `${run}/${at}`;
}
