// What a run has left. One output is chosen, such as the structure of `relax`, and is stepped through across the tasks
// that have it. A step selects that task, so the details and the other run follow.
import "./files-view.css";
import { useState, type ReactNode } from "react";
import type { SeriesEntry } from "../../../engine/host/protocol.ts";
import type { Answer } from "../../connection/query-client.ts";
import { useQuery } from "../../connection/use-query.ts";
import { Empty } from "../../kit/empty.tsx";
import { formatCount } from "../../kit/format.ts";
import { Problem } from "../../kit/problem.tsx";
import { Pane, Split } from "../../kit/split.tsx";
import type { Column } from "../../model/column.ts";
import { changeView, useView } from "../../model/view-store.ts";
import { filesRefresh, OutputPanes } from "./output-panes.tsx";
import { groupSeries } from "./series-groups.ts";

export function FilesView({ columns }: { columns: Column[] }): ReactNode {
  const answers = [useSeries(columns[0]), useSeries(columns[1])].slice(0, columns.length);
  const asked = useView(({ params }) => params.output);
  const groups = groupSeries(answers.map(({ data }) => data?.series ?? []));
  const all = groups.flatMap(({ series }) => series);
  // A live run adds outputs at the top of the list, which must not take the place of the one on show.
  const [usual, setUsual] = useState<string>();
  const chosen = all.find(({ key }) => key === asked) ?? all.find(({ key }) => key === usual) ?? all[0];
  if (chosen && chosen.key !== usual) setUsual(chosen.key);
  if (answers.some(({ data }) => !data))
    return <Problem>{answers.find(({ error }) => error)?.error}</Problem>;
  if (!chosen) {
    return (
      <Empty title="No files">
        Here are the files that tasks return with file(), write into their folders, and print.
      </Empty>
    );
  }
  const unscanned = Math.max(...answers.map(({ data }) => data?.unscanned ?? 0));
  const choose = (output: string): void => {
    const { params } = useView.getState();
    changeView({ params: { ...params, output, item: "0" } });
  };
  return (
    <Split name="files" orientation="horizontal">
      <Pane id="outputs" defaultSize={210} minSize={120}>
        <nav className="fill scroll output-list" aria-label="Outputs">
          {groups.map(({ title, failed, series }) => (
            <section key={`${failed} ${title}`} aria-label={failed ? `${title}, failed` : title}>
              <h3 className="clip">
                {title} {failed && <span className="bad">failed</span>}
              </h3>
              {series.map(({ key, kind, label, counts }) => (
                <button key={key} aria-current={key === chosen.key} title={label} onClick={() => choose(key)}>
                  <span className="clip">{kind === "inside" ? `./${label}` : label}</span>
                  <span className="count">{counts.map((count) => formatCount(count)).join(" | ")}</span>
                </button>
              ))}
            </section>
          ))}
          {unscanned > 0 && (
            <p className="muted">
              The {formatCount(unscanned)} earliest folders are not listed by their files. Each is under
              “folder”.
            </p>
          )}
        </nav>
      </Pane>
      <Pane id="file" minSize={200}>
        <OutputPanes columns={columns} series={chosen} />
      </Pane>
    </Split>
  );
}

function useSeries(column: Column | undefined): Answer<{ series: SeriesEntry[]; unscanned: number }> {
  return useQuery("fileSeries", column ? [column.momentId] : null, filesRefresh(column));
}
