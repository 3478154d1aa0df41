import { groupBy } from "../../../system/group-by.ts";
import type { RunData, WorkRow } from "../../../store/projection/rows.ts";
import { counted } from "../../../system/counted.ts";
import { code, list, table } from "./markdown.ts";

const MS_PER_HOUR = 3_600_000;
const MAX_NAMES = 100;
const HOURS = new Intl.NumberFormat("en-US", {
  maximumSignificantDigits: 3,
  maximumFractionDigits: 0,
  roundingPriority: "morePrecision",
} as Intl.NumberFormatOptions);

/** Of the attempts that have ended, and began before `until`. */
export function coreHours(tasks: WorkRow[], until = Infinity): string {
  const attempts = tasks.flatMap(({ history }) => history).filter(({ started }) => started < until);
  const ms = attempts.reduce(
    (sum, { started, finished, cpus, slots = 1 }) =>
      sum + Math.max(0, (finished ?? started) - started) * (cpus ?? slots),
    0,
  );
  return HOURS.format(ms / MS_PER_HOUR);
}

export function workSection({ run, tables }: RunData): string[] {
  const work = tables.all("work");
  const current = work.filter(({ superseded }) => !superseded);
  const groups = [
    ...groupBy(
      work.filter(({ kind }) => kind === "task"),
      ({ name, backend }) => JSON.stringify([name, backend]),
    ).values(),
  ];
  const rows = groups.slice(0, MAX_NAMES).map((tasks) => {
    const standing = tasks.filter(({ superseded }) => !superseded);
    const inState = (...states: string[]): number =>
      standing.filter(({ state }) => states.includes(state)).length;
    const attempts = tasks.reduce((sum, { history }) => sum + history.length, 0);
    const counts = [
      inState("done"),
      inState("failed"),
      inState("cancelled"),
      inState("pending", "running"),
      tasks.length - standing.length,
      attempts,
    ];
    return [
      code(tasks[0].name),
      code(tasks[0].backend ?? ""),
      ...counts.map((count) => counted(count)),
      coreHours(tasks),
    ];
  });
  const header = [
    "Task",
    "Backend",
    "Done",
    "Failed",
    "Cancelled",
    "Unfinished",
    "Superseded",
    "Attempts",
    "Core-hours",
  ];
  const ofKind = (kind: string): number => current.filter((row) => row.kind === kind).length;
  const decisions = tables.all("decisions");
  const ended = (how: string): string =>
    counted(decisions.filter(({ disposition }) => disposition === how).length);
  const taken = current.flatMap(({ cache }) => cache?.taken ?? []);
  const others = {
    cycle: ofKind("cycle"),
    block: ofKind("block"),
    agent: ofKind("service"),
    action: ofKind("action"),
  };
  const facts = [
    ...run.backends.map(
      ({ name, kind, slots }) =>
        `Backend ${code(name)}: ${code(kind)}, with ${slots === null ? "no limit" : counted(slots, "slot")}`,
    ),
    ...Object.entries(others).flatMap(([noun, count]) => (count > 0 ? counted(count, noun) : [])),
    decisions.length > 0 &&
      `${counted(decisions.length, "decision")}: ${ended("accepted")} accepted, ${ended("fallback")} by fallback and ${ended("not_accepted")} not accepted, from ${counted(decisions.flatMap(({ attempts }) => attempts).length, "proposal")}`,
    taken.length > 0 &&
      `${counted(taken.length, "result")} came from the cache, made in ${[...new Set(taken.map(({ from }) => code(from.run)))].join(", ")}. Their versions and core-hours are recorded there.`,
    ...run.cache.warnings.map((changes) => `Cached results were made with other versions: ${code(changes)}`),
    groups.length > rows.length &&
      `The table leaves out ${counted(groups.length - rows.length, "more name")}. The totals do not.`,
    work.length > current.length && "A superseded task ran before a resume that no longer asked for it.",
  ].filter((fact) => fact !== false);
  return [
    "## Work",
    rows.length > 0 ? table(header, rows) : "No task was recorded.",
    ...(facts.length > 0 ? [list(facts)] : []),
  ];
}

export function coreHoursSection({ run, tables }: RunData): string[] {
  const tasks = tables.all("work").filter(({ kind }) => kind === "task");
  if (tasks.length === 0)
    return ["## Core-hours", "Not measured: only tasks are counted, and the run has none."];
  const attempts = tasks.flatMap(({ history }) => history);
  const open = attempts.filter(({ finished }) => finished === null).length;
  const cut = attempts.filter(({ state }) => state === "cancelled").length;
  const inherited = run.fork
    ? ` The parent of this fork spent ${coreHours(tasks, run.started)} of them.`
    : "";
  const onSlurm = tables.all("starts").some(({ backends }) => backends.some(({ kind }) => kind === "slurm"));
  const unmeasured = [
    "How busy the cores were. A task that uses more cores than it declares counts too little, and one that waits, as for its own tasks or a model, too much.",
    "The campaign's own code, graphs' nodes, agents and their actions, idle workers, GPUs, and models' servers.",
    onSlurm &&
      "On Slurm: a pilot's idle time, a job's start-up, its life before a requeue, and cores that come from `directives` or whole nodes. A batch job that the first release recorded counts as one core. `sacct` has what was charged.",
    cut > 0 &&
      `${counted(cut, "attempt")} ended by a cancellation or a crash. After a crash, time counts only up to the run's last record.`,
    open > 0 && `${counted(open, "attempt")} still running.`,
  ].filter((fact) => fact !== false);
  return [
    "## Core-hours",
    `${coreHours(tasks)} core-hours. That is the wall time of each attempt of a task, times the cores that it asked for (\`resources.cpus\`, or else its backend's default, or 1). Failed, retried and superseded attempts count, and a result that a resume reused counts once.${inherited}`,
    "Not measured:",
    list(unmeasured),
  ];
}
