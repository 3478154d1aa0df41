// The inspector of one run, or of two side by side. It makes a `Column` for each run and hands those to the
// current view. Every pane of a column asks about the same moment.
import "./runs.css";
import type { ReactNode } from "react";
import { useWindowCommands } from "../../kit/window-commands.ts";
import { Details } from "../../panes/details/details.tsx";
import { useQuery } from "../../connection/use-query.ts";
import { FaultBoundary, Problem } from "../../kit/problem.tsx";
import { Pane, Split } from "../../kit/split.tsx";
import { Tabs } from "../../kit/tabs.tsx";
import { StepBar } from "../../panes/stepping/step-bar.tsx";
import { Verdict } from "../../panes/verdict/verdict.tsx";
import { clearSelection, goTo, useView } from "../../model/view-store.ts";
import { columnLabel, isUnfinished, reportOf, type Column } from "../../model/column.ts";
import { momentId } from "../../model/position.ts";
import { FileDialog } from "../../widgets/files/file-dialog.tsx";
import { SideBySide } from "../../widgets/side-by-side.tsx";
import { RunActions } from "./run-actions.tsx";
import { RunHeader } from "./run-header.tsx";
import { RUN_VIEWS, shownView } from "../../views/run-views.ts";

const DETAILS_SIZES = { beside: "45%", below: "30%", report: 80 };

/** One run, or two side by side. */
export function RunsPage({ ids }: { ids: string[] }): ReactNode {
  const sides = [useSide(ids, 0), useSide(ids, 1)].slice(0, ids.length);
  const columns = sides.flatMap(({ column }, side) =>
    column ? [{ ...column, label: columnLabel(column.present, sides[1 - side]?.column?.present) }] : [],
  );
  if (columns.length === ids.length) return <Inspector columns={columns} />;
  const failed = sides.find(({ error }) => error !== undefined);
  if (!failed) return null;
  const others = ids.filter((id) => id !== failed.id);
  return (
    <>
      <Unavailable {...failed} />
      {others.length > 0 && <RunsPage ids={others} />}
    </>
  );
}

function Unavailable({ id, error }: Side): ReactNode {
  const { data: present } = useQuery("presentRuns", [id]);
  if (!present) return null;
  const gone = present.length === 0;
  return (
    <div className="run-unreadable">
      <Problem>{gone ? `There is no run ${id} here. It may have been deleted.` : error}</Problem>
      <RunActions id={id} gone={gone} />
    </div>
  );
}

function Inspector({ columns }: { columns: Column[] }): ReactNode {
  const [left, right] = columns;
  const wanted = useView(({ view }) => view);
  const views = RUN_VIEWS.filter(({ offered }) => offered?.(columns) ?? true);
  const { id, Component, wide } = shownView(views, wanted);
  const show = (view: string): void => goTo({ view });
  useWindowCommands([
    ...views.map(({ id, label }, position) => ({
      group: "Views",
      title: `Go to ${label}`,
      keys: String(position + 1),
      run: () => show(id),
    })),
    { group: "Views", title: "Clear the selection and the filters", keys: "Escape", run: clearSelection },
  ]);
  // A summary has only its result, which its Overview shows.
  const hasDetails = columns.some(({ present }) => present.imported !== "summary");
  // One run leaves room for its details at the side.
  const layout = reportOf(columns) ? "report" : right || wide ? "below" : "beside";
  return (
    <>
      <FaultBoundary>{left && right && <Verdict left={left} right={right} />}</FaultBoundary>
      <SideBySide name="Status" columns={columns}>
        {(column) => <RunHeader column={column} />}
      </SideBySide>
      <Tabs tabs={views} current={id} onChange={show} keepContent>
        <Split
          key={`${layout} ${hasDetails}`}
          name={hasDetails ? `runs ${layout}` : "summaries"}
          orientation={layout === "beside" ? "horizontal" : "vertical"}
        >
          <Pane id="view" minSize={160}>
            <div className="fill">
              <FaultBoundary key={id}>
                <Component columns={columns} />
              </FaultBoundary>
            </div>
          </Pane>
          {hasDetails && (
            <Pane id="details" defaultSize={DETAILS_SIZES[layout]} minSize={80} collapsible>
              <SideBySide name="Details" columns={columns}>
                {(column) => <Details column={column} />}
              </SideBySide>
            </Pane>
          )}
        </Split>
      </Tabs>
      <FaultBoundary>
        <StepBar columns={columns} />
      </FaultBoundary>
      <FileDialog />
    </>
  );
}

interface Side {
  id: string;
  column: Omit<Column, "label"> | undefined;
  error: string | undefined;
}

function useSide(ids: string[], side: number): Side {
  const [id = "", other] = [ids[side], ids[1 - side]];
  const work = useView((view) => view.work);
  const at = useView((view) => view.at);
  const [ours, theirs] = [work[side], work[1 - side]];
  const { data: present, error } = useQuery("overview", id ? [id] : null);
  const { data: atMoment, error: noMoment } = useQuery("overview", id ? [momentId(id, at)] : null);
  const past = at === null || atMoment?.id === id ? undefined : atMoment;
  const run = past ?? present;
  // A moment that the host refuses leaves the present on the screen.
  const asked = noMoment === undefined ? momentId(id, at) : id;
  const { data: metrics } = useQuery("metrics", id ? [asked] : null);
  const { data: counterpart } = useQuery(
    "counterpart",
    id && other && theirs && !ours ? [other, theirs, id] : null,
  );
  const live = !past && run !== undefined && isUnfinished(run) && run.progress === 1 && run.problem === null;
  const selected = ours ?? counterpart ?? null;
  return {
    id,
    error,
    column: run && present && metrics && { side, momentId: asked, run, present, live, metrics, selected },
  };
}
