import { z } from "zod";

const count = z.number().int().positive();

export const Settings = z.object({
  integration: z
    .enum(["flowgentic", "direct"])
    .default("flowgentic")
    .describe("Through the adapter, or on the engine alone"),
  batchSize: count.default(4).describe("Simulations per cycle"),
  budget: count.default(24).describe("Simulations in all"),
  threshold: z.number().nonnegative().default(0.25).describe("Stop at or below this uncertainty"),
  maxCycles: count.default(8).describe("Stop after this many cycles"),
  computeWorkers: count.default(4).describe("Slots of the backend compute"),
  compute: z.enum(["threads", "processes"]).default("threads").describe("Where simulations run"),
  failure: z.boolean().default(true).describe("Make one simulation fail once"),
  agentMode: z
    .enum(["rehearsal", "corrects", "stubborn"])
    .default("rehearsal")
    .describe("Whether the planner is right at once, when asked again, or never"),
  pace: z.number().min(0).max(20).default(1).describe("Stretch the stand-in delays by this factor"),
  outputDir: z.string().optional().describe("Where campaign_summary.json goes; by default the run's folder"),
});

export type Settings = z.output<typeof Settings>;
