// Holds one seed to the properties, and reports on it so that a person can follow the fault.
import path from "node:path";
import { expect } from "vitest";
import { ROOT } from "../workspace.ts";
import { formatProgram } from "./program.ts";
import type { Violation } from "./properties.ts";
import { formatSteps, randomScenario, type Scenario } from "./scenario.ts";
import { shrink } from "./shrink.ts";
import type { Start } from "./start.ts";
import { Trial, type Verdict } from "./trial.ts";

/** Of all the seeds so far. */
export const verdicts: Record<Verdict, number> = { equal: 0, warned: 0, stopped: 0 };

export function formatVerdicts(): string {
  const { equal, warned, stopped } = verdicts;
  return `After a change, ${equal} resumes were equal, ${warned} warned and ${stopped} stopped.`;
}

function report(scenario: Scenario, trial: Trial, violation: Violation): string {
  const { seed, program, steps } = scenario;
  const file = path.relative(ROOT, expect.getState().testPath!);
  const where = `Kept in ${trial.home.dir}. Run it alone with: CHANGES_SEED=${seed} npx vitest run ${file}`;
  return [violation.message, formatProgram(program), formatSteps(steps), trial.log.join("\n"), where].join(
    "\n\n",
  );
}

async function shrunkReport(scenario: Scenario, start: Start, { property }: Violation): Promise<string> {
  let text = "It is no smaller.";
  let kept: Trial | undefined;
  await shrink(scenario, async (smaller) => {
    const trial = new Trial(smaller, start);
    const violation = await trial.run();
    const fails = violation?.property === property;
    await (fails ? kept : trial)?.home.remove();
    if (fails) [kept, text] = [trial, report(smaller, trial, violation)];
    return fails;
  });
  return text;
}

export async function hold(seed: number, start: Start, shrinks: boolean): Promise<void> {
  const scenario = randomScenario(seed);
  const trial = new Trial(scenario, start);
  const violation = await trial.run();
  for (const verdict of trial.verdicts) verdicts[verdict]++;
  if (!violation) return trial.home.remove();
  const shrunk = shrinks ? await shrunkReport(scenario, start, violation) : undefined;
  throw new Error(report(scenario, trial, violation) + (shrunk ? `\n\nShrunk:\n${shrunk}` : ""));
}
