import { FastForward, History, PanelRight, RotateCcw, Square } from "lucide-react";
import type { ReactNode } from "react";
import { useShallow } from "zustand/shallow";
import type { CellView } from "../../../engine/host/protocol.ts";
import { useConnection } from "../../connection/connection.ts";
import { useHostCommand } from "../../connection/use-host-command.ts";
import { formatCount } from "../../kit/format.ts";
import { Problem } from "../../kit/problem.tsx";
import { StateLabel } from "../../kit/state-label.tsx";
import { useActions, useNotebook } from "./model/cell-actions.ts";
import { deleteNotebook, FileTools } from "./file-tools.tsx";
import { FileName } from "./file-name.tsx";

const KERNEL = { off: "No kernel yet", idle: "Kernel idle", busy: "Kernel busy", stopping: "Interrupting…" };

const KEEP_OURS = { unreadable: "Overwrite the file", removed: "Save it again", "older copy": "Keep both" };

interface Props {
  panel: boolean;
  onPanel: () => void;
  onRestart: () => void;
}

export function NotebookBar({ panel, onPanel, onRestart }: Props): ReactNode {
  const actions = useActions();
  const status = useNotebook(useShallow((state) => state.status));
  const outdated = useNotebook(
    useShallow(({ order, cells }) =>
      order.filter((id) => /edited|stale/.test(cells.get(id)?.outdated ?? "")),
    ),
  );
  if (!status) return null;
  const { kernel, foreign } = status;
  return (
    <header className="file-bar">
      <FileName file={actions.client.file} />
      <SaveState />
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
      <FileTools />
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

function SaveState(): ReactNode {
  const connected = useConnection(({ state }) => state === "open");
  const [words, tone] = useNotebook(
    useShallow(({ status, sending }) => {
      const isBehind = status?.unsaved || sending;
      if (status?.foreign) return ["Read-only", "muted"];
      if (status?.conflict || status?.saveProblem || (isBehind && !connected)) return ["Not saved", "bad"];
      // With no host we cannot know what the file holds by now.
      if (!connected) return ["Not connected", "muted"];
      if (isBehind) return ["Saving…", "muted"];
      return [status?.example ? "Example: saved once you edit it" : "Saved", "muted"];
    }),
  );
  return <span className={`save-state ${tone}`}>{words}</span>;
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
  const { perform, error: refusal } = useHostCommand();
  const { conflict, conflictKind, saveProblem, notice, undoneBy, foreign } =
    useNotebook(useShallow((state) => state.status)) ?? {};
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
          <p>
            {conflict} Nothing is saved until you choose{conflictKind === "older copy" && ", or edit"}.
          </p>
          {conflictKind === "unreadable" && resolve("both", "Save mine as a copy")}
          {conflictKind === "removed" ? (
            <button className="button" onClick={() => perform(() => deleteNotebook(client.file))}>
              Close it
            </button>
          ) : (
            resolve("theirs", "Load the file")
          )}
          {resolve("ours", KEEP_OURS[conflictKind ?? "unreadable"])}
        </div>
      )}
      {notice && (
        <div className="file-notice" role="alert">
          <p>{notice}</p>
          {undoneBy && (
            <button className="button" onClick={() => client.act({ t: "restore", version: undoneBy })}>
              Undo
            </button>
          )}
          <button className="button" onClick={() => client.act({ t: "dismiss" })}>
            Dismiss
          </button>
        </div>
      )}
      <Problem>{saveProblem ?? error ?? refusal}</Problem>
    </>
  );
}
