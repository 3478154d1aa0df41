// Rows for a client in another language. A field that holds a value is a `RemoteValue`, and all else is JSON.
import { messageOf } from "../flow/errors.ts";
import { ValueStore } from "../store/journal/value-store.ts";
import { listRuns } from "../store/runs/catalogue.ts";
import { runDir } from "../store/runs/workspace.ts";
import { remoteValue, RemoteValue } from "./remote-values.ts";
import type { Run } from "./run.ts";

export function listedRuns(workspace: string): object[] {
  const warn = (error: unknown): void => console.warn(`A run cannot be read: ${messageOf(error)}`);
  return listRuns(workspace, warn).map((run) => {
    const { id, campaign, file, key, status, started, finished, fork } = run;
    const dir = runDir(workspace, id);
    const error = run.error && { name: run.error.name, message: run.error.message };
    let settings: RemoteValue | null = null;
    try {
      settings = new RemoteValue(new ValueStore(dir).get(run.settings));
    } catch (problem) {
      warn(problem);
    }
    return {
      id,
      campaign,
      file,
      key,
      status,
      started,
      finished,
      parent: fork?.parent ?? null,
      settings,
      error,
      dir,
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
