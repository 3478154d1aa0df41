import type { SeriesEntry } from "../../../engine/host/protocol.ts";

export interface ListedSeries extends SeriesEntry {
  /** For each run. */
  counts: number[];
}

export interface SeriesGroup {
  title: string;
  failed: boolean;
  series: ListedSeries[];
}

const ORDER: SeriesEntry["kind"][] = ["result", "inside", "printed", "folder", "given"];

/** The outputs of one run or two, by task: the campaign's results, then failures, then in the order of the work. */
export function groupSeries(runs: SeriesEntry[][]): SeriesGroup[] {
  const listed = new Map<string, ListedSeries>();
  runs.forEach((entries, side) => {
    for (const entry of entries) {
      const series = listed.get(entry.key) ?? { ...entry, counts: runs.map(() => 0) };
      series.counts[side] = entry.count;
      listed.set(entry.key, series);
    }
  });
  const groups = new Map<string, SeriesGroup>();
  for (const series of listed.values()) {
    const { group, failed } = series;
    const key = JSON.stringify([group, failed]);
    const members = [...(groups.get(key)?.series ?? []), series];
    groups.set(key, { title: group ?? "Campaign", failed, series: members });
  }
  for (const { series } of groups.values())
    series.sort((a, b) => ORDER.indexOf(a.kind) - ORDER.indexOf(b.kind));
  const rank = ({ failed, series: [first] }: SeriesGroup): number =>
    failed ? 1 : first?.group !== null ? 2 : first.kind === "result" ? 0 : 3;
  return [...groups.values()].sort((a, b) => rank(a) - rank(b));
}
