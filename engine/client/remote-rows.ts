// Rows for a client in another language. A field that holds a value is a `RemoteValue`, and all else is JSON.
import { filterRuns } from "../views/run-table/filter.ts";
import { remoteValue, RemoteValue } from "./remote-values.ts";
import type { Run } from "./run.ts";
import { readRuns } from "./stored-runs.ts";

export function listedRuns(workspace: string, where = ""): object[] {
  return filterRuns(readRuns(workspace, { warn: console.warn }), where).map((run) => {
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
