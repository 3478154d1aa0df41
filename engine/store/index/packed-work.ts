// Most of a work's row is empty, and leaving that out makes the index of a large run a third smaller.
import type { WorkRow } from "../projection/rows.ts";

export type PackedWork = Partial<WorkRow>;

export function packWork(row: WorkRow): PackedWork {
  const packed: Record<string, unknown> = {};
  for (const key in row) {
    const [value, empty] = [row[key as keyof WorkRow], EMPTY[key as keyof WorkRow]];
    const isEmpty = Array.isArray(empty) ? (value as unknown[]).length === 0 : value === empty;
    if (!isEmpty) packed[key] = value;
  }
  return packed;
}

export function unpackWork(packed: PackedWork): WorkRow {
  return { ...EMPTY, history: [], dependencies: [], causes: [], ...packed };
}

/** A row with a field that this lacks is slower to unpack, so the common optional ones are here too. */
// oxfmt-ignore
const EMPTY: WorkRow = {
  uid: "", kind: "task", name: "", key: "", owner: null, span: null, backend: null, service: null, graph: null,
  command: false, python: false, cycle: null, step: null, node: null, state: "pending", reused: false, superseded: false,
  submitted: 0, started: null, finished: null, attempts: 0, history: [], jobs: undefined, args: null,
  dependencies: [], result: null, error: null, causes: [], agentState: undefined,
  parameters: undefined, version: undefined, anew: undefined, cache: undefined,
};
