// The notebook's page. The notebook itself belongs to the host: `model` keeps this window's copy of it, `editor`
// edits a cell or a source file, and `outputs` draws what cells gave.
import "./notebook.css";
import { useEffect, useLayoutEffect, useRef, useState, type MouseEvent, type ReactNode } from "react";
import { useShallow } from "zustand/shallow";
import { usePreferences } from "../../connection/workspace.ts";
import { Confirm } from "../../kit/confirm.tsx";
import { formatCount } from "../../kit/format.ts";
import { Problem } from "../../kit/problem.tsx";
import { openPage, setParam, useParam, useView } from "../../model/view-store.ts";
import { ActionsContext, CellActions, useActions, useCursor, useNotebook } from "./model/cell-actions.ts";
import { AddCell, Cell } from "./cell.tsx";
import { FileTools } from "./file-tools.tsx";
import { findAnchor } from "./model/links.ts";
import { FileName } from "./file-name.tsx";
import { NotebookBar, Notices } from "./notebook-bar.tsx";
import { useNotebookCommands } from "./notebook-commands.ts";
import { SidePanel } from "./side-panel.tsx";

/** Kept while the user looks at something else, with the selection, the undo history and edits on their way. */
const opened: { file: string; actions: CellActions }[] = [];
/** The cell at the top of each, and how far it was from there. Cells out of sight have no exact height. */
const scrolled = new Map<CellActions, { position: number; offset: number }>();

addEventListener("beforeunload", (event) => {
  if (opened.some(({ actions }) => actions.client.holdsEdits)) event.preventDefault();
});

function actionsFor(file: string): CellActions {
  const known = opened.find((entry) => entry.file === file);
  if (known) return known.actions;
  const entry = { file, actions: new CellActions(file) };
  opened.push(entry);
  // The address follows a rename, and the page stays as it is, with its caret.
  entry.actions.client.store.subscribe(({ status }) => {
    const former = entry.file;
    if (!status || status.file === former) return;
    entry.file = status.file;
    if (useView.getState().params.file === former) setParam("file", status.file);
  });
  return entry.actions;
}

export function NotebookPage(): ReactNode {
  const file = useParam("file")[0] ?? "";
  const actions = actionsFor(file);
  useEffect(() => actions.client.follow(), [actions]);
  return (
    <ActionsContext key={opened.findIndex((entry) => entry.actions === actions)} value={actions}>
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
        {error?.startsWith(file) && <FileTools />}
        {error?.startsWith(file) && (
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
  };
  return (
    <div className="notebook fill" tabIndex={-1} onKeyDownCapture={onKey} onMouseDown={keepFocus}>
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

/** A click on one of the notebook's own buttons leaves the caret where it is, so that typing can go on. */
function keepFocus(event: MouseEvent): void {
  const tools = ":is(.file-bar, .file-notice, .cell-gutter, .cell-tools) button:not(dialog *)";
  if ((event.target as Element).closest(tools) && document.activeElement?.closest(".cell"))
    event.preventDefault();
}

function CellList(): ReactNode {
  const actions = useActions();
  const order = useNotebook(useShallow((state) => state.order));
  const foreign = useNotebook(({ status }) => status?.foreign);
  const list = useRef<HTMLDivElement>(null);
  const [heading, setHeading] = useParam("heading");
  useLayoutEffect(() => {
    const element = list.current as HTMLElement;
    const offsetOf = (child: Element | undefined): number =>
      (child?.getBoundingClientRect().top ?? 0) - element.getBoundingClientRect().top;
    const left = scrolled.get(actions);
    if (left) element.scrollBy(0, offsetOf(element.children[left.position]) - left.offset);
    const { selected, state } = actions;
    const blank = state.order.length === 1 && selected?.source === "";
    // On a return the scroll position stands, and the selected cell may be out of sight.
    if (left && selected && !blank)
      (element.children[actions.position()] as HTMLElement).focus({ preventScroll: true });
    else actions.focus(selected?.id ?? state.order[0], blank ? "start" : undefined);
    return () => {
      const position = Math.max(
        0,
        [...element.children].findLastIndex((child) => offsetOf(child) <= 0),
      );
      scrolled.set(actions, { position, offset: offsetOf(element.children[position]) });
    };
  }, [actions]);
  useEffect(() => {
    if (heading === null) return;
    const anchor = findAnchor(list.current as HTMLElement, heading);
    // The first cell may have just asked for the focus, and would scroll back.
    if (anchor) actions.cursor.setState({ focus: null });
    anchor?.closest<HTMLElement>(".cell")?.focus({ preventScroll: true });
    anchor?.scrollIntoView();
    if (!anchor) actions.client.store.setState({ error: `This notebook has no heading “${heading}”.` });
    setHeading(null);
  });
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
