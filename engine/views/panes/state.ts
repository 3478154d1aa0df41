import { uidOf } from "../../flow/uid.ts";
import type { IndexedRun, Store } from "../../store/index/store.ts";
import type { GraphDrawing } from "../../store/journal/records.ts";
import { routeWarning, type Route } from "../../store/journal/routes.ts";
import type { StepRow } from "../../store/projection/rows.ts";
import { readable } from "../../store/projection/work-values.ts";
import { diff } from "../../values/diff.ts";
import type { Encoded } from "../../values/encoded.ts";
import { preview, toJson } from "../../values/inspect.ts";
import { formatPath } from "../../values/path.ts";
import { childrenOf, shapeOf } from "../../values/shape.ts";

const MAX_CHANGES = 50;
const MAX_CHARACTERS = 20_000;

/** Both sides are previews, and null where there was or is nothing. */
export interface Change {
  path: string;
  before: string | null;
  after: string | null;
}

/** The graph's state as it stands: after the latest step, or before it if that has not ended. */
export interface StateView {
  /** The name of the run, or of its moment, that holds the values. */
  run: string;
  step: number;
  part: "before" | "after";
  /** The latest step to have ended. */
  last: { step: number; nodes: string[]; changes: Change[] } | null;
  /** Every intervention so far. */
  edits: { at: number; step: number; values: string; notes: string[] }[];
  /** What else there is to know of the state that this step starts from. */
  notes: string[];
  /** The keys whose values are never recorded. */
  untracked: string[];
}

/** One key of the state, as its editor shows it. */
export interface StateField {
  key: string;
  /** Null when it is too long to edit in place, and empty when it has no value yet. */
  json: string | null;
  /** False when JSON cannot hold all of it, as with NaN, a typed array or a message. */
  exact: boolean;
  /** What has already been decided from this key, for whoever changes it. */
  warnings: string[];
}

/** A run as it is shown, and for a moment before a step also the whole run. */
export interface StateSource {
  name: string;
  data: IndexedRun;
  whole?: { name: string; data: IndexedRun; step: number };
}

export async function stateSource(store: Store, name: string, data: IndexedRun): Promise<StateSource> {
  const [, id, step] = /^(.+)\/(\d+)$/.exec(name) ?? [];
  if (id === undefined) return { name, data };
  return { name, data, whole: { name: id, data: await store.open(id), step: Number(step) } };
}

/** A list that is cut ends in a change with nothing on either side. */
export function changesBetween(before: Encoded, after: Encoded, max: number): Change[] {
  const changes: Change[] = [];
  for (const { path, left, right } of diff(before, after)) {
    if (changes.length === max) return [...changes, { path: "…", before: null, after: null }];
    changes.push({ path: formatPath("", path), before: left, after: right });
  }
  return changes;
}

export function stateView(source: StateSource): StateView | null {
  const { data } = source;
  const { tables } = data;
  const { current, holder } = shownStep(source);
  if (!current) return null;
  const part = current.after === undefined ? "before" : "after";
  const edits = holder.data.tables
    .all("edits")
    .filter(({ step }) => holder === source || step <= current.step);
  const notesAt = (step: number): string[] => stepRow(holder.data, step)?.notes ?? [];
  const last = part === "after" ? current : tables.get("steps", String(current.step - 1));
  return {
    run: holder.name,
    step: current.step,
    part,
    last:
      last?.after === undefined
        ? null
        : {
            step: last.step,
            nodes: last.nodes,
            changes: changesBetween(readable(data, last.before), readable(data, last.after), MAX_CHANGES),
          },
    edits: edits.map(({ at, step, value }, index) => ({
      at,
      step,
      values: preview(readable(data, value)),
      notes: edits[index + 1]?.step === step ? [] : notesAt(step),
    })),
    notes: edits.some(({ step }) => step === current.step) ? [] : notesAt(current.step),
    untracked: current.untracked ?? [],
  };
}

export function stateFields(source: StateSource): StateField[] {
  const { data } = source;
  const { current } = shownStep(source);
  if (!current) return [];
  const values = new Map(childrenOf(shapeOf(readable(data, current.after ?? current.before))));
  const graph = data.tables.get(
    "graphs",
    data.tables.get("work", uidOf("cycle", current.cycle + 1))?.graph ?? "",
  );
  const routes =
    current.after === undefined ? (current.routes ?? drawnRoutes(data, current, graph?.edges ?? [])) : [];
  const keys = new Set([...values.keys(), ...(graph?.keys ?? [])].map(String));
  for (const key of current.untracked ?? []) keys.delete(key);
  return [...keys].map((key) => {
    const warnings = routes.flatMap((route) => routeWarning(route, [key]) ?? []);
    const value = values.get(key);
    if (value === undefined) return { key, json: "", exact: true, warnings };
    const json = JSON.stringify(toJson(value));
    const fits = json.length <= MAX_CHARACTERS;
    return { key, json: fits ? json : null, exact: !fits || json === JSON.stringify(value), warnings };
  });
}

/** A moment ends where its step was first announced, and an edit of that step comes later in the journal. */
export function shownStep(source: StateSource): { current: StepRow | undefined; holder: StateSource } {
  const { data, whole } = source;
  const current = stepRow(data, data.run.pause?.step ?? data.run.step);
  const edited =
    whole &&
    current?.step === whole.step &&
    whole.data.tables.all("edits").some(({ step }) => step === whole.step);
  const used = edited ? stepRow(whole.data, whole.step) : undefined;
  return used && whole
    ? { current: { ...used, after: undefined }, holder: whole }
    : { current, holder: source };
}

/** Format 1 recorded no routes, but its drawing shows which nodes of the step before have a choice. */
function drawnRoutes(data: IndexedRun, { step, cycle }: StepRow, edges: GraphDrawing["edges"]): Route[] {
  const earlier = stepRow(data, step - 1);
  const before = earlier?.cycle === cycle ? earlier : { nodes: ["__start__"], step: null };
  const outer = (id: string): string | undefined => id.split(":")[0];
  const leaves = (node: string): boolean =>
    edges.some(
      ({ source, target, conditional }) =>
        conditional && outer(source) === node && (source === node || outer(target) !== node),
    );
  return before.nodes.filter(leaves).map((node) => ({ node, step: before.step, by: "router" }));
}

function stepRow({ tables }: IndexedRun, step: number | null): StepRow | undefined {
  return tables.get("steps", String(step));
}
