// Random campaigns are stopped, changed and resumed. Each resume must equal a fresh run of the changed program, or say
// that it may not. CHANGES_SEEDS is how many, and CHANGES_SEED the first. CHANGES_SEED alone runs that one, and shrinks
// it if it fails. CHANGES_CLI=1 makes every start through the command line.
import { expect, test, vi } from "vitest";
import { formatProgram } from "./changes/program.ts";
import type { Violation } from "./changes/properties.ts";
import { formatSteps, randomScenario, type Scenario } from "./changes/scenario.ts";
import { shrink } from "./changes/shrink.ts";
import { startByCommandLine, startInProcess, type Start } from "./changes/start.ts";
import { Trial, type Verdict } from "./changes/trial.ts";

// The build does not export LiveRun, and a campaign must use the same copy of the engine as its run.
vi.mock("flowscope", () => import("../engine/api.ts"));
vi.mock("flowscope/langgraph", () => import("../engine/graphs/langgraph/api.ts"));

const { CHANGES_SEED, CHANGES_SEEDS, CHANGES_CLI } = process.env;
const COUNT = Number(CHANGES_SEEDS ?? (CHANGES_SEED ? 1 : 40));
const SEEDS = Array.from({ length: COUNT }, (_, index) => Number(CHANGES_SEED ?? 1) + index);
const CHOSEN = Boolean(CHANGES_SEED ?? CHANGES_SEEDS);
const START = CHANGES_CLI ? startByCommandLine : startInProcess;

const verdicts: Record<Verdict, number> = { equal: 0, warned: 0, stopped: 0 };

function report(scenario: Scenario, trial: Trial, violation: Violation): string {
  const { seed, program, steps } = scenario;
  const where = `Kept in ${trial.home.dir}. Run it alone with: CHANGES_SEED=${seed} npx vitest run test/changes.test.ts`;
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

async function hold(seed: number, start: Start): Promise<void> {
  const scenario = randomScenario(seed);
  const trial = new Trial(scenario, start);
  const violation = await trial.run();
  for (const verdict of trial.verdicts) verdicts[verdict]++;
  if (!violation) return trial.home.remove();
  const shrunk =
    COUNT === 1 && start === startInProcess ? await shrunkReport(scenario, start, violation) : undefined;
  throw new Error(report(scenario, trial, violation) + (shrunk ? `\n\nShrunk:\n${shrunk}` : ""));
}

// Each of these once found a fault.
if (!CHOSEN) SEEDS.push(291, 373, 499, 685, 1135);

test.each(SEEDS)("seed %i: no resume is silently wrong, and none repeats finished work", (seed) =>
  hold(seed, START),
);

// An engine that warned of everything would pass the tests above.
test.runIf(COUNT >= 50)("many resumes after a change are plainly equal, and some warn or stop", () => {
  const { equal, warned, stopped } = verdicts;
  if (CHOSEN)
    console.log(`After a change, ${equal} resumes were equal, ${warned} warned and ${stopped} stopped.`);
  expect(equal / (equal + warned + stopped)).toBeGreaterThan(1 / 4);
  expect(warned).toBeGreaterThan(0);
  expect(stopped).toBeGreaterThan(0);
});

// One seed, since each start costs a process.
test.skipIf(CHOSEN)("a random campaign holds through the command line too", () =>
  hold(4, startByCommandLine),
);
