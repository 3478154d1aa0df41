// The nine criteria. Each is measured from one version's runs, or counted from its source.
import type { ComponentRow, RunSpan } from "flowscope";
import { parallelism } from "../ai-hpc-coupling/execution.ts";
import { cell, type Cell } from "./report.ts";
import { distinct, results, type Summary } from "./results.ts";
import { DESCRIPTION, type Scenario, type Trial, type Trials } from "./scenarios.ts";
import { sourceSize } from "./source-size.ts";

export interface Criterion {
  name: string;
  /** The row opens the two runs of the first. */
  needs: [Scenario, ...Scenario[]];
  measure: (own: Trials, other: Trials) => Cell;
}

export const CRITERIA: Criterion[] = [
  { name: "Results", needs: ["corrects", "rehearsal", "stubborn"], measure: results },
  { name: "Identity", needs: ["rehearsal"], measure: identity },
  { name: "Failure, retry, cancellation", needs: ["faults"], measure: failures },
  { name: "Service", needs: ["rehearsal"], measure: service },
  { name: "Resources, tokens", needs: ["rehearsal"], measure: resources },
  { name: "Code", needs: ["rehearsal"], measure: code },
  { name: "Observability", needs: ["corrects", "rehearsal"], measure: observability },
  { name: "Tool selection", needs: ["tools"], measure: toolSelection },
  { name: "Handoff", needs: ["handoff"], measure: handoff },
];

/** `4 block, 9 task`, in alphabetical order. */
function tally(words: unknown[]): string {
  const kinds = [...new Set(words.map(String))].sort();
  return (
    kinds.map((kind) => `${words.filter((word) => String(word) === kind).length} ${kind}`).join(", ") ||
    "none"
  );
}

function firstCycle({ run }: Trial): ComponentRow[] {
  return run.components().filter(({ cycle, kind }) => cycle === 0 || kind === "service");
}

function tasksOf({ run }: Trial): ComponentRow[] {
  return run.components().filter(({ kind }) => kind === "task");
}

function identity({ rehearsal }: Trials): Cell {
  const rows = firstCycle(rehearsal);
  const retried = tasksOf(rehearsal).filter(({ attempts }) => attempts > 1);
  return cell(
    ["one cycle", tally(rows.map(({ kind }) => kind)), "4 block, 1 service, 9 task"],
    ["uids", new Set(rows.map(({ uid }) => uid)).size, 14],
    ["attempts under the retried uid", distinct(retried.map(({ attempts }) => attempts)), "2"],
  );
}

function failures({ faults }: Trials): Cell {
  const rows = faults.run.components();
  const named = (name: string, cycle: number): ComponentRow[] =>
    rows.filter((row) => row.name === name && row.cycle === cycle);
  const starts = (name: string, cycle: number): number =>
    named(name, cycle).reduce((sum, { attempts }) => sum + attempts, 0);
  return cell(
    ["attempts of four failing simulations", starts("run_simulation", 0), 8],
    ["runs of a slow node", starts("simulation_executor", 1), 1],
    ["its simulation starts", starts("run_simulation", 1), 4],
    [
      "running simulations of a cancelled cycle",
      tally(
        named("run_simulation", 2)
          .filter(({ attempts }) => attempts > 0)
          .map(({ state }) => state),
      ),
      "4 cancelled",
    ],
  );
}

function service({ rehearsal: { run, result } }: Trials): Cell {
  const { loads = 0, requests = 0, updates = 0 } = (result as Summary | undefined)?.service ?? {};
  const rows = run.components();
  return cell(
    ["loads", loads, 1],
    ["requests", requests, 5],
    ["updates", updates, 5],
    ["shutdown", distinct(rows.filter(({ kind }) => kind === "service").map(({ state }) => state)), "done"],
    ["components left open", rows.filter(({ finished }) => finished === null).length, 0],
    // A run writes this last, once its workers have exited. An unhandled rejection makes it "failed".
    ["run", run.status(), "done"],
  );
}

function resources({ rehearsal }: Trials): Cell {
  const on = (name: string): string =>
    tally(firstCycle(rehearsal).flatMap(({ backend, kind }) => (backend === name ? kind : [])));
  const tasks = tasksOf(rehearsal);
  const workersOf = (name: string): (string | null)[] =>
    tasks
      .filter(({ backend }) => backend === name)
      .flatMap(({ history }) => history.map(({ worker }) => worker));
  const tokens = rehearsal.run
    .spans()
    .flatMap(({ attributes }) => attributes["gen_ai.usage.output_tokens"] ?? []);
  return cell(
    ["compute", on("compute"), "4 task"],
    ["ai", on("ai"), "1 service, 5 task"],
    [
      "workers that served both",
      new Set(workersOf("ai").filter((one) => workersOf("compute").includes(one))).size,
      0,
    ],
    ["parallelism", parallelism(tasks.filter(({ backend }) => backend === "compute")), 4],
    // The rehearsal's model reports none, so any count would have been made up.
    ["spans with token counts, offline", tokens.length, 0],
  );
}

/** It holds for a version that is no longer than the other. */
function code(own: Trials, other: Trials): Cell {
  const { lines, packages } = sourceSize(own.version);
  return cell(
    ["code lines", lines],
    ["more than the other version", Math.max(0, lines - sourceSize(other.version).lines), 0],
    ["packages that it imports", packages.join(", ") || "none"],
  );
}

function observability({ rehearsal, corrects }: Trials): Cell {
  const spans = rehearsal.run.spans();
  const kindOf = ({ name }: RunSpan): string => name.split(" ")[0] ?? "";
  const under = (span: RunSpan): RunSpan[] => [
    span,
    ...spans.filter(({ parent }) => parent === span.id).flatMap(under),
  ];
  const cycles = spans
    .filter((span) => kindOf(span) === "invoke_workflow")
    .map((span) =>
      tally(
        under(span)
          .map(kindOf)
          .filter((kind) => /^(invoke_workflow|block|task)$/.test(kind)),
      ),
    );
  const untrue = tasksOf(rehearsal).filter(({ uid, name, backend }) => {
    const span = spans.find(({ attributes }) => attributes["flowscope.uid"] === uid);
    return (
      span?.name !== `task ${name}` ||
      span.attributes["flowscope.backend"] !== backend ||
      span.status === "error"
    );
  });
  const asking = corrects.run.spans();
  const count = (name: string): number => asking.filter((span) => span.name === name).length;
  const checks = asking
    .flatMap(({ events }) => events)
    .filter(({ name }) => name === "gen_ai.evaluation.result");
  // In each of five cycles the first proposal fails the second check, and the next passes all three.
  return cell(
    ["spans per cycle", distinct(cycles), "4 block, 1 invoke_workflow, 9 task"],
    ["task spans that disagree with the record", untrue.length, 0],
    ["accept spans", count("accept planner"), 5],
    ["proposal spans", count("accept.attempt planner"), 10],
    ["check results", checks.length, 25],
  );
}

function toolSelection({ tools }: Trials): Cell {
  const { messages = [] } = (tools.result ?? {}) as { messages?: { type: string; calls: string[] }[] };
  const said = messages.map(({ type, calls }) => (calls.length > 0 ? `call of ${calls.join()}` : type));
  const ran = tasksOf(tools).map(
    ({ name, backend, node, state }) => `${name} ${state} on ${backend} in ${node}`,
  );
  return cell(
    ["messages", said.join(", "), "human, call of run_simulation, tool, ai"],
    ["tasks", tally(ran), "1 run_simulation done on compute in tools"],
  );
}

function handoff(trials: Trials): Cell {
  const { received = {} } = (trials.handoff.result ?? {}) as { received?: Record<string, string[]> };
  const got = (kind: string): string => {
    const texts = JSON.stringify(received[kind] ?? []);
    return texts === JSON.stringify([DESCRIPTION]) ? "the description" : texts;
  };
  return cell(
    ["the researcher got, with an Annotation state", got("annotation"), "the description"],
    ["with a zod state", got("zod"), "the description"],
    [
      "tasks of the two handoffs",
      tally(tasksOf(trials.handoff).map(({ name }) => name)),
      "2 transfer_to_researcher",
    ],
  );
}
