// A plot for each of a run's metrics. Two runs side by side share their axes.
import "./metrics.css";
import type { ReactNode } from "react";
import { Empty } from "../../kit/empty.tsx";
import { onDemand } from "../../kit/on-demand.tsx";
import { FaultBoundary } from "../../kit/problem.tsx";
import type { Column } from "../../model/column.ts";

/** Observable Plot is large, and many runs have no metric. */
const MetricPlot = onDemand(async () => (await import("./metric-plot.tsx")).MetricPlot);
MetricPlot.fetchSoon();

export function MetricsPane({ column, other }: { column: Column; other: Column | undefined }): ReactNode {
  if (column.metrics.length === 0) {
    // A run that has ended with none leaves the room to its graph.
    if (!column.live) return null;
    return (
      <Empty title="No metrics so far">
        Each call of <code>metric</code> adds a point.
      </Empty>
    );
  }
  return (
    <div className="metrics scroll" tabIndex={0} role="group" aria-label="Metrics">
      {column.metrics.map((series) => (
        <FaultBoundary key={series.name}>
          <MetricPlot
            run={column.run.id}
            series={series}
            beside={other?.metrics.find(({ name }) => name === series.name)}
          />
        </FaultBoundary>
      ))}
    </div>
  );
}
