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
  compute: z
    .enum(["threads", "processes", "slurm", "pilot"])
    .default("threads")
    .describe("Where simulations run"),
  failure: z.boolean().default(true).describe("Make one simulation fail once"),
  agentMode: z
    .enum(["rehearsal", "corrects", "stubborn", "live"])
    .default("rehearsal")
    .describe("A rehearsal whose planner is right at once, when asked again, or never; or a live model"),
  provider: z
    .enum(["openrouter", "chatopenai", "ollama", "llamacpp"])
    .optional()
    .describe("For live: openrouter, or with a base URL chatopenai, unless you choose"),
  model: z.string().trim().min(1).optional().describe("For live: the model, as its provider names it"),
  temperature: z.number().min(0).max(2).optional().describe("For live: by default the provider's"),
  baseUrl: z
    .string()
    .trim()
    .regex(/^https?:\/\/[^@?\s]+$/, "give a URL such as http://localhost:8000/v1, with no key in it")
    .optional()
    .describe("For live: another server, such as vLLM"),
  pace: z.number().min(0).max(20).default(1).describe("Stretch the stand-in delays by this factor"),
  outputDir: z.string().optional().describe("Where campaign_summary.json goes; by default the run's folder"),
});

export type Settings = z.output<typeof Settings>;
