// The substitution experiment: what does the adapter supply that the direct version does not?
import fs from "node:fs/promises";
import path from "node:path";
import { campaign, inline } from "flowscope";
import { z } from "zod";
import { CRITERIA } from "./criteria.ts";
import { markdown, verdictOf, type Row } from "./report.ts";
import { runScenarios } from "./scenarios.ts";

export default campaign({
  name: "substitution",
  settings: z.object({
    only: z
      .array(z.number().int().min(1).max(CRITERIA.length))
      .min(1)
      .optional()
      .describe("Measure only these criteria, by number"),
    outputDir: z.string().optional().describe("Where substitution.md goes; by default the run's folder"),
  }),
  backends: { here: inline() },
  compare: { ignore: ["criteria[*].runs"] },
  async run({ settings, dir }) {
    const chosen = CRITERIA.map((criterion, index) => ({ ...criterion, number: index + 1 })).filter(
      ({ number }) => settings.only?.includes(number) ?? true,
    );
    const { flowgentic, direct } = await runScenarios(new Set(chosen.flatMap(({ needs }) => needs)));
    const criteria = chosen.map(({ number, name, needs: [shown], measure }): Row => {
      const cells = { flowgentic: measure(flowgentic, direct), direct: measure(direct, flowgentic) };
      const runs = [flowgentic[shown].run.id, direct[shown].run.id];
      return { number, name, ...cells, verdict: verdictOf(cells), runs };
    });
    const folder = settings.outputDir ?? dir;
    const report = path.resolve(folder, "substitution.md");
    await fs.mkdir(folder, { recursive: true });
    await fs.writeFile(report, markdown(criteria));
    console.error(`The report is in ${report}`);
    return { criteria };
  },
});
