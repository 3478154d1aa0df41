// `widgets` holds the parts that several panes share and that know of runs: values, plots, settings, downloads,
// and this layout. They import no pane.
import type { ReactNode } from "react";
import { FaultBoundary } from "../kit/problem.tsx";
import type { Column } from "../model/column.ts";

interface Props {
  /** Each pane is a region named "NAME of LABEL". */
  name: string;
  columns: Column[];
  children: (column: Column) => ReactNode;
}

/** One pane for each run, side by side, so that like stays level with like. */
export function SideBySide({ name, columns, children }: Props): ReactNode {
  return (
    <div className={`columns ${name.toLowerCase()}-row`}>
      {columns.map((column) => (
        <section
          key={column.side}
          className="fill"
          data-side={column.side}
          aria-label={`${name} of ${column.label}`}
        >
          <FaultBoundary>{children(column)}</FaultBoundary>
        </section>
      ))}
    </div>
  );
}
