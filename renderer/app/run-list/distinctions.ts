import type { RunEntry } from "../../../engine/host/protocol.ts";

type Described = Pick<RunEntry, "campaign" | "settings">;

interface Tally {
  counts: Map<string, number>;
  usual: string;
}

/** For each run, what sets it apart from the others of its campaign: its version, and its unusual settings. */
export function distinctions(runs: Described[]): string[] {
  const tallies = new Map<string | null, Map<string, Tally>>();
  // Oldest first, so that on a tie the earlier value is the usual one.
  for (const { campaign, settings } of runs.toReversed()) {
    const byKey = tallies.get(campaign) ?? new Map<string, Tally>();
    tallies.set(campaign, byKey);
    for (const [key, text] of Object.entries(settings)) {
      const tally = byKey.get(key) ?? { counts: new Map<string, number>(), usual: text };
      const count = (tally.counts.get(text) ?? 0) + 1;
      if (count > (tally.counts.get(tally.usual) ?? 0)) tally.usual = text;
      tally.counts.set(text, count);
      byKey.set(key, tally);
    }
  }
  return runs.map(({ campaign, settings: { integration, ...settings } }) => {
    const unusual = Object.entries(settings).filter(
      ([key, text]) => tallies.get(campaign)?.get(key)?.usual !== text,
    );
    return [integration, ...unusual.map(([key, text]) => `${key}=${text}`)].filter(Boolean).join(" · ");
  });
}
