// The graph with the whole view to itself, and so with times, counts and a legend.
import type { ReactNode } from "react";
import type { Column } from "../../model/column.ts";
import { SideBySide } from "../../widgets/side-by-side.tsx";
import { NodeBreakpoints } from "../../panes/stepping/breakpoints.tsx";
import { Legend, type LegendEntry } from "../../panes/graph/legend.tsx";
import { GraphPane } from "../../panes/graph/graph-pane.tsx";

const LEGEND: LegendEntry[] = [
  ["taken this cycle", "solid", "now"],
  ["earlier", "solid", "earlier"],
  ["only possible", "solid", "never"],
  ["conditional", "dashed", "earlier"],
  ["undeclared jump", "dotted", "earlier"],
];

export function GraphView({ columns }: { columns: Column[] }): ReactNode {
  return (
    <>
      <SideBySide name="Graph" columns={columns}>
        {(column) => (
          <>
            <GraphPane column={column} roomy />
            {column.run.graphs.length > 0 && <Legend entries={LEGEND} />}
          </>
        )}
      </SideBySide>
      <NodeBreakpoints columns={columns} />
    </>
  );
}
