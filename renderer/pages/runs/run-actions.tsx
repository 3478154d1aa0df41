import { GitFork, StepForward, Square, Trash2, X } from "lucide-react";
import { useEffect, useRef, useState, type FocusEvent, type ReactNode } from "react";
import { useWindowCommands } from "../../kit/window-commands.ts";
import { host } from "../../connection/connection.ts";
import { useHostCommand } from "../../connection/use-host-command.ts";
import { useWorkspace } from "../../connection/workspace.ts";
import { Confirm } from "../../kit/confirm.tsx";
import { Problem } from "../../kit/problem.tsx";
import { ForkDialog } from "../../panes/relaunch/fork-dialog.tsx";
import { ResumeDialog } from "../../panes/relaunch/resume-dialog.tsx";
import { ExportButton } from "../../widgets/saving/export-button.tsx";
import { control } from "../../model/command-span.ts";
import { isAttached } from "../../model/position.ts";
import { closeDeleted, closeRun, useView } from "../../model/view-store.ts";
import type { Column } from "../../model/column.ts";

interface Props {
  id: string;
  /** With none the run cannot be read, and can only be deleted or closed. */
  column?: Column;
  /** It is not in the workspace, so there is nothing to delete. */
  gone?: boolean;
}

export function RunActions({ id, column, gone = false }: Props): ReactNode {
  const { exported } = useWorkspace();
  const [dialog, setDialog] = useState<"delete" | "resume" | "fork" | null>(null);
  const { busy, error, perform } = useHostCommand();
  const at = useView((view) => view.at);
  const run = column?.present.problem === null ? column.present : undefined;
  const attached = run !== undefined && isAttached(run);
  const replayable = run !== undefined && run.file !== null && run.progress === 1;
  const forkable = replayable && (run.step !== null || Object.values(run.tasks).some(Boolean));
  const close = (): void => setDialog(null);
  const offer = (
    verb: string,
    name: typeof dialog,
    possible: boolean,
  ): Parameters<typeof useWindowCommands>[0] =>
    possible && !exported
      ? [{ group: "Open runs", title: `${verb} ${column?.label ?? id}…`, run: () => setDialog(name) }]
      : [];
  useWindowCommands([
    ...offer("Resume", "resume", replayable && !attached),
    ...offer("Fork", "fork", forkable),
    ...offer("Delete", "delete", !attached && !gone),
  ]);
  // Cancel and Resume take each other's place, so the one that had the focus hands it on.
  const buttons = useRef<HTMLDivElement>(null);
  const focused = useRef(false);
  useEffect(() => {
    if (!focused.current || dialog !== null) return;
    // After a dialog that has gone has tried its own opener.
    queueMicrotask(() => {
      if (document.activeElement === document.body) buttons.current?.querySelector("button")?.focus();
    });
  }, [attached, replayable, dialog]);
  const onBlur = ({ target }: FocusEvent): void =>
    queueMicrotask(() => {
      if (target.isConnected && dialog === null) focused.current = false;
    });
  const onFocus = (): void => {
    focused.current = true;
  };
  if (exported) return null;

  const onAnswer = (confirmed: boolean): void => {
    close();
    if (confirmed) perform(() => host.delete(id).then(() => closeDeleted(id)));
  };
  const forkPoint = (): string =>
    at ?? run?.pause?.task ?? (run?.step === null ? "task.000001" : String(run?.pause?.step ?? run?.step));
  return (
    <>
      <div ref={buttons} className="run-actions" {...{ onFocus, onBlur }}>
        {attached && (
          <button
            className="button"
            aria-disabled={busy}
            onClick={() => busy || perform(() => control(run, { type: "cancel" }))}
          >
            <Square /> {busy ? "Cancelling…" : "Cancel"}
          </button>
        )}
        {replayable && !attached && (
          <button
            className={run.status === "done" ? "icon-button" : "button"}
            aria-label="Resume"
            title={run.status === "done" ? "Resume with other settings, such as a larger budget" : undefined}
            onClick={() => setDialog("resume")}
          >
            <StepForward /> {run.status !== "done" && "Resume"}
          </button>
        )}
        {forkable && (
          <button className="button" onClick={() => setDialog("fork")}>
            <GitFork /> Fork
          </button>
        )}
        {run && <ExportButton runs={[id]} />}
        {!attached && !gone && (
          <button
            className="icon-button"
            aria-label="Delete"
            title="Delete"
            onClick={() => setDialog("delete")}
          >
            <Trash2 />
          </button>
        )}
        <button className="icon-button" aria-label="Close" title="Close" onClick={() => closeRun(id)}>
          <X />
        </button>
      </div>
      <Problem>{error}</Problem>
      {dialog === "delete" && (
        <Confirm question={`Delete run ${id}?`} action="Delete run" onAnswer={onAnswer}>
          Its journal, values, files and scratch folders go with it. A fork keeps its results, but not the
          attempts&apos; folders that it shows from this run. This cannot be undone.
        </Confirm>
      )}
      {dialog === "resume" && run && <ResumeDialog run={run} onClose={close} />}
      {dialog === "fork" && run && <ForkDialog run={run} at={forkPoint()} onClose={close} />}
    </>
  );
}
