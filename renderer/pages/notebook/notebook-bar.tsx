import { FastForward, History, PanelRight, RotateCcw, Square } from "lucide-react";
import type { ReactNode } from "react";
import { useShallow } from "zustand/shallow";
import type { CellView } from "../../../engine/host/protocol.ts";
import { formatCount } from "../../kit/format.ts";
import { Problem } from "../../kit/problem.tsx";
import { StateLabel } from "../../kit/state-label.tsx";
import { useActions, useNotebook } from "./model/cell-actions.ts";
import { FileName } from "./file-name.tsx";

const KERNEL = { off: "No kernel yet", idle: "Kernel idle", busy: "Kernel busy", stopping: "Interrupting…" };

interface Props {
  panel: boolean;
  onPanel: () => void;
  onRestart: () => void;
}

export function NotebookBar({ panel, onPanel, onRestart }: Props): ReactNode {
  const actions = useActions();
  const status = useNotebook(useShallow((state) => state.status));
  const sending = useNotebook((state) => state.sending);
  const outdated = useNotebook(
    useShallow(({ order, cells }) =>
      order.filter((id) => /edited|stale/.test(cells.get(id)?.outdated ?? "")),
    ),
  );
  if (!status) return null;
  const { kernel, foreign, conflict, saveProblem, unsaved } = status;
  const stuck = conflict ?? saveProblem;
  return (
    <header className="file-bar">
      <FileName file={actions.client.file} />
      <span className={stuck ? "save-state bad" : "save-state muted"}>
        {foreign ? "Read-only" : stuck ? "Not saved" : unsaved || sending ? "Saving…" : "Saved"}
      </span>
      {!foreign && (
        <>
          {outdated.length > 0 && (
            <button className="button warn" onClick={() => actions.run(outdated)}>
              <History /> Run {formatCount(outdated.length, "outdated cell")}
            </button>
          )}
          <Whereabouts />
          <span className="kernel-state" role="status" data-state={kernel}>
            {KERNEL[kernel]}
          </span>
          <button className="button" title="Run all" onClick={() => actions.run(actions.state.order)}>
            <FastForward /> Run all
          </button>
          <button
            className="button"
            title="Interrupt (I I)"
            disabled={kernel !== "busy"}
            onClick={() => actions.client.act({ t: "interrupt" })}
          >
            <Square /> Interrupt
          </button>
          <button className="button" title="Restart (0 0)" disabled={kernel === "off"} onClick={onRestart}>
            <RotateCcw /> Restart
          </button>
        </>
      )}
      <button
        className="icon-button"
        aria-label="Outline and variables"
        title="Outline and variables"
        aria-pressed={panel}
        onClick={onPanel}
      >
        <PanelRight />
      </button>
    </header>
  );
}

/** Leads to the running cell, or to the last one that ran if it failed. Either may be far out of sight. */
function Whereabouts(): ReactNode {
  const actions = useActions();
  const [id, position, running] = useNotebook(
    useShallow(({ order, cells }) => {
      const ran = [...cells.values()].filter(({ started }) => started !== null);
      const latest = ran.reduce<CellView | undefined>(
        (a, b) => ((a?.count ?? 0) > (b.count ?? 0) ? a : b),
        undefined,
      );
      const failed = latest?.outputs.some(({ output_type }) => output_type === "error") && !latest.outdated;
      const running = latest?.state === "running";
      return latest && (failed || running) ? [latest.id, order.indexOf(latest.id), running] : ["", -1, false];
    }),
  );
  if (position < 0) return null;
  return (
    <button className="link" onClick={() => actions.reveal(id)}>
      <StateLabel state={running ? "running" : "failed"}>
        {running ? "Running cell" : "Failed cell"}
      </StateLabel>
    </button>
  );
}

export function Notices(): ReactNode {
  const { client } = useActions();
  const { conflict, saveProblem, notice, foreign } = useNotebook(useShallow((state) => state.status)) ?? {};
  const error = useNotebook((state) => state.error);
  const resolve = (keep: "ours" | "theirs" | "both", label: string): ReactNode => (
    <button className="button" onClick={() => client.act({ t: "resolve", keep })}>
      {label}
    </button>
  );
  return (
    <>
      {foreign && <p className="file-notice">{foreign}</p>}
      {conflict && (
        <div className="file-notice" role="alert">
          <p>{conflict} Nothing is saved until you choose.</p>
          {resolve("both", "Save mine as a copy")}
          {resolve("theirs", "Load the file")}
          {resolve("ours", "Overwrite the file")}
        </div>
      )}
      {notice && (
        <div className="file-notice" role="alert">
          <p>{notice}</p>
          <button className="button" onClick={() => client.act({ t: "dismiss" })}>
            Dismiss
          </button>
        </div>
      )}
      <Problem>{saveProblem ?? error}</Problem>
    </>
  );
}
