import { uidOf } from "../../flow/uid.ts";
import type { EdgeRecord, GraphRecord, NodeRecord, StateRecord, StepRecord } from "../journal/records.ts";
import type { StepRow } from "./rows.ts";
import { errorOf, type Projection } from "./projection.ts";

export function projectGraph(
  projection: Projection,
  record: GraphRecord | StepRecord | StateRecord | NodeRecord | EdgeRecord,
): void {
  const { run, tables } = projection;
  switch (record.t) {
    case "graph": {
      const { id, drawing } = record;
      const cycle = tables.get("work", uidOf("cycle", record.cycle + 1));
      if (cycle) tables.put("work", cycle.uid, { ...cycle, graph: id });
      if (drawing) tables.put("graphs", id, { id, ...drawing });
      return;
    }
    case "step": {
      const { step, cycle, at } = record;
      const before = record.graphState ?? stateBefore(projection, step, cycle);
      const earlier: StepRow | undefined = tables.get("steps", String(step));
      const notes = [...new Set([...(earlier?.notes ?? []), ...(record.notes ?? [])])];
      const row: StepRow = {
        step,
        cycle,
        nodes: [],
        started: earlier?.started ?? at,
        finished: null,
        before,
      };
      if (record.routes) row.routes = record.routes;
      if (record.untracked) row.untracked = record.untracked;
      if (notes.length > 0) row.notes = notes;
      run.step = step;
      const work =
        record.graphState === undefined ? undefined : tables.get("work", uidOf("cycle", cycle + 1));
      if (work && work.firstStep === undefined) tables.put("work", work.uid, { ...work, firstStep: step });
      return tables.put("steps", String(step), row);
    }
    case "state":
      return updateStep(projection, record.step, (row) => {
        row.after = record.graphState;
        row.finished = record.at;
      });
    case "node":
      return projectNode(projection, record);
    case "edge": {
      const { cycle, source, target } = record;
      const graph = graphOf(projection, cycle);
      const key = JSON.stringify([graph, source, target]);
      const count = (tables.get("edges", key)?.count ?? 0) + 1;
      return tables.put("edges", key, { graph, source, target, count, cycle });
    }
  }
}

export function closeNodes({ tables }: Projection, at: number): void {
  for (const row of tables.all("nodes")) {
    if (row.state !== "running") continue;
    tables.put("nodes", nodeKey(row), { ...row, state: "cancelled", finished: at });
  }
}

function projectNode(projection: Projection, { place, state, at, error }: NodeRecord): void {
  const { tables } = projection;
  const running = state === "running";
  tables.put("nodes", nodeKey(place), {
    ...place,
    graph: graphOf(projection, place.cycle),
    state,
    started: running ? at : (tables.get("nodes", nodeKey(place))?.started ?? at),
    finished: running ? null : at,
    error: error === undefined ? null : errorOf(projection, error),
  });
  updateStep(projection, place.step, (row) => {
    if (!place.node.includes(":") && !row.nodes.includes(place.node)) row.nodes.push(place.node);
  });
}

/** Cycles can overlap, so the step before in this cycle need not be the step before in the run. */
function stateBefore({ tables }: Projection, step: number, cycle: number): StepRow["before"] {
  for (let earlier = step - 1; earlier >= 0; earlier--) {
    const row = tables.get("steps", String(earlier));
    if (row?.cycle === cycle) return row.after ?? row.before;
  }
  return {};
}

function updateStep({ tables }: Projection, step: number, change: (row: StepRow) => void): void {
  const row = tables.get("steps", String(step));
  if (!row) return;
  change(row);
  tables.put("steps", String(step), row);
}

function nodeKey({ cycle, path }: { cycle: number; path: string }): string {
  return `${cycle} ${path}`;
}

function graphOf({ tables }: Projection, cycle: number): string {
  return tables.get("work", uidOf("cycle", cycle + 1))?.graph ?? "";
}
