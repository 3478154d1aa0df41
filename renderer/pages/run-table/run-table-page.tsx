// All runs in one table, with their settings and metrics as columns, and plots across runs. The filter, the order
// and the picked runs are kept in the address.
import "./run-table.css";
import { Columns2 } from "lucide-react";
import { useMemo, useState, type ReactNode } from "react";
import type { RunTableRow } from "../../../engine/host/protocol.ts";
import { useHostCommand } from "../../connection/use-host-command.ts";
import { useQuery } from "../../connection/use-query.ts";
import { Empty } from "../../kit/empty.tsx";
import { formatCount } from "../../kit/format.ts";
import { FaultBoundary, Problem } from "../../kit/problem.tsx";
import { Pane, Split } from "../../kit/split.tsx";
import { saveCsv } from "../../widgets/saving/save-file.ts";
import { openRuns, useParam } from "../../model/view-store.ts";
import { chosenColumn, columnsOf, FACTS, sorted, type TableColumn } from "./columns.ts";
import { filterRuns } from "./filter.ts";
import { LabelDialog } from "./label-dialog.tsx";
import { MARK_COLOURS } from "./marks.ts";
import { RunPlots } from "./run-plots.tsx";
import { RunRows } from "./run-rows.tsx";
import { SweepProgress } from "./sweep-progress.tsx";

const POLL_MS = 1000;

export function RunTablePage(): ReactNode {
  const [labelling, setLabelling] = useState<RunTableRow | null>(null);
  const { data: all, error } = useQuery("runTable", [], { everyMs: POLL_MS, version: labelling?.id ?? "" });
  const saving = useHostCommand();
  const [campaign, setCampaign] = useParam("campaign");
  const [filter, setFilter] = useParam("filter");
  const [order, setOrder] = useParam("sort");
  const [picks, setPicks] = useParam("picked");
  const sortId = order?.replace(/^-/, "") ?? "started";
  const descending = order?.startsWith("-") ?? true;

  const { runs, columns, problem } = useMemo(() => {
    const kept = filterRuns(all?.filter((run) => !campaign || run.campaign === campaign) ?? [], filter ?? "");
    const shown = [...FACTS.slice(0, 2), ...columnsOf(kept.runs), ...FACTS.slice(2)];
    const column = shown.find(({ id }) => id === sortId);
    return { ...kept, columns: shown, runs: column ? sorted(kept.runs, column, descending) : kept.runs };
  }, [all, campaign, filter, sortId, descending]);
  const ticked = useMemo(
    () => picks?.split("/").filter((id) => all?.some((run) => run.id === id)) ?? [],
    [picks, all],
  );
  const plotted = chosenColumn(columns, "metric", useParam("metric")[0]);
  const marked = useMemo(() => {
    const drawn = runs.filter((run) => plotted?.value(run) !== undefined);
    return ticked.length > 0 ? ticked : drawn.slice(0, MARK_COLOURS).map(({ id }) => id);
  }, [ticked, runs, plotted]);

  if (!all) return error ? <Problem>{error}</Problem> : <Empty title="Reading the runs…" />;
  const campaigns = [...new Set(all.flatMap((run) => run.campaign ?? []))].sort();
  const onTick = (id: string): void =>
    setPicks((ticked.includes(id) ? ticked.filter((other) => other !== id) : [...ticked, id]).join("/"));
  const onSort = (id: string): void => setOrder(id === sortId && !descending ? `-${id}` : id);
  return (
    <section className="fill" aria-label="Run table">
      <header className="run-table-tools">
        <h2>Runs</h2>
        <span className="count" role="status">
          {runs.length < all.length && `${formatCount(runs.length)} of `}
          {formatCount(all.length)}
        </span>
        <select
          aria-label="Runs of"
          value={campaign ?? ""}
          onChange={(event) => setCampaign(event.target.value)}
        >
          <option value="">All campaigns</option>
          {campaigns.map((name) => (
            <option key={name} value={name}>
              {name}
            </option>
          ))}
        </select>
        <input
          type="search"
          aria-label="Filter the runs"
          placeholder="Words, tags, or tests such as loss < 0.5"
          value={filter ?? ""}
          onChange={(event) => setFilter(event.target.value)}
        />
        <button
          className="button"
          disabled={ticked.length !== 2}
          title="Pick two runs"
          onClick={() => openRuns(ticked)}
        >
          <Columns2 /> Compare
        </button>
        <button
          className="button"
          disabled={runs.length === 0}
          onClick={() => saving.perform(() => saveTable(runs, columns))}
        >
          Save as CSV
        </button>
      </header>
      <Problem>{saving.error}</Problem>
      <SweepProgress />
      {all.length === 0 ? (
        <Empty title="No runs yet">Start a campaign or a sweep on the left. Each run gets a line here.</Empty>
      ) : runs.length === 0 ? (
        <Empty title="No run matches">{problem ?? "Change the filter, or choose another campaign."}</Empty>
      ) : (
        <Split name="run table" orientation="vertical">
          <Pane id="plots" defaultSize="36%" minSize={120} collapsible>
            <div className="fill">
              <FaultBoundary>
                <RunPlots {...{ runs, marked, columns }} />
              </FaultBoundary>
            </div>
          </Pane>
          <Pane id="table" minSize={100}>
            <RunRows
              {...{ runs, columns, onSort, ticked, marked, onTick }}
              sort={{ id: sortId, descending }}
              onLabel={setLabelling}
            />
          </Pane>
        </Split>
      )}
      {labelling && (
        <LabelDialog id={labelling.id} labels={labelling.labels} onClose={() => setLabelling(null)} />
      )}
    </section>
  );
}

function saveTable(runs: RunTableRow[], columns: TableColumn[]): Promise<void> {
  const own = columns.filter((column) => !FACTS.includes(column));
  const lines = runs.map((run) => {
    const { id, labels, status, started, finished } = run;
    const times = [started, finished].map((at) => (at === null ? null : new Date(at).toISOString()));
    return [
      id,
      labels.name,
      status,
      ...own.map(({ value }) => value(run) ?? null),
      ...times,
      labels.tags.join(", "),
      labels.note,
    ];
  });
  const header = ["run", "name", "status", ...own.map(({ id }) => id), "started", "finished", "tags", "note"];
  return saveCsv("runs.csv", [header, ...lines]);
}
