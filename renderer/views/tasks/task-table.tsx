import { ArrowDown, ArrowUp, Download } from "lucide-react";
import { useCallback, useMemo, useRef, useState, type CSSProperties, type ReactNode } from "react";
import type { FieldColumn, TaskLine, TaskSearch } from "../../../engine/host/protocol.ts";
import { useWindowCommands } from "../../kit/window-commands.ts";
import { host } from "../../connection/connection.ts";
import { useHostCommand } from "../../connection/use-host-command.ts";
import { useQuery } from "../../connection/use-query.ts";
import { Empty } from "../../kit/empty.tsx";
import { formatCount } from "../../kit/format.ts";
import { onDemand } from "../../kit/on-demand.tsx";
import { Problem } from "../../kit/problem.tsx";
import { useSize } from "../../kit/use-size.ts";
import { PAGE_ROWS, usePaging, WindowedList } from "../../kit/windowed-list.tsx";
import type { Column } from "../../model/column.ts";
import { saveFile } from "../../widgets/saving/save-file.ts";
import { selectWork, setParam } from "../../model/view-store.ts";
import { ColumnChooser, useChosenFields } from "./column-chooser.tsx";
import { tableLayout, type TableLayout } from "./table-layout.ts";
import { TaskRow } from "./task-row.tsx";

/** Observable Plot is large. */
const TaskPlot = onDemand(async () => (await import("./task-plot.tsx")).TaskPlot);
const NO_FIELDS: FieldColumn[] = [];

interface Props {
  column: Column;
  search: TaskSearch;
}

type Reveal = { key: string; index: number; search: string } | undefined;

export function TaskTable({ column, search, plotted }: Props & { plotted: boolean }): ReactNode {
  const { momentId, present, side } = column;
  const listed = { ...search, sort: null, descending: false };
  const { data: all = NO_FIELDS } = useQuery("taskFields", [momentId, { ...listed, where: "" }]);
  const { data: names = [] } = useQuery("taskNames", [momentId]);
  const frame = useRef<HTMLDivElement>(null);
  const header = useRef<HTMLElement>(null);
  const [reveal, setReveal] = useState<Reveal>();
  const layout = tableLayout(all, {
    room: useSize(frame).width,
    graphed: present.graphs.length > 0,
    nameLength: Math.max(0, ...(search.name ? [search.name] : names).map(({ length }) => length)),
    chosen: useChosenFields(),
    sort: search.sort,
  });
  const { error, perform } = useHostCommand();
  const pick = (uid: string): void => {
    selectWork(side, uid);
    perform(async () => {
      const index = await host.taskPosition(momentId, search, uid);
      if (index !== null) setReveal({ key: `${uid} ${Date.now()}`, index, search: JSON.stringify(search) });
    });
  };
  return (
    <div
      ref={frame}
      className="task-table fill"
      style={{ "--columns": layout.template, "--row-width": `${layout.width}px` } as CSSProperties}
      onScrollCapture={({ target }) => {
        const { classList, scrollLeft } = target as HTMLElement;
        if (classList.contains("windowed-list")) header.current?.scrollTo({ left: scrollLeft });
      }}
    >
      {plotted && <TaskPlot {...{ column, pick }} search={listed} fields={all} />}
      <Problem>{error}</Problem>
      <header ref={header} role="group" aria-label="Sort by">
        <SortButtons {...{ layout, search }} />
      </header>
      <Rows {...{ column, search, layout, reveal }}>
        <ColumnChooser fields={all} layout={layout} />
      </Rows>
    </div>
  );
}

function SortButtons({ layout, search }: { layout: TableLayout; search: TaskSearch }): ReactNode {
  const { sort, descending } = search;
  const button = (by: string, field?: FieldColumn): ReactNode => (
    <button
      key={by}
      data-column={field ? undefined : by}
      data-kind={field?.kind}
      title={field?.path}
      aria-pressed={sort === by}
      onClick={() => setParam("order", sort !== by ? by : descending ? null : `-${by}`)}
    >
      <span className="clip">{field?.label ?? by}</span>
      {sort === by &&
        (descending ? <ArrowDown aria-label="descending" /> : <ArrowUp aria-label="ascending" />)}
    </button>
  );
  return (
    <div className="task-row">
      {["uid", "name", "state"].map((by) => button(by))}
      {layout.fields.map((field) => button(field.path, field))}
      <span />
      {layout.facts.map((fact) => button(fact))}
    </div>
  );
}

function Rows(props: Props & { layout: TableLayout; reveal: Reveal; children: ReactNode }): ReactNode {
  const { column, search, layout, reveal, children } = props;
  const { run, present, label } = column;
  const paging = usePaging(false);
  const paths = layout.fields.map(({ path }) => path);
  const { data: page, error } = useQuery("tasks", [column.momentId, search, paging.offset, PAGE_ROWS, paths]);
  const { busy, error: unsaved, perform } = useHostCommand();
  // Rows are drawn again when the columns are others, and not at each change of their widths.
  const content = JSON.stringify({ fields: layout.fields, facts: layout.facts });
  const shown = useMemo(() => JSON.parse(content) as Pick<TableLayout, "fields" | "facts">, [content]);
  const draw = useCallback(
    (task: TaskLine) => <TaskRow key={task.uid} {...{ task, column }} {...shown} />,
    [column, shown],
  );
  const save = (): void =>
    perform(async () => saveFile(`${present.id}-tasks.csv`, "text/csv", await host.tasksCsv(run.id, search)));
  useWindowCommands([{ group: "Tasks", title: `Save the listed tasks of ${label} as CSV`, run: save }]);
  const searched = JSON.stringify(search);
  const reading = !error && JSON.stringify(page?.search) !== searched;
  return (
    <>
      <Problem>{error ?? unsaved}</Problem>
      {page?.total === 0 && <Empty title="Nothing matches">Try fewer words, or take a filter away.</Empty>}
      {page && page.total > 0 && (
        // Keyed, so that another search starts at its top.
        <WindowedList
          key={searched}
          label="Tasks"
          {...{ page, paging }}
          rowHeight={22}
          reveal={reveal?.search === searched ? reveal : undefined}
        >
          {draw}
        </WindowedList>
      )}
      <footer aria-busy={reading}>
        <span className="muted">{reading ? "Reading…" : page && formatCount(page.total, "row")}</span>
        {children}
        <button className="link state" disabled={busy || !page?.total} onClick={save}>
          <Download /> Save as CSV
        </button>
      </footer>
    </>
  );
}
