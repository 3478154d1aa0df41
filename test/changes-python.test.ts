// The random campaigns of changes.test.ts, carried out in Python. The fresh run that each is held against is still
// TypeScript's, so the two languages must also agree. CHANGES_PYTHON_SEEDS is how many, and CHANGES_SEED the first.
// CHANGES_SEED alone runs that one, and shrinks it if it fails.
import { afterAll, beforeAll, test, vi } from "vitest";
import { forkingPython } from "./changes/forking-python.ts";
import { formatVerdicts, hold } from "./changes/hold.ts";
import { startInPython } from "./changes/start-python.ts";
import { describeWithPython } from "./python/interpreter.ts";

// The build does not export LiveRun, and a campaign must use the same copy of the engine as its run.
vi.mock("flowscope", () => import("../engine/api.ts"));
vi.mock("flowscope/langgraph", () => import("../engine/graphs/langgraph/api.ts"));

const { CHANGES_SEED, CHANGES_PYTHON_SEEDS } = process.env;
const COUNT = Number(CHANGES_PYTHON_SEEDS ?? (CHANGES_SEED ? 1 : 3));
const SEEDS = Array.from({ length: COUNT }, (_, index) => Number(CHANGES_SEED ?? 1) + index);
const CHOSEN = Boolean(CHANGES_SEED ?? CHANGES_PYTHON_SEEDS);

// Seed 3 once found a fault: a task in the campaign's process could not call a closure.
describeWithPython("in Python", () => {
  let python: Awaited<ReturnType<typeof forkingPython>>;
  beforeAll(async () => {
    python = await forkingPython();
  });
  afterAll(() => {
    if (CHOSEN) console.log(formatVerdicts());
    return python.close();
  });

  test.each(SEEDS)("seed %i: no resume is silently wrong, and none repeats finished work", (seed) =>
    hold(seed, startInPython(python.command), COUNT === 1),
  );
});
