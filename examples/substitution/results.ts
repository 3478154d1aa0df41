// The first criterion: the two versions come to the same results, by the same questions to the model.
import { isDeepStrictEqual } from "node:util";
import type { PlanQuestion } from "../ai-hpc-coupling/model.ts";
import { cell, type Cell, type Finding } from "./report.ts";
import type { Trial, Trials } from "./scenarios.ts";

export interface Summary {
  cycles: number;
  simulations: number;
  best_x: number;
  service: { loads: number; requests: number; updates: number };
  agents: {
    decisions: { agent: string; decision: { disposition?: string; rejected_attempts?: unknown[] } }[];
  };
}

const MODES = ["rehearsal", "corrects", "stubborn"] as const;

/** How many simulations overlap is a matter of timing too. The fifth criterion measures it. */
const MAY_DIFFER = /^(integration|started|finished|duration|max_compute_parallelism)$/;

/** Each distinct value once: `a` when all agree, else `a or b`. */
export function distinct(values: unknown[]): string {
  return [...new Set(values.map(String))].join(" or ") || "none";
}

export function results(own: Trials, other: Trials): Cell {
  const alone = findings(own);
  const differing = MODES.filter(
    (mode) => !isDeepStrictEqual(comparable(own[mode]), comparable(other[mode])),
  );
  // A version that is right by itself is not blamed for differing from one that is wrong.
  const due = cell(...findings(other)).holds ? "none" : undefined;
  return cell(...alone, ["modes whose summary or feedback differs", differing.join(", ") || "none", due]);
}

function findings(trials: Trials): Finding[] {
  const summary = trials.rehearsal.result as Summary | undefined;
  return [
    ["cycles", summary?.cycles ?? "none", 5],
    ["simulations", summary?.simulations ?? "none", 20],
    ["best x", summary?.best_x ?? "none", 2.76961],
    ["corrects", plans(trials.corrects), "accepted after 1 rejected"],
    ["stubborn", plans(trials.stubborn), "fallback after 2 rejected"],
    [
      "rejections shown in a cycle's asks",
      distinct([trials.corrects, trials.stubborn].flatMap(shown)),
      "0 then 1",
    ],
  ];
}

function plans({ result }: Trial): string {
  const decisions = (result as Summary | undefined)?.agents.decisions ?? [];
  return distinct(
    decisions
      .filter(({ agent }) => agent === "planner")
      .map(({ decision }) => `${decision.disposition} after ${decision.rejected_attempts?.length} rejected`),
  );
}

/** For each cycle, the feedback that each call of the model really got. */
function feedback({ run }: Trial): PlanQuestion["feedback"][][] {
  const cycles: PlanQuestion["feedback"][][] = [];
  for (const { name, cycle, args } of run.components()) {
    if (name === "reason_about_plan")
      (cycles[cycle ?? 0] ??= []).push((args.at(-1) as PlanQuestion).feedback);
  }
  return cycles;
}

function shown(trial: Trial): string[] {
  return feedback(trial).map((asks) => asks.map(({ length }) => length).join(" then "));
}

function comparable(trial: Trial): unknown {
  const text = JSON.stringify([trial.result, feedback(trial)], (key, value: unknown) =>
    MAY_DIFFER.test(key) ? undefined : value,
  );
  return JSON.parse(text);
}
