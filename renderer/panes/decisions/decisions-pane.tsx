// A run's decisions: each `accept` with its proposals, checks and disposition, under the rates of them all.
import "./decisions.css";
import type { ReactNode } from "react";
import type { DecisionFilter } from "../../../engine/host/protocol.ts";
import { useQuery } from "../../connection/use-query.ts";
import { Empty } from "../../kit/empty.tsx";
import { formatCount, MISSING } from "../../kit/format.ts";
import { Problem } from "../../kit/problem.tsx";
import { PAGE_ROWS, usePaging, WindowedList } from "../../kit/windowed-list.tsx";
import type { Column } from "../../model/column.ts";
import { changeView } from "../../model/view-store.ts";
import { Decision } from "./decision.tsx";

export function DecisionsPane({ column, filter }: { column: Column; filter: DecisionFilter }): ReactNode {
  const { run, live } = column;
  const paging = usePaging(live);
  const { data: page, error } = useQuery("decisions", [column.momentId, filter, paging.offset, PAGE_ROWS]);
  if (!page) return <Problem>{error}</Problem>;
  if (run.decisions === 0 && page.total === 0) {
    return (
      <Empty title={live ? "This run has recorded no decisions so far" : "This run recorded no decisions"}>
        Only <code>accept</code> records proposals, checks and dispositions. Checks written by hand leave no
        trace.
      </Empty>
    );
  }
  // The filters' own chips are not in every view.
  const showAll = (filter.node !== null || filter.from !== null) && page.total < run.decisions && (
    <button className="link" onClick={() => changeView({ node: null, from: null })}>
      Show all {formatCount(run.decisions)}
    </button>
  );
  if (page.total === 0) return <Empty title="No decision matches the filter">{showAll}</Empty>;
  return (
    <>
      <Rates run={run.id} filter={filter}>
        {showAll}
      </Rates>
      <WindowedList label="Decisions" {...{ page, paging }} rowHeight={76}>
        {(decision) => <Decision key={decision.id} {...{ column, decision }} />}
      </WindowedList>
    </>
  );
}

function Rates({
  run,
  filter,
  children,
}: {
  run: string;
  filter: DecisionFilter;
  children: ReactNode;
}): ReactNode {
  const { data: rates } = useQuery("decisionRates", [run, filter]);
  const rate = (name: string, count = 0): ReactNode => (
    <span title={`${formatCount(count)} of ${formatCount(rates?.decided ?? 0, "decision")}`}>
      {name} <strong>{rates?.decided ? formatShare(count / rates.decided) : MISSING}</strong>{" "}
    </span>
  );
  return (
    <p className="rates" role="group" aria-label="Rates">
      {rate("first try", rates?.firstTry)}
      {rate("re-asked", rates?.reasked)}
      {rate("fallback", rates?.fallback)}
      {Boolean(rates?.notAccepted) && rate("not accepted", rates?.notAccepted)}
      {rates?.rejections.map(({ check, count }) => (
        <span key={check}>
          rejected by {check} <strong>{formatCount(count)}×</strong>{" "}
        </span>
      ))}
      {children}
    </p>
  );
}

/** Never rounded to all or none. */
function formatShare(share: number): string {
  if (share > 0 && share < 0.01) return "<1%";
  return share > 0.99 && share < 1 ? ">99%" : `${Math.round(100 * share)}%`;
}
