import "../../panes/spans/spans.css";
import type { ReactNode } from "react";
import type { UsageEntry, UsageGrouping } from "../../../engine/host/protocol.ts";
import { useQuery } from "../../connection/use-query.ts";
import { Empty } from "../../kit/empty.tsx";
import { formatCount, formatDuration, MISSING } from "../../kit/format.ts";
import { Problem } from "../../kit/problem.tsx";
import { StateIcon } from "../../kit/state-label.tsx";
import { PAGE_ROWS, usePaging, WindowedList } from "../../kit/windowed-list.tsx";
import type { Column } from "../../model/column.ts";
import { SideBySide } from "../../widgets/side-by-side.tsx";
import { RangeChip } from "../../widgets/range-chip.tsx";
import { selectWork, useParam, useView } from "../../model/view-store.ts";
import { describeUsage, formatCost, formatTokens, NOT_MEASURED } from "../../panes/spans/usage-text.ts";

const GROUPINGS: UsageGrouping[] = ["call", "decision", "node", "cycle"];

export function ModelCallsView({ columns }: { columns: Column[] }): ReactNode {
  const [chosen, setChosen] = useParam("per");
  const by = GROUPINGS.find((grouping) => grouping === chosen) ?? "call";
  return (
    <div className="fill">
      <header className="heading span-tools">
        <h2>Tokens and cost</h2>
        <RangeChip />
        {GROUPINGS.map((grouping) => (
          <button
            key={grouping}
            className="chip"
            aria-pressed={grouping === by}
            onClick={() => setChosen(grouping)}
          >
            per {grouping}
          </button>
        ))}
      </header>
      <SideBySide name="Calls" columns={columns}>
        {(column) => <Calls key={by} {...{ column, by }} />}
      </SideBySide>
    </div>
  );
}

function Calls({ column, by }: { column: Column; by: UsageGrouping }): ReactNode {
  const range = useView((view) => view.range);
  const paging = usePaging(column.live);
  const { data: page, error } = useQuery("usage", [column.momentId, { by, range }, paging.offset, PAGE_ROWS]);
  if (!page) return <Problem>{error}</Problem>;
  if (page.run.calls === 0) {
    return (
      <Empty title={column.live ? "No model has been called so far" : "This run called no model"}>
        Calls of a LangChain chat model are recorded, and so is any span that follows OpenTelemetry’s GenAI
        conventions, OpenInference’s or OpenLLMetry’s.
      </Empty>
    );
  }
  return (
    <>
      <p className="usage-total" role="group" aria-label="Whole run">
        <strong>Whole run</strong> {describeUsage(page.run)}
        {page.run.cost === null && page.run.unpriced > 0 && !page.priceProblem && (
          <span className="muted">
            {" "}
            · for the cost, give the model’s price in <code>prices.json</code>
          </span>
        )}
      </p>
      <Problem>{page.priceProblem}</Problem>
      <header className="usage-row span-header muted">
        <span>{by}</span>
        <span>{by === "call" ? "duration" : "calls"}</span>
        <span>tokens in</span>
        <span>out</span>
        <span>cost</span>
      </header>
      {page.total === 0 ? (
        <Empty title={range ? "No call in this range" : `No call belongs to a ${by}`} />
      ) : (
        <WindowedList label={`Usage per ${by}`} rowHeight={22} {...{ page, paging }}>
          {(entry) => <UsageRow {...{ entry, column, by }} />}
        </WindowedList>
      )}
    </>
  );
}

function UsageRow({
  entry,
  column,
  by,
}: {
  entry: UsageEntry;
  column: Column;
  by: UsageGrouping;
}): ReactNode {
  const { name, cycle, node, span, usage } = entry;
  const place = span && [cycle !== null && `cycle ${cycle}`, node].filter(Boolean).join(", ");
  const leftOut = [
    usage.unmeasured > 0 && `${formatCount(usage.unmeasured, "call")} ${NOT_MEASURED}`,
    usage.unpriced > 0 && usage.cost !== null && `${formatCount(usage.unpriced, "call")} with no price`,
  ].filter(Boolean);
  const measured = usage.input !== null || usage.output !== null;
  const cells = (
    <>
      <span>
        {span && span.state !== "done" && <StateIcon state={span.state} />}
        <span className="clip" title={[name, place].join(" ")}>
          {name} <span className="muted">{place}</span>
        </span>
      </span>{" "}
      <span>
        {by === "call"
          ? formatDuration(span?.end == null ? null : span.end - span.start)
          : formatCount(usage.calls)}
      </span>{" "}
      {measured ? (
        <>
          <span>{formatTokens(usage.input)}</span> <span>{formatTokens(usage.output)}</span>
        </>
      ) : (
        <em className="usage-none muted">{span?.end === null ? "under way" : NOT_MEASURED}</em>
      )}{" "}
      <span>{usage.cost === null ? MISSING : formatCost(usage.cost)}</span>{" "}
      {by !== "call" && measured && leftOut.length > 0 && (
        <em className="usage-left-out muted">leaves out {leftOut.join(" and ")}</em>
      )}
    </>
  );
  if (!span) return <div className="usage-row">{cells}</div>;
  return (
    <button
      className="usage-row"
      aria-current={span.id === column.selected}
      onClick={() => selectWork(column.side, span.id)}
    >
      {cells}
    </button>
  );
}
