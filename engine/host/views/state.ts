import { uidOf } from "../../flow/uid.ts";
import type { IndexedRun } from "../../index/workspace-index.ts";
import type { StepRow } from "../../journal/rows.ts";
import { readable } from "../../runs/work-values.ts";
import { diff } from "../../values/diff.ts";
import type { Encoded } from "../../values/encoded.ts";
import { preview, toJson } from "../../values/inspect.ts";
import { formatPath } from "../../values/path.ts";
import { childrenOf, shapeOf } from "../../values/shape.ts";

const MOST_CHANGES = 50;
const MOST_CHARACTERS = 20_000;

/** Both sides are previews, and null where there was or is nothing. */
export interface Change {
  path: string;
  before: string | null;
  after: string | null;
}

/** The graph's state as it stands: after the latest step, or before it if that has not ended. */
export interface StateView {
  /** The name by which the run was asked for. */
  run: string;
  step: number;
  part: "before" | "after";
  /** The latest step to have ended. */
  last: { step: number; nodes: string[]; changes: Change[] } | null;
  /** Every intervention so far. */
  edits: { at: number; step: number; values: string }[];
}

/** One key of the state, as its editor shows it. */
export interface StateField {
  key: string;
  /** Null when it is too long to edit in place, and empty when it has no value yet. */
  json: string | null;
  /** False when JSON cannot hold all of it, as with NaN, a typed array or a message. */
  exact: boolean;
}

/** A list that is cut ends in a change with nothing on either side. */
export function changesBetween(before: Encoded, after: Encoded, most: number): Change[] {
  const changes: Change[] = [];
  for (const { path, left, right } of diff(before, after)) {
    if (changes.length === most) return [...changes, { path: "…", before: null, after: null }];
    changes.push({ path: formatPath("", path), before: left, after: right });
  }
  return changes;
}

export function stateView(name: string, data: IndexedRun): StateView | null {
  const { tables } = data;
  const current = currentStep(data);
  if (!current) return null;
  const part = current.after === undefined ? "before" : "after";
  const last = part === "after" ? current : tables.get("steps", String(current.step - 1));
  return {
    run: name,
    step: current.step,
    part,
    last:
      last?.after === undefined
        ? null
        : {
            step: last.step,
            nodes: last.nodes,
            changes: changesBetween(readable(data, last.before), readable(data, last.after), MOST_CHANGES),
          },
    edits: tables
      .all("edits")
      .map(({ at, step, value }) => ({ at, step, values: preview(readable(data, value)) })),
  };
}

export function stateFields(data: IndexedRun): StateField[] {
  const current = currentStep(data);
  if (!current) return [];
  const values = new Map(childrenOf(shapeOf(readable(data, current.after ?? current.before))));
  const graph = data.tables.get("work", uidOf("cycle", current.cycle + 1))?.graph;
  const keys = new Set([...values.keys(), ...(data.tables.get("graphs", graph ?? "")?.keys ?? [])]);
  return [...keys].map((key) => {
    const value = values.get(key);
    if (value === undefined) return { key: String(key), json: "", exact: true };
    const json = JSON.stringify(toJson(value));
    const fits = json.length <= MOST_CHARACTERS;
    return { key: String(key), json: fits ? json : null, exact: !fits || json === JSON.stringify(value) };
  });
}

function currentStep({ run, tables }: IndexedRun): StepRow | undefined {
  return tables.get("steps", String(run.pause?.step ?? run.step));
}
