import type { Campaign } from "./campaign.ts";

/** A plain graph as a campaign. Each turn of its conversation is one cycle, and the first turn's input is its settings. */
export interface GraphCampaign extends Campaign {
  /** The settings that are no part of the graph's input. They hold for later turns, until one gives them anew. */
  lasting: string[];
  /** Whether a required key of the input can come from an earlier turn. */
  requiresOnce: boolean;
  /** Runs the turns in order, on one thread, and gives the output of the last. */
  runTurns(settings: unknown[]): Promise<unknown>;
}

export function isGraphCampaign(campaign: Campaign): campaign is GraphCampaign {
  return "runTurns" in campaign;
}
