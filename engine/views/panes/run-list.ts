import { groupBy } from "../../system/group-by.ts";
import type { RunRow } from "../../store/projection/rows.ts";
import type { ValueReader } from "../../store/journal/value-reader.ts";
import { readable } from "../../store/projection/work-values.ts";
import { preview, toJson } from "../../values/inspect.ts";
import { childrenOf, shapeOf } from "../../values/shape.ts";
import { nameOf } from "../../store/projection/labels.ts";
import type { RunEntry } from "./answers.ts";
import type { ListedRun } from "../../store/index/store.ts";
import { flatSettings, type Settings } from "./flat-settings.ts";
import { shortSettings } from "./short-settings.ts";
import { waitingFor } from "../../store/projection/waiting.ts";

const LINE = 60;
/** A row is replaced when its run changes, and most runs in a list have ended. */
const knownSettings = new WeakMap<RunRow, Settings>();

type WholeEntry = Omit<RunEntry, "name" | "settings"> & { settings: Settings };

export function runList(listed: ReadonlyMap<string, ListedRun>): RunEntry[] {
  return shortByCampaign(listedRuns(listed)).map((run) => ({
    ...run,
    name: nameOf((listed.get(run.id) as ListedRun).files),
    settings: Object.fromEntries(Object.entries(run.settings).map(([key, value]) => [key, String(value)])),
  }));
}

/** A long setting is cut to the part in which it differs from those of its campaign's other runs. */
export function shortByCampaign<Run extends Pick<WholeEntry, "campaign" | "settings">>(runs: Run[]): Run[] {
  const short = new Map<Run, Settings | undefined>();
  for (const family of groupBy(runs, ({ campaign }) => campaign).values()) {
    const settings = shortSettings(family.map((run) => run.settings));
    for (const [index, run] of family.entries()) short.set(run, settings[index]);
  }
  return runs.map((run) => ({ ...run, settings: short.get(run) ?? {} }));
}

/** Newest first. */
export function listedRuns(listed: ReadonlyMap<string, ListedRun>): WholeEntry[] {
  return [...listed]
    .map(([id, run]) => runEntry(id, run))
    .sort((a, b) => (b.started ?? 0) - (a.started ?? 0));
}

export function settingLines(run: Pick<RunRow, "settings">, values: ValueReader): Record<string, string> {
  const settings = childrenOf(shapeOf(readable({ values }, run.settings)));
  return Object.fromEntries(
    settings.map(([key, value]) => [
      key,
      typeof value === "string" && value.length <= LINE ? value : preview(value, LINE),
    ]),
  );
}

function runEntry(id: string, { run, values, problem, progress }: ListedRun): WholeEntry {
  const entry: WholeEntry = {
    id,
    campaign: run?.campaign ?? null,
    status: "unreadable",
    started: run?.started ?? null,
    finished: run?.finished ?? null,
    settings: {},
    fork: run?.fork ?? null,
    waitingFor: null,
    pause: null,
  };
  if (problem !== null) return entry;
  if (!run || progress < 1) return { ...entry, status: "reading" };
  try {
    const settings = knownSettings.get(run) ?? flatSettings(toJson(readable({ values }, run.settings)));
    knownSettings.set(run, settings);
    const pause = run.pause && { reason: run.pause.reason, detail: run.pause.detail, since: run.pause.since };
    return { ...entry, status: run.status, settings, waitingFor: waitingFor(run), pause };
  } catch {
    // Its settings are in a file that is gone. Opening the run gives the reason.
    return entry;
  }
}
