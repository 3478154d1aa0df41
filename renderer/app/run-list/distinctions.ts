import type { RunEntry } from "../../../engine/host/protocol.ts";

type Described = Pick<RunEntry, "campaign" | "settings">;

/** Where more settings vary, as they do after months of work, a row would be a page. */
const MAX_ALWAYS_NAMED = 6;

/** For each run, its version and every setting that varies among the runs of its campaign. */
export function distinctions(runs: Described[]): string[] {
  const named = new Map<string | null, (key: string, text: string) => boolean>();
  for (const name of new Set(runs.map(({ campaign }) => campaign)))
    named.set(name, namedAmong(runs.filter(({ campaign }) => campaign === name)));
  return runs.map(({ campaign, settings: { integration, ...settings } }) => {
    const apart = Object.entries(settings).filter(([key, text]) => named.get(campaign)?.(key, text));
    return [integration, ...apart.map(([key, text]) => `${key}=${text}`)].filter(Boolean).join(" · ");
  });
}

function namedAmong(family: Described[]): (key: string, text: string) => boolean {
  // A run that cannot be read has no settings, and must not make every one of them vary.
  const all = family.map(({ settings }) => Object.entries(settings)).filter(({ length }) => length > 0);
  const counts = new Map<string, Map<string, number>>();
  for (const [key, text] of all.flat()) {
    const byText = counts.get(key) ?? new Map<string, number>();
    counts.set(key, byText.set(text, (byText.get(text) ?? 0) + 1));
  }
  const varying = [...counts.values()].filter((byText) => ![...byText.values()].includes(all.length));
  const usual = varying.length > MAX_ALWAYS_NAMED ? all.length / 2 : all.length - 1;
  return (key, text) => (counts.get(key)?.get(text) ?? 0) <= usual;
}
