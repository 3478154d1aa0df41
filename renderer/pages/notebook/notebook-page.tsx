// The notebook's page. The notebook itself belongs to the host: `model` keeps this window's copy of it, `editor`
// edits a cell or a source file, and `outputs` draws what cells gave.
import "./notebook.css";
import { useEffect, useLayoutEffect, useRef, useState, type ReactNode } from "react";
import { useShallow } from "zustand/shallow";
import { usePreferences } from "../../connection/workspace.ts";
import { Confirm } from "../../kit/confirm.tsx";
import { formatCount } from "../../kit/format.ts";
import { Problem } from "../../kit/problem.tsx";
import { openPage, useParam } from "../../model/view-store.ts";
import { ActionsContext, CellActions, useActions, useCursor, useNotebook } from "./model/cell-actions.ts";
import { AddCell, Cell } from "./cell.tsx";
import { FileName } from "./file-name.tsx";
import { NotebookBar, Notices } from "./notebook-bar.tsx";
import { useNotebookCommands } from "./notebook-commands.ts";
import { SidePanel } from "./side-panel.tsx";

/** Kept while the user looks at something else, with the selection, the undo history and edits on their way. */
const opened = new Map<string, CellActions>();
/** The cell at the top of each, and how far it was from there. Cells out of sight have no exact height. */
const scrolled = new Map<string, { position: number; offset: number }>();

addEventListener("beforeunload", (event) => {
  if ([...opened.values()].some(({ client }) => client.holdsEdits)) event.preventDefault();
});

function actionsFor(file: string): CellActions {
  const actions = opened.get(file) ?? new CellActions(file);
  opened.set(file, actions);
  return actions;
}

export function NotebookPage(): ReactNode {
  const file = useParam("file")[0] ?? "";
  const actions = actionsFor(file);
  useEffect(() => actions.client.follow(), [actions]);
  return (
    <ActionsContext key={file} value={actions}>
      <Opening file={file} />
    </ActionsContext>
  );
}

function Opening({ file }: { file: string }): ReactNode {
  const read = useNotebook(({ status }) => status !== null);
  const error = useNotebook((state) => state.error);
  if (read) return <Notebook />;
  return (
    <>
      <header className="file-bar">
        <FileName file={file} />
        <span className="save-state" />
        {error && (
          <button
            className="button"
            onClick={() => openPage("source", { file, line: /:(\d+):/.exec(error)?.[1] ?? "1" })}
          >
            Open as text
          </button>
        )}
      </header>
      <Problem>{error}</Problem>
    </>
  );
}

function Notebook(): ReactNode {
  const actions = useActions();
  const preferences = usePreferences();
  const [panel, setPanel] = useState(preferences.getItem("notebook panel") === "open");
  const [restart, setRestart] = useState<"stop" | "run all" | null>(null);
  const onKey = useNotebookCommands(actions, setRestart);
  const runs = useNotebook(({ status }) => status?.runsInProgress ?? 0);
  const togglePanel = (): void => {
    preferences.setItem("notebook panel", panel ? "closed" : "open");
    setPanel(!panel);
  };
  const onAnswer = (confirmed: boolean): void => {
    setRestart(null);
    if (confirmed) actions.client.act({ t: "restart" });
    if (confirmed && restart === "run all") actions.run(actions.state.order);
    actions.focus(actions.selected?.id);
  };
  return (
    <div className="notebook fill" onKeyDownCapture={onKey}>
      <NotebookBar panel={panel} onPanel={togglePanel} onRestart={() => setRestart("stop")} />
      <Notices />
      <div className="notebook-main">
        <CellList />
        {panel && <SidePanel />}
        <UndoOffer />
      </div>
      {restart && (
        <Confirm question="Restart the kernel?" action="Restart" onAnswer={onAnswer}>
          Its variables are lost. Outputs and runs are kept.
          {runs > 0 && ` ${formatCount(runs, "run")} in progress will be interrupted, and can be resumed.`}
        </Confirm>
      )}
    </div>
  );
}

function CellList(): ReactNode {
  const actions = useActions();
  const order = useNotebook(useShallow((state) => state.order));
  const foreign = useNotebook(({ status }) => status?.foreign);
  const list = useRef<HTMLDivElement>(null);
  const { file } = actions.client;
  useLayoutEffect(() => {
    const element = list.current as HTMLElement;
    const offsetOf = (child: Element | undefined): number =>
      (child?.getBoundingClientRect().top ?? 0) - element.getBoundingClientRect().top;
    const left = scrolled.get(file);
    if (left) element.scrollBy(0, offsetOf(element.children[left.position]) - left.offset);
    const { selected, state } = actions;
    const blank = state.order.length === 1 && selected?.source === "";
    if (actions.cursor.getState().selected === null) actions.focus(selected?.id, blank ? "start" : undefined);
    return () => {
      const position = Math.max(
        0,
        [...element.children].findLastIndex((child) => offsetOf(child) <= 0),
      );
      scrolled.set(file, { position, offset: offsetOf(element.children[position]) });
    };
  }, [actions, file]);
  return (
    <div className="notebook-cells scroll" data-long={order.length > 50} ref={list}>
      {order.map((id, position) => (
        <Cell key={id} id={id} position={position} />
      ))}
      {!foreign && <AddCell at={order.length} />}
    </div>
  );
}

function UndoOffer(): ReactNode {
  const actions = useActions();
  const removal = useCursor(({ justRemoved, undo }) => (justRemoved ? undo.length : 0));
  useEffect(() => {
    const timer = setTimeout(() => actions.cursor.setState({ justRemoved: false }), 8000);
    return () => clearTimeout(timer);
  }, [actions, removal]);
  if (removal === 0) return null;
  return (
    <p className="undo-offer">
      The cell is deleted.
      <button className="link" onClick={() => actions.revert("undo")}>
        Undo (Z)
      </button>
    </p>
  );
}
