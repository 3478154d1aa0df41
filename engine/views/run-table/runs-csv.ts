import { csvText, type Cell } from "../csv/csv-text.ts";
import type { RunFacts } from "./run-facts.ts";
import { keysOf, own } from "../panes/flat-settings.ts";

/** Every setting is there, also one that the filter has made the same in all of them. */
export function runsCsv(runs: RunFacts[]): string {
  const settings = keysOf(runs.map((run) => run.settings));
  const metrics = keysOf(runs.map((run) => run.metrics));
  const header = [
    "run",
    "name",
    "status",
    "campaign",
    ...settings.map((key) => `setting.${key}`),
    ...metrics.map((name) => `metric.${name}`),
    "started",
    "finished",
    "tags",
    "note",
    "parent",
    "size",
  ];
  const line = (run: RunFacts): Cell[] => [
    run.id,
    run.labels.name,
    run.status,
    run.campaign,
    ...settings.map((key) => own(run.settings, key) ?? null),
    ...metrics.map((name) => own(run.metrics, name) ?? null),
    ...[run.started, run.finished].map((at) => (at === null ? null : new Date(at).toISOString())),
    run.labels.tags.join(", "),
    run.labels.note,
    run.fork?.parent ?? null,
    run.size,
  ];
  return csvText([header, ...runs.map(line)]);
}
