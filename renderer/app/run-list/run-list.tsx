// The sidebar's list of the workspace's runs, each fork under its parent. Only the rows in sight are drawn.
import "./run-list.css";
import { Columns2 } from "lucide-react";
import {
  useEffect,
  useMemo,
  useRef,
  useState,
  type Dispatch,
  type KeyboardEvent,
  type ReactNode,
  type SetStateAction,
} from "react";
import type { RunEntry } from "../../../engine/host/protocol.ts";
import { useWindowCommands } from "../../kit/window-commands.ts";
import { useQuery } from "../../connection/use-query.ts";
import { usePreferences } from "../../connection/workspace.ts";
import { Empty } from "../../kit/empty.tsx";
import { formatCount, formatTime } from "../../kit/format.ts";
import { Problem } from "../../kit/problem.tsx";
import { StateIcon } from "../../kit/state-label.tsx";
import { usePaging, WindowedList } from "../../kit/windowed-list.tsx";
import { momentName } from "../../model/position.ts";
import { openRuns, useDeleted, useView } from "../../model/view-store.ts";
import { distinctions } from "./distinctions.ts";
import { byFamily } from "./families.ts";

const MAX_INDENTS = 4;
const WAITS = { answer: ", needs answer", limit: " at a limit", step: "" };

/** `onRead` is called once no run is still being read. */
export function RunList({ onRead }: { onRead: () => void }): ReactNode {
  const { data: runs, error } = useQuery("runs", []);
  const open = useView((view) => view.runs);
  const paging = usePaging(false);
  const rows = useMemo(() => {
    const notes = distinctions(runs ?? []);
    return byFamily(runs?.map((run, position) => ({ ...run, note: notes[position] ?? "" })) ?? []);
  }, [runs]);
  useReopening(runs, open);
  const read = runs?.every(({ status }) => status !== "reading") ?? false;
  useEffect(() => {
    if (read) onRead();
  }, [read, onRead]);
  const key = open.at(-1);
  const index = rows.findIndex(({ run }) => run.id === key);
  const commands = useMemo(
    () =>
      rows.map(({ run: { id, name, campaign, note } }) => ({
        group: "Runs",
        title: `Open ${[name, campaign, note, id].filter(Boolean).join(" · ")}`,
        run: () => openRuns([id]),
      })),
    [rows],
  );
  useWindowCommands(commands);
  const [tabStop, setTabStop] = useState<string | null>(null);
  const list = useRef<HTMLElement>(null);
  const deleted = useDeleted();
  useEffect(() => {
    if (deleted === null || rows.some(({ run }) => run.id === deleted)) return;
    useDeleted.setState(null, true);
    const next = list.current?.querySelector<HTMLElement>(".run-item") ?? list.current?.querySelector("h2");
    if (document.activeElement === document.body) next?.focus();
  }, [deleted, rows]);
  return (
    <nav ref={list} className="fill" aria-label="Runs" aria-busy={!read}>
      <header className="heading">
        <h2 tabIndex={-1}>Runs {runs && <span className="count">{formatCount(runs.length)}</span>}</h2>
      </header>
      <Problem>{error}</Problem>
      {runs?.length === 0 && <Empty title="No runs yet">They are kept in this workspace.</Empty>}
      {rows.length > 0 && (
        <WindowedList
          label="Runs"
          page={{ total: rows.length, offset: 0, rows }}
          paging={paging}
          rowHeight={43}
          reveal={key && index >= 0 ? { key, index } : undefined}
        >
          {({ run, depth }) => <RunItem key={run.id} {...{ run, depth, open, tabStop, setTabStop }} />}
        </WindowedList>
      )}
    </nav>
  );
}

interface ItemProps {
  run: RunEntry & { note: string };
  /** How many forks down its family it is. */
  depth: number;
  open: string[];
  /** The list is one stop for Tab: the run that last had the focus. Null while that run is not drawn. */
  tabStop: string | null;
  setTabStop: Dispatch<SetStateAction<string | null>>;
}

function RunItem({ run, depth, open, tabStop, setTabStop }: ItemProps): ReactNode {
  const { id, note, fork } = run;
  useEffect(() => () => setTabStop((stop) => (stop === id ? null : stop)), [id, setTabStop]);
  const name =
    fork && depth > 0 ? `fork at ${momentName(fork.uid ?? String(fork.step))}` : (run.campaign ?? run.id);
  const indent = 12 + 16 * Math.min(depth, MAX_INDENTS);
  const side = open.indexOf(run.id);
  const [first] = open;
  const status = run.status + (run.waitingFor ? WAITS[run.waitingFor] : "");
  return (
    <div
      className="run-entry"
      data-side={side}
      data-depth={depth}
      onFocus={() => setTabStop(id)}
      onKeyDown={moveAcross}
    >
      {depth > 0 && <i className="run-branch" style={{ left: indent - 10 }} />}
      <button
        className="run-item"
        style={{ paddingLeft: indent }}
        tabIndex={(tabStop ?? id) === id ? 0 : -1}
        aria-current={side >= 0}
        onClick={() => openRuns([run.id])}
      >
        <StateIcon state={run.status} />
        <strong className="clip">{run.name || name}</strong>
        <span className="run-time muted">{run.started !== null && formatTime(run.started)}</span>
        <span className="run-note muted" data-status={status}>
          {note || run.id}
        </span>
        <span className={`run-status ${run.waitingFor ? "warn" : "muted"}`}>{status}</span>
      </button>
      {first !== undefined && side < 0 && (
        <button
          className="icon-button"
          aria-label={`Open ${run.id} beside ${first}`}
          title="Open side by side (→)"
          tabIndex={-1}
          onClick={() => openRuns([first, run.id])}
        >
          <Columns2 />
        </button>
      )}
    </div>
  );
}

/** Between a run and its button that opens it beside another. */
function moveAcross(event: KeyboardEvent): void {
  const target = { ArrowLeft: ".run-item", ArrowRight: ".icon-button" }[event.key];
  if (target === undefined || event.altKey || event.metaKey) return;
  event.preventDefault();
  event.currentTarget.querySelector<HTMLElement>(target)?.focus();
}

/** A window whose address names no run opens on those that were open last time. */
function useReopening(runs: RunEntry[] | undefined, open: string[]): void {
  const preferences = usePreferences();
  const reopened = useRef(false);
  const listed = runs !== undefined;
  useEffect(() => {
    if (!runs || reopened.current) return;
    reopened.current = true;
    const last = preferences.getItem("runs")?.split("/") ?? [];
    const kept = last.filter((id) => runs.some((run) => run.id === id));
    if (location.hash === "" && kept.length > 0) openRuns(kept, "replaceState");
  }, [runs, preferences]);
  useEffect(() => {
    if (listed && open.length > 0) preferences.setItem("runs", open.join("/"));
  }, [listed, open, preferences]);
}
