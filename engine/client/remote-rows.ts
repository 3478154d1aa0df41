// Rows for a client in another language. A field that holds a value is a `RemoteValue`, and all else is JSON.
import type { RunRecord } from "../store/runs/run-record.ts";
import { mapChildren, tagged, type Encoded } from "../values/encoded.ts";
import { filterRuns } from "../views/run-table/filter.ts";
import { workFields } from "../views/tasks/work-fields.ts";
import { remoteValue, RemoteValue } from "./remote-values.ts";
import { componentWork, summarize } from "./run-rows.ts";
import type { Run } from "./run.ts";
import { readRuns } from "./stored-runs.ts";

export function listedRuns(workspace: string, where = ""): object[] {
  return filterRuns(readRuns(workspace, { warn: console.warn, sizes: true }), where).map((run) => {
    const { id, campaign, file, key, status, started, finished, fork, error } = run.row;
    return {
      id,
      ...run.labels,
      campaign,
      file,
      key,
      status,
      started,
      finished,
      parent: fork?.parent ?? null,
      size: run.size,
      settings: new RemoteValue(run.recorded),
      error: error && { name: error.name, message: error.message },
      flatSettings: Object.entries(run.settings),
      metrics: Object.entries(run.metrics),
      dir: run.dir,
    };
  });
}

export async function outcome(run: Run): Promise<object> {
  try {
    return { thrown: false, node: ((await run.result()) as RemoteValue).node };
  } catch (error) {
    if (error instanceof RemoteValue) return { thrown: true, node: error.node };
    throw error;
  }
}

export function components(run: Run, values: boolean): object[] {
  return run.components().map((row) => {
    // By key, since to get `args` or `result` is to read it from the disk.
    const keys = Object.keys(row).filter((key) => values || (key !== "args" && key !== "result"));
    return Object.fromEntries(keys.map((key) => [key, Reflect.get(row, key) ?? null]));
  });
}

export function tasks(record: RunRecord): object[] {
  const rows = componentWork(record).filter(({ kind }) => kind === "task");
  return rows.map((row) => {
    const { kind: _kind, ...summary } = summarize(record, row);
    const { step, node, submitted, error } = row;
    const fields = [...workFields(record, row)].map(([path, value]) => [
      path,
      new RemoteValue(acyclic(value)),
    ]);
    return { ...summary, step, node, submitted, error: error && `${error.name}: ${error.message}`, fields };
  });
}

/** A field is a part of a value, so it cannot point back to the whole. */
function acyclic(node: Encoded): Encoded {
  return tagged(node)?.$ === "ref" ? "[circular]" : mapChildren(node, acyclic);
}

export function metrics(run: Run): object[] {
  return run.metrics().map((point) => ({ ...point, value: remoteValue(point.value) }));
}

export function spans(run: Run): object[] {
  return run.spans().map((span) => ({
    ...span,
    attributes: remoteValue(span.attributes),
    events: span.events.map(({ name, attributes }) => ({ name, attributes: remoteValue(attributes) })),
  }));
}
