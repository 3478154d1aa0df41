import { X } from "lucide-react";
import type { ReactNode } from "react";
import { formatCount, formatDuration } from "../kit/format.ts";
import type { Column } from "../runs/column.ts";
import { momentName } from "../stepping/position.ts";
import { changeView, useFilter } from "../view/store.ts";

/** The filters that every list of work obeys, each with its way out. `children` come first. */
export function FilterBar({ columns, children }: { columns: Column[]; children: ReactNode }): ReactNode {
  const { node, only, from, range } = useFilter();
  const counts = {
    retried: columns.map(({ run }) => run.backends.reduce((sum, { retried }) => sum + retried, 0)),
    failed: columns.map(({ run }) => run.tasks.failed),
  };
  const offset = (ms: number): string => `${ms < 0 ? "−" : ""}${formatDuration(Math.abs(ms))}`;
  const set = {
    node: node !== null && `in ${node}`,
    from: from !== null && `from ${momentName(from)}`,
    range: range !== null && range.map(offset).join(" to "),
  };
  return (
    <header className="heading filter-bar">
      {children}
      {Object.entries(set).map(
        ([filter, label]) =>
          label && (
            <button
              key={filter}
              className="chip"
              aria-pressed
              title="Take this filter away"
              onClick={() => changeView({ [filter]: null })}
            >
              {label} <X />
            </button>
          ),
      )}
      <span className="filter-counts">
        {(["retried", "failed"] as const).map((filter) => (
          <button
            key={filter}
            className="chip"
            aria-pressed={only === filter}
            title={`Show only the tasks that ${filter === "failed" ? "failed" : "were retried"}`}
            onClick={() => changeView({ only: only === filter ? null : filter })}
          >
            {filter} <strong>{counts[filter].map((count) => formatCount(count)).join(" · ")}</strong>
          </button>
        ))}
      </span>
    </header>
  );
}
