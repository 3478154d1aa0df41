import { X } from "lucide-react";
import type { ReactNode } from "react";
import type { TaskSearch } from "../../../engine/host/protocol.ts";
import { useQuery } from "../../connection/use-query.ts";
import { formatCount, MISSING } from "../../kit/format.ts";
import type { Column } from "../../model/column.ts";
import { momentName } from "../../model/position.ts";
import { RangeChip } from "../../widgets/range-chip.tsx";
import { changeView, useFilter } from "../../model/view-store.ts";

type Only = NonNullable<TaskSearch["only"]>;

const ALL_TASKS: TaskSearch = {
  node: null,
  only: null,
  from: null,
  range: null,
  text: "",
  kind: "task",
  backend: null,
  state: null,
  cycle: null,
  name: null,
  where: "",
  sort: null,
  descending: false,
};

interface Props {
  columns: Column[];
  /** What the view narrows its lists by, beyond these filters. */
  search?: TaskSearch;
  /** They come first. */
  children: ReactNode;
}

/** The filters that every list of work obeys, each with its way out. */
export function FilterBar({ columns, search, children }: Props): ReactNode {
  const filter = useFilter();
  const { node, only, from } = filter;
  const others = { ...ALL_TASKS, ...search, ...filter, only: null, sort: null, descending: false };
  const set = { node: node !== null && `in ${node}`, from: from !== null && `from ${momentName(from)}` };
  return (
    <header className="heading filter-bar">
      {children}
      {Object.entries(set).map(
        ([name, label]) =>
          label && (
            <button
              key={name}
              className="chip"
              aria-pressed
              title="Take this filter away"
              onClick={() => changeView({ [name]: null })}
            >
              {label} <X />
            </button>
          ),
      )}
      <RangeChip />
      <span className="filter-counts">
        {(["retried", "failed"] as const).map((which) => (
          <button
            key={which}
            className="chip"
            aria-pressed={only === which}
            title={`Show only the tasks that ${which === "failed" ? "failed" : "were retried"}`}
            onClick={() => changeView({ only: only === which ? null : which })}
          >
            {which}{" "}
            <strong>
              {columns.map((column) => (
                <Count key={column.side} {...{ column, which, others }} />
              ))}
            </strong>
          </button>
        ))}
      </span>
    </header>
  );
}

/** How many rows the chip would leave. */
function Count(props: { column: Column; which: Only; others: TaskSearch }): ReactNode {
  const { column, which, others } = props;
  const { side, run } = column;
  const inRun =
    which === "failed" ? run.tasks.failed : run.backends.reduce((sum, { retried }) => sum + retried, 0);
  // A search scans all work at every change of the run, so the run's own count stands in where it can.
  const known =
    JSON.stringify(others) === JSON.stringify(ALL_TASKS) || (others.kind === "task" && inRun === 0);
  const { data: page } = useQuery(
    "tasks",
    known ? null : [column.momentId, { ...others, only: which }, 0, 0],
  );
  const count = known ? inRun : page?.total;
  return `${side > 0 ? " · " : ""}${count === undefined ? MISSING : formatCount(count)}`;
}
