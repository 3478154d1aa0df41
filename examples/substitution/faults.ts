// Three cycles of the demo's graph: one whose simulations always fail, a slow one, and one that is cancelled.
import { setTimeout as sleep } from "node:timers/promises";
import { block, campaign, launch, openRun } from "flowscope";
import { runGraph } from "flowscope/langgraph";
import { z } from "zod";
import { backendsFor } from "../ai-hpc-coupling/backends.ts";
import { buildGraph } from "../ai-hpc-coupling/graph.ts";
import { loadIntegration } from "../ai-hpc-coupling/integration.ts";
import { Settings } from "../ai-hpc-coupling/settings.ts";
import { START_STATE } from "../ai-hpc-coupling/state.ts";
import { Surrogate } from "../ai-hpc-coupling/surrogate.ts";

export default campaign({
  name: "substitution-faults",
  settings: z.object({ integration: Settings.shape.integration }),
  backends: () => backendsFor(Settings.parse({})),
  async run({ settings, id }) {
    const record = await openRun(id);
    const integration = await loadIntegration(settings.integration);
    const surrogate = await launch(Surrogate, { backend: "ai", name: "load_surrogate", args: [0] });
    const cycle = (pace: number, failures: number): Promise<unknown> => {
      const paced = { ...Settings.parse(settings), pace };
      return runGraph(
        buildGraph({ integration, surrogate, settings: paced, failures: () => failures }),
        START_STATE,
      );
    };

    // How each ends is read from the record, by the report.
    await Promise.allSettled([cycle(0, Number.MAX_SAFE_INTEGER)]);
    await Promise.allSettled([cycle(5, 0)]);
    const doomed = block("to_cancel", () => cycle(1000, 0))();
    const started = (): number =>
      record
        .components()
        .filter((row) => row.cycle === 2 && row.name === "run_simulation" && row.attempts > 0).length;
    while (doomed.state === "running" && started() < 4) await sleep(10);
    doomed.cancel();
    await Promise.allSettled([doomed]);
  },
});
