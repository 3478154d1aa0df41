// `npm test` runs a slice of this. `npm run soak kills` goes on until SOAK_KILLS kills have landed: see CONTRIBUTING.md.
import os from "node:os";
import path from "node:path";
import { describe, expect, test, vi } from "vitest";
import { describeWithPython } from "./python/interpreter.ts";
import { KINDS } from "./soak/kinds.ts";
import { failuresOf, runTrial, soak, totals } from "./soak/soak.ts";
import { ROOT } from "./workspace.ts";

// For the fresh runs of test/changes, which are made in this process.
vi.mock("flowscope", () => import("../engine/api.ts"));
vi.mock("flowscope/langgraph", () => import("../engine/graphs/langgraph/api.ts"));

const { SOAK_KILLS, SOAK_SEED = 1, SOAK_JOBS = os.availableParallelism(), SOAK_KINDS } = process.env;

function kindNamed(name: string) {
  const kind = KINDS.find((one) => one.name === name);
  if (kind) return kind;
  throw new Error(
    `The soak has no kind "${name}". Its kinds are ${KINDS.map((one) => one.name).join(", ")}.`,
  );
}

function slice(name: string, seed: number) {
  test(`a trial of ${name} loses, repeats and leaves nothing`, async () => {
    const { failure, kills } = await runTrial(kindNamed(name), seed, 5);
    expect(failure).toBeUndefined();
    expect(kills.length).toBeGreaterThan(0);
  });
}

// Trials find their processes in /proc.
describe.runIf(process.platform === "linux")("under kills", () => {
  if (!SOAK_KILLS) {
    slice("campaign-ts", 2);
    slice("cache-ts", 1);
    describeWithPython("in Python", () => slice("campaign-py", 1));
    return;
  }

  test(`${SOAK_KILLS} kills lose, repeat and leave nothing`, { timeout: 0 }, async () => {
    // Where Python may not keep its bytecode, compiling would be most of a start.
    vi.stubEnv("PYTHONDONTWRITEBYTECODE", undefined);
    vi.stubEnv("PYTHONPYCACHEPREFIX", path.join(ROOT, "node_modules", ".cache", "soak-bytecode"));
    const kinds = SOAK_KINDS?.split(",").map(kindNamed) ?? KINDS;
    const reports = await soak(kinds, Number(SOAK_KILLS), Number(SOAK_SEED), Number(SOAK_JOBS));
    console.table(totals(kinds, reports));
    const failures = failuresOf(reports);
    if (failures.length > 0) throw new Error(`These trials failed:\n\n${failures.join("\n\n")}`);
    expect(totals(kinds, reports).all.kills).toBeGreaterThanOrEqual(Number(SOAK_KILLS));
  });
});
