import { uidOf } from "../../flow/uid.ts";
import { nodeTallies } from "../../store/index/queries.ts";
import type { IndexedRun } from "../../store/index/store.ts";
import type { GraphView } from "./answers.ts";

export function graphView({ run, tables }: IndexedRun, id: string | null): GraphView | null {
  const latest = tables.get("work", uidOf("cycle", (run.cycle ?? 0) + 1))?.graph;
  const drawing = tables.get("graphs", id ?? latest ?? "");
  if (!drawing) return null;
  return {
    drawing,
    nodes: nodeTallies(tables, drawing.id),
    taken: tables
      .all("edges")
      .filter((edge) => edge.graph === drawing.id)
      .map(({ source, target, count, cycle }) => ({ source, target, count, current: cycle === run.cycle })),
  };
}
