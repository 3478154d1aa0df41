// A surrogate-guided search in one dimension, steered by three agents.
import fs from "node:fs/promises";
import path from "node:path";
import { campaign, launch, metric, openRun } from "flowscope";
import { runGraph } from "flowscope/langgraph";
import { backendsFor } from "./backends.ts";
import { executionOf } from "./execution.ts";
import { buildGraph } from "./graph.ts";
import { loadIntegration } from "./integration.ts";
import { stopReason } from "./policy.ts";
import { missingKey, responderOf } from "./providers.ts";
import { Settings } from "./settings.ts";
import { START_STATE } from "./state.ts";
import { Surrogate } from "./surrogate.ts";

export default campaign({
  name: "ai-hpc-coupling",
  settings: Settings.superRefine((settings, context) => {
    const key = missingKey(responderOf(settings));
    const message = `${key} is not set. Set it in the environment, or in a file .env in the workspace.`;
    if (key) context.addIssue({ code: "custom", path: ["agentMode"], message });
  }),
  backends: backendsFor,
  compare: {
    ignore: [
      "integration",
      ...["started", "finished", "duration"].map((key) => `execution.events[*].${key}`),
    ],
  },
  async run({ settings, id, dir }) {
    const surrogate = await launch(Surrogate, {
      backend: "ai",
      name: "load_surrogate",
      args: [settings.pace],
    });
    const graph = buildGraph({
      integration: await loadIntegration(settings.integration),
      settings,
      surrogate,
      failures: (cycle, index) => (settings.failure && cycle === 1 && index === 0 ? 1 : 0),
    });
    // So that the load is not counted in the first cycle's times.
    await surrogate.report(0);

    let state = START_STATE;
    let reason: string | undefined;
    while (reason === undefined) {
      state = await runGraph(graph, state);
      metric("uncertainty", state.uncertainty);
      metric("best_value", state.best?.value ?? NaN);
      reason = stopReason(state, settings);
    }

    const responder = responderOf(settings);
    const summary = {
      implementation: "agentic",
      integration: settings.integration,
      controller: "application",
      stop_reason: reason,
      cycles: state.cycle,
      simulations: state.spent,
      best_x: state.best?.x,
      best_value: state.best?.value,
      uncertainty: state.uncertainty,
      service: await surrogate.report(state.cycle),
      execution: executionOf((await openRun(id)).components()),
      agents: {
        model: typeof responder === "string" ? "rehearsal-agents" : responder.model,
        decisions: state.decisions,
      },
    };
    const folder = settings.outputDir ?? dir;
    await fs.mkdir(folder, { recursive: true });
    await fs.writeFile(path.join(folder, "campaign_summary.json"), `${JSON.stringify(summary, null, 2)}\n`);
    return summary;
  },
});
