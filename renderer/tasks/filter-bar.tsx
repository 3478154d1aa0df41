import { X } from "lucide-react";
import type { ReactNode } from "react";
import { formatCount } from "../kit/format.ts";
import type { Column } from "../runs/column.ts";
import { changeView, useView } from "../view/store.ts";

export function FilterBar({ columns }: { columns: Column[] }): ReactNode {
  const node = useView((view) => view.node);
  const only = useView((view) => view.only);
  const counts = {
    retried: columns.map(({ run }) => run.backends.reduce((sum, { retried }) => sum + retried, 0)),
    failed: columns.map(({ run }) => run.tasks.failed),
  };
  return (
    <header className="heading filter-bar">
      <h2>Tasks by backend</h2>
      {node !== null && (
        <button
          className="chip"
          aria-pressed
          title="Show every node’s tasks"
          onClick={() => changeView({ node: null })}
        >
          in {node} <X />
        </button>
      )}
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
    </header>
  );
}
