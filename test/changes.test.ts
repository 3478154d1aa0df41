// Random campaigns are stopped, changed and resumed. Each resume must equal a fresh run of the changed program, or say
// that it may not. CHANGES_SEEDS is how many, and CHANGES_SEED the first. CHANGES_SEED alone runs that one, and shrinks
// it if it fails. CHANGES_CLI=1 makes every start through the command line.
import { expect, test, vi } from "vitest";
import { formatVerdicts, hold, verdicts } from "./changes/hold.ts";
import { startByCommandLine, startInProcess } from "./changes/start.ts";
import { soakTest } from "./soak-only.ts";

// The build does not export LiveRun, and a campaign must use the same copy of the engine as its run.
vi.mock("flowscope", () => import("../engine/api.ts"));
vi.mock("flowscope/langgraph", () => import("../engine/graphs/langgraph/api.ts"));

const MIN_SEEDS_FOR_SHARES = 25;
const { CHANGES_SEED, CHANGES_SEEDS, CHANGES_CLI } = process.env;
const COUNT = Number(CHANGES_SEEDS ?? (CHANGES_SEED ? 1 : MIN_SEEDS_FOR_SHARES));
const SEEDS = Array.from({ length: COUNT }, (_, index) => Number(CHANGES_SEED ?? 1) + index);
const CHOSEN = Boolean(CHANGES_SEED ?? CHANGES_SEEDS);
const START = CHANGES_CLI ? startByCommandLine : startInProcess;

// Each of these once found a fault.
if (!CHOSEN) SEEDS.push(291, 373, 499, 685, 1135);

test.each(SEEDS)("seed %i: no resume is silently wrong, and none repeats finished work", (seed) =>
  hold(seed, START, COUNT === 1 && !CHANGES_CLI),
);

// An engine that warned of everything would pass the tests above.
test.runIf(COUNT >= MIN_SEEDS_FOR_SHARES)(
  "many resumes after a change are plainly equal, and some warn or stop",
  () => {
    const { equal, warned, stopped } = verdicts;
    if (CHOSEN) console.log(formatVerdicts());
    expect(equal / (equal + warned + stopped)).toBeGreaterThan(1 / 4);
    expect(warned).toBeGreaterThan(0);
    expect(stopped).toBeGreaterThan(0);
  },
);

// One seed, since each start costs a process.
soakTest("a random campaign holds through the command line too", () => hold(4, startByCommandLine, false));
