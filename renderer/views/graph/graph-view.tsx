// The graph with the whole view to itself, and so with times, counts and a legend.
import type { ReactNode } from "react";
import type { Column } from "../../model/column.ts";
import { SideBySide } from "../../widgets/side-by-side.tsx";
import { NodeBreakpoints } from "../../panes/stepping/breakpoints.tsx";
import type { EdgeLook } from "../../panes/graph/picture.ts";
import { GraphPane } from "../../panes/graph/graph-pane.tsx";

type Key = [text: string, line: EdgeLook["line"], taken: EdgeLook["taken"]];

const GRAPH_KEYS: Key[] = [
  ["taken this cycle", "solid", "now"],
  ["earlier", "solid", "earlier"],
  ["only possible", "solid", "never"],
  ["conditional", "dashed", "earlier"],
  ["undeclared jump", "dotted", "earlier"],
];

const DEPENDENCY_KEYS: Key[] = [
  ["gives its result to", "solid", "now"],
  ["starts", "dashed", "earlier"],
];

export function GraphView({ columns }: { columns: Column[] }): ReactNode {
  return (
    <>
      <SideBySide name="Graph" columns={columns}>
        {(column) => (
          <>
            <GraphPane column={column} roomy />
            <p className="graph-legend muted">
              {(column.run.graphs.length > 0 ? GRAPH_KEYS : DEPENDENCY_KEYS).map(([text, line, taken]) => (
                <span key={text}>
                  <svg
                    className="graph-edge"
                    data-line={line}
                    data-taken={taken}
                    width={18}
                    height={8}
                    aria-hidden
                  >
                    <path d="M0,4H18" />
                  </svg>{" "}
                  {text}
                </span>
              ))}
            </p>
          </>
        )}
      </SideBySide>
      <NodeBreakpoints columns={columns} />
    </>
  );
}
