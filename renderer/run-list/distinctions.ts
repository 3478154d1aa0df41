import type { RunEntry } from "../../engine/host/protocol.ts";

type Described = Pick<RunEntry, "campaign" | "settings">;

/** For each run, what sets it apart from the others of its campaign: its version, and its unusual settings. */
export function distinctions(runs: Described[]): string[] {
  const counts = new Map<string, number>();
  const usual = new Map<string, { text: string; count: number }>();
  // Oldest first, so that on a tie the earlier value is the usual one.
  for (const { campaign, settings } of runs.toReversed()) {
    for (const [key, text] of Object.entries(settings)) {
      const count = (counts.get(`${campaign} ${key} ${text}`) ?? 0) + 1;
      counts.set(`${campaign} ${key} ${text}`, count);
      if (count > (usual.get(`${campaign} ${key}`)?.count ?? 0))
        usual.set(`${campaign} ${key}`, { text, count });
    }
  }
  return runs.map(({ campaign, settings: { integration, ...settings } }) => {
    const unusual = Object.entries(settings).filter(
      ([key, text]) => usual.get(`${campaign} ${key}`)?.text !== text,
    );
    return [integration, ...unusual.map(([key, text]) => `${key}=${text}`)].filter(Boolean).join(" · ");
  });
}
