// All runs in one table, with their settings and metrics as columns, and plots across runs. The filter, the order,
// the grouping and the picked runs are kept in the address.
import "./run-table.css";
import { Columns2 } from "lucide-react";
import { useMemo, useState, type ReactNode } from "react";
import type { RunTableRow } from "../../../engine/host/protocol.ts";
import { host } from "../../connection/connection.ts";
import { useHostCommand } from "../../connection/use-host-command.ts";
import { useQuery } from "../../connection/use-query.ts";
import { Empty } from "../../kit/empty.tsx";
import { formatCount } from "../../kit/format.ts";
import { FaultBoundary, Problem } from "../../kit/problem.tsx";
import { Pane, Split } from "../../kit/split.tsx";
import { saveFile } from "../../widgets/saving/save-file.ts";
import { openRuns, useParam } from "../../model/view-store.ts";
import { chosenColumn, columnsOf, FACTS, sorted } from "./columns.ts";
import { DeleteRuns } from "./delete-runs.tsx";
import { GroupChoice } from "./group-choice.tsx";
import { GroupPlots } from "./group-plots.tsx";
import { GroupSummary } from "./group-summary.tsx";
import { LabelDialog } from "./label-dialog.tsx";
import { colourAt, markColour, MARK_COLOURS } from "./marks.ts";
import { RunPlots } from "./run-plots.tsx";
import { RunRows } from "./run-rows.tsx";
import { SweepProgress } from "./sweep-progress.tsx";
import { useGroups } from "./use-groups.ts";

const POLL_MS = 1000;

export function RunTablePage(): ReactNode {
  const [labelling, setLabelling] = useState<RunTableRow | null>(null);
  const saving = useHostCommand();
  const deleting = useHostCommand();
  const [leftBehind, setLeftBehind] = useState<string[]>([]);
  const [campaign, setCampaign] = useParam("campaign");
  const [filter, setFilter] = useParam("filter");
  const choice = { campaign, filter: filter ?? "" };
  const { data: table, error } = useQuery("runTable", [choice], {
    everyMs: POLL_MS,
    version: labelling?.id ?? String(deleting.busy),
  });
  const [order, setOrder] = useParam("sort");
  const [picks, setPicks] = useParam("picked");
  const sortId = order?.replace(/^-/, "") ?? "started";
  const descending = order?.startsWith("-") ?? true;

  const rows = table?.rows;
  const { runs, columns } = useMemo(() => {
    const shown = [...FACTS.slice(0, 2), ...columnsOf(rows ?? []), ...FACTS.slice(2)];
    const column = shown.find(({ id }) => id === sortId);
    return { columns: shown, runs: column ? sorted(rows ?? [], column, descending) : (rows ?? []) };
  }, [rows, sortId, descending]);
  const all = table?.ids;
  const ticked = useMemo(() => picks?.split("/").filter((id) => all?.includes(id)) ?? [], [picks, all]);
  const plotted = chosenColumn(columns, "metric", useParam("metric")[0]);
  const marked = useMemo(() => {
    const drawn = runs.filter((run) => plotted?.value(run) !== undefined);
    return ticked.length > 0 ? ticked : drawn.slice(0, MARK_COLOURS).map(({ id }) => id);
  }, [ticked, runs, plotted]);
  const grouping = useGroups(choice, table, plotted);
  const { groups } = grouping;
  const groupColours = useMemo(
    () => new Map(groups?.groups.flatMap(({ finals }, at) => finals.map(([id]) => [id, colourAt(at)]))),
    [groups],
  );

  if (!all) return error ? <Problem>{error}</Problem> : <Empty title="Reading the runs…" />;
  const { campaigns, problem } = table;
  const onTick = (id: string): void =>
    setPicks((ticked.includes(id) ? ticked.filter((other) => other !== id) : [...ticked, id]).join("/"));
  const onDelete = (ids: string[]): void => {
    setLeftBehind([]);
    deleting.perform(() => host.delete(...ids).then(setLeftBehind));
  };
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
          placeholder="Words, or tests such as loss<0.5 tag=paper started=today"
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
        <DeleteRuns
          picked={runs.filter(({ id }) => ticked.includes(id))}
          busy={deleting.busy}
          onDelete={onDelete}
        />
        <button
          className="button"
          disabled={runs.length === 0}
          onClick={() => saving.perform(() => saveTable(runs))}
        >
          Save as CSV
        </button>
      </header>
      <Problem>{saving.error}</Problem>
      <Problem>{deleting.error}</Problem>
      {leftBehind.length > 0 && (
        <p className="left-behind muted" role="status">
          {leftBehind.join(" ")}
        </p>
      )}
      <SweepProgress />
      {plotted && <GroupChoice {...{ columns, grouping }} metric={plotted.name} />}
      {all.length === 0 ? (
        <Empty title="No runs yet">Start a campaign or a sweep on the left. Each run gets a line here.</Empty>
      ) : runs.length === 0 ? (
        <Empty title={problem ? "The filter cannot be used" : "No run matches"}>
          {problem ?? "Change the filter, or choose another campaign."}
        </Empty>
      ) : (
        <Split key={String(grouping.active)} name="run table" orientation="vertical">
          <Pane id="plots" defaultSize={grouping.active ? "30%" : "36%"} minSize={120} collapsible>
            <div className="fill">
              <FaultBoundary>
                {grouping.active ? (
                  <GroupPlots {...{ grouping, columns }} />
                ) : (
                  <RunPlots {...{ runs, marked, columns }} />
                )}
              </FaultBoundary>
            </div>
          </Pane>
          {grouping.active && (
            <Pane id="groups" defaultSize="36%" minSize={80}>
              <GroupSummary grouping={grouping} />
            </Pane>
          )}
          <Pane id="table" minSize={100}>
            <RunRows
              {...{ runs, columns, onSort, ticked, onTick }}
              onTickAll={(ids) => setPicks(ids.join("/"))}
              colourOf={(id) => (grouping.active ? groupColours.get(id) : markColour(marked, id))}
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

async function saveTable(runs: RunTableRow[]): Promise<void> {
  saveFile("runs.csv", "text/csv", await host.runsCsv(runs.map(({ id }) => id)));
}
