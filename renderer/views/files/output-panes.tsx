import { ChevronLeft, ChevronRight } from "lucide-react";
import { useState, type ReactNode } from "react";
import type { FileInfo, SeriesStep } from "../../../engine/host/protocol.ts";
import { host } from "../../connection/connection.ts";
import { useHostCommand } from "../../connection/use-host-command.ts";
import { useQuery, type Refresh } from "../../connection/use-query.ts";
import { Empty } from "../../kit/empty.tsx";
import { formatCount } from "../../kit/format.ts";
import { Problem } from "../../kit/problem.tsx";
import { useWindowCommands } from "../../kit/window-commands.ts";
import type { Column } from "../../model/column.ts";
import { showFile } from "../../model/shown-file.ts";
import { changeView, useView } from "../../model/view-store.ts";
import { FileBar, FileViewer } from "../../widgets/files/file-viewer.tsx";
import { useFile } from "../../widgets/files/use-file.ts";
import { SideBySide } from "../../widgets/side-by-side.tsx";
import { kindOf } from "../../widgets/viewers/kinds.ts";
import { FileDiff, whyNoDiff } from "./file-diff.tsx";
import type { ListedSeries } from "./series-groups.ts";

const POLL_MS = 1500;

/** Gathering a run's files is too costly to do at its every change. */
export function filesRefresh(column: Column | undefined): Refresh {
  const { live, run } = column ?? {};
  return { version: `${run?.finished} ${run?.progress}`, everyMs: live ? POLL_MS : undefined };
}

/** One output of one task, in each run. */
export function OutputPanes({ columns, series }: { columns: Column[]; series: ListedSeries }): ReactNode {
  const sides = [useSide(columns[0], series.key), useSide(columns[1], series.key)];
  const [left, right] = sides.map(({ file }) => file);
  const [wantsDiff, setWantsDiff] = useState<Record<string, boolean>>({});
  const { error, perform } = useHostCommand();
  const noDiff = left && right ? whyNoDiff(left, right) : "";
  const diffed = noDiff === null && (wantsDiff[series.key] ?? kindOf(left?.path ?? "") === null);

  const step = (side: number, index: number): void =>
    perform(async () => {
      const item = await host.seriesItem(columns[side]?.momentId ?? "", series.key, index, null);
      if (!item) return;
      const params = { ...useView.getState().params, output: series.key, item: String(item.index) };
      const { uid } = item;
      changeView(
        uid === null
          ? { params }
          : { params, work: side === 0 ? [uid, null] : [null, uid], tab: "selection" },
      );
    });
  const leader = sides[0]?.item ? 0 : 1;
  const { index = 0 } = sides[leader]?.item ?? {};
  useWindowCommands([
    {
      group: "Files",
      title: "The same output of the task before",
      keys: ",",
      run: () => step(leader, index - 1),
    },
    {
      group: "Files",
      title: "The same output of the next task",
      keys: ".",
      run: () => step(leader, index + 1),
    },
  ]);
  const calls = new Set(sides.flatMap(({ item }) => item?.call ?? []));

  return (
    <div className="fill output-panes" data-diffed={diffed}>
      <Problem>{error ?? sides.find((side) => side.error)?.error}</Problem>
      {left && right && (
        <div className="file-tools">
          <span className={calls.size > 1 ? "warn clip file-location" : "muted clip file-location"}>
            {calls.size > 1 ? "These two tasks had different arguments. " : ""}
            {noDiff}
          </span>
          {noDiff === null && (
            <button
              className="chip"
              aria-pressed={diffed}
              onClick={() => setWantsDiff({ ...wantsDiff, [series.key]: !diffed })}
            >
              Diff
            </button>
          )}
        </div>
      )}
      <SideBySide name="File" columns={columns}>
        {({ side, momentId: run }) => {
          const { item, file } = sides[side] ?? {};
          if (!item) return item === null && <Empty title="This run has no such output" />;
          const { path, atEnd } = item;
          const onOpen = (other: string): void => showFile({ run, path: other, atEnd });
          return (
            <>
              {(item.count > 1 || item.call !== null) && (
                <Stepper item={item} onStep={(to) => step(side, to)} />
              )}
              {diffed ? (
                <FileBar {...{ run, path, file, onOpen }} />
              ) : (
                <FileViewer {...{ run, path, atEnd, onOpen }} />
              )}
            </>
          );
        }}
      </SideBySide>
      {diffed && left && right && (
        <FileDiff runs={columns.map(({ momentId }) => momentId)} {...{ left, right }} />
      )}
    </div>
  );
}

interface Side {
  item: SeriesStep | null | undefined;
  file: FileInfo | null | undefined;
  error: string | undefined;
}

function useSide(column: Column | undefined, key: string): Side {
  const index = useView(({ params }) => Math.trunc(Number(params.item)) || 0);
  const run = column?.momentId ?? "";
  const { data: item, error } = useQuery(
    "seriesItem",
    column ? [run, key, index, column.selected] : null,
    filesRefresh(column),
  );
  return { item, error, file: useFile(run, item?.path ?? null).data };
}

function Stepper({ item, onStep }: { item: SeriesStep; onStep: (index: number) => void }): ReactNode {
  const { index, count, call, uid, attempt } = item;
  return (
    <div className="file-tools" role="group" aria-label="Task">
      <code className="clip file-location" title={call ?? undefined}>
        {call}{" "}
        <span className="muted">
          {uid}
          {attempt !== null && `, attempt ${attempt}`}
        </span>
      </code>
      {count > 1 && (
        <>
          <input
            type="range"
            aria-label="Which of them"
            min={1}
            max={count}
            value={index + 1}
            onChange={({ target }) => onStep(target.valueAsNumber - 1)}
          />
          <button
            className="icon-button"
            aria-label="The one before"
            title="The one before (,)"
            disabled={index === 0}
            onClick={() => onStep(index - 1)}
          >
            <ChevronLeft />
          </button>
          <span>
            {formatCount(index + 1)} of {formatCount(count)}
          </span>
          <button
            className="icon-button"
            aria-label="The next"
            title="The next (.)"
            disabled={index === count - 1}
            onClick={() => onStep(index + 1)}
          >
            <ChevronRight />
          </button>
        </>
      )}
    </div>
  );
}
