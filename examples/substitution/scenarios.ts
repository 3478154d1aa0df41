import { metric, openRun, startRun, task, type Run } from "flowscope";

export type Version = "flowgentic" | "direct";

export const DESCRIPTION = "Search between 2 and 3, and report the lowest value.";

const SCENARIOS = {
  rehearsal: ["../ai-hpc-coupling/campaign.ts", {}],
  corrects: ["../ai-hpc-coupling/campaign.ts", { agentMode: "corrects", pace: 0 }],
  stubborn: ["../ai-hpc-coupling/campaign.ts", { agentMode: "stubborn", pace: 0 }],
  faults: ["./faults.ts", {}],
  tools: ["../tool-selection/campaign.ts", {}],
  handoff: ["../handoff/campaign.ts", { description: DESCRIPTION }],
} as const;

export type Scenario = keyof typeof SCENARIOS;

/** A run that has ended. One that failed has no result, which the criteria then find wanting. */
export interface Trial {
  run: Run;
  result: unknown;
}

export type Trials = Record<Scenario, Trial> & { version: Version };

/** A task, so that the window shows it, and a resume does not repeat it. It gives the id of a run that has ended. */
const trial = task({ name: "trial" }, async (scenario: Scenario, version: Version) => {
  const [file, settings] = SCENARIOS[scenario];
  const run = await startRun(new URL(file, import.meta.url), {
    settings: { ...settings, integration: version },
  });
  await run.result().catch((error: unknown) => {
    // A failure is a finding. A run that was cut short says nothing about its version.
    if (run.status() !== "failed") throw error;
  });
  return run.id;
});

/** One scenario at a time, with its two versions side by side, so that both meet the same load. */
export async function runScenarios(names: Set<Scenario>): Promise<Record<Version, Trials>> {
  const trials = { flowgentic: { version: "flowgentic" } as Trials, direct: { version: "direct" } as Trials };
  let left = names.size;
  metric("scenarios left", left);
  for (const name of names) {
    const both = Object.values(trials).map(async (own) => {
      const run = await openRun(await trial(name, own.version));
      own[name] = { run, result: await run.result().catch(() => undefined) };
    });
    await Promise.all(both);
    left--;
    metric("scenarios left", left);
  }
  return trials;
}
