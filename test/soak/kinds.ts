// The kinds of trial, and each one's share of the kills. Those that import LangGraph at every start have small ones.
import { cacheTrial } from "./cache.ts";
import { campaignTrial, limitsTrial } from "./campaigns.ts";
import { conversationTrial } from "./conversation.ts";
import type { Language, Trial } from "./trial.ts";

export interface Kind {
  name: string;
  language: Language;
  /** Per cent. */
  share: number;
  run(trial: Trial): Promise<void>;
}

function inBoth(name: string, shares: Record<Language, number>, run: Kind["run"]): Kind[] {
  return (["ts", "py"] as const).map((language) => ({
    name: `${name}-${language}`,
    language,
    share: shares[language],
    run,
  }));
}

export const KINDS = [
  ...inBoth("campaign", { ts: 27, py: 21 }, (trial) => campaignTrial(trial, "tree")),
  ...inBoth("cache", { ts: 14, py: 12 }, cacheTrial),
  ...inBoth("limits", { ts: 8, py: 7 }, limitsTrial),
  ...inBoth("graph", { ts: 2, py: 2 }, (trial) => campaignTrial(trial, "graph")),
  ...inBoth("conversation", { ts: 3, py: 2 }, conversationTrial),
  // Loaded late, since its oracle brings the engine's whole source with it.
  ...inBoth("changes", { ts: 1, py: 1 }, async (trial) => (await import("./changes.ts")).changesTrial(trial)),
];
