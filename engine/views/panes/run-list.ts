import type { RunRow } from "../../store/projection/rows.ts";
import type { ValueReader } from "../../store/journal/value-reader.ts";
import { readable } from "../../store/projection/work-values.ts";
import { preview } from "../../values/inspect.ts";
import { childrenOf, shapeOf } from "../../values/shape.ts";
import { nameOf } from "../../store/projection/labels.ts";
import type { RunEntry } from "./answers.ts";
import type { ListedRun } from "../../store/index/store.ts";

const LINE = 60;
/** A row is replaced when its run changes, and most runs in a list have ended. */
const knownSettings = new WeakMap<RunRow, Record<string, string>>();

export function runList(listed: ReadonlyMap<string, ListedRun>): RunEntry[] {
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

function runEntry(id: string, { files, run, values, problem, progress }: ListedRun): RunEntry {
  const entry: RunEntry = {
    id,
    name: nameOf(files),
    campaign: run?.campaign ?? null,
    status: "unreadable",
    started: run?.started ?? null,
    finished: run?.finished ?? null,
    settings: {},
    fork: run?.fork ?? null,
  };
  if (problem !== null) return entry;
  if (!run || progress < 1) return { ...entry, status: "reading" };
  try {
    const settings = knownSettings.get(run) ?? settingLines(run, values);
    knownSettings.set(run, settings);
    return { ...entry, status: run.status, settings };
  } catch {
    // Its settings are in a file that is gone. Opening the run gives the reason.
    return entry;
  }
}
