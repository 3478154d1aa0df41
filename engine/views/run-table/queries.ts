import type { Store } from "../../store/index/store.ts";
import type { Answers } from "../panes/answering.ts";
import { RunTable } from "../panes/run-table.ts";
import type { RunTableQueries } from "./protocol.ts";

export function runTableQueries(store: Store): Answers<RunTableQueries> {
  const table = new RunTable(store);
  return {
    runTable: () => table.rows(),
    curves: (runs, metric, whole) => table.curves(runs, metric, whole),
  };
}
