import type { Run } from "./run.ts";

/** One line, for where a notebook cannot show the inspector. */
export function describeRun(run: Run): string {
  const tasks = run.components().filter(({ kind }) => kind === "task");
  const done = tasks.filter(({ state }) => state === "done").length;
  const latest = new Map(
    run.metrics().map(({ name, value }) => [name, `, ${name} ${Number(value.toPrecision(6))}`]),
  );
  return `Run ${run.id}: ${run.status()}, ${done} of ${tasks.length} tasks done${[...latest.values()].slice(0, 5).join("")}`;
}
