import { completionStatus } from "@codemirror/autocomplete";
import { markdownLanguage } from "@codemirror/lang-markdown";
import { EditorState, type Extension } from "@codemirror/state";
import { EditorView, keymap, placeholder } from "@codemirror/view";
import { useCallback, useEffect, useLayoutEffect, useRef, useState, type ReactNode } from "react";
import type { CellView, NotebookLanguage } from "../../../engine/host/protocol.ts";
import { useActions, useCursor, useNotebook, type CellActions } from "./model/cell-actions.ts";
import { Editor, goToLine } from "./editor/editor.tsx";
import { highlighted } from "./editor/highlight.ts";
import { cellLanguage, checkAgain } from "./editor/language-tools.ts";
import { useNear } from "../../kit/use-near.ts";

const RECHECK_MS = 500;

interface Props extends Pick<CellView, "id" | "kind" | "source"> {
  label: string;
  readOnly: boolean;
}

/** Only cells that can be seen, or that have an undo history, get a real editor. */
export function CellEditor({ id, kind, source, label, readOnly }: Props): ReactNode {
  const actions = useActions();
  const box = useRef<HTMLDivElement>(null);
  const view = useRef<EditorView>(null);
  const near = useNear(box);
  const edit = useCursor(({ focus }) => (focus?.id === id ? focus.edit : undefined));
  const language = useNotebook(({ status }) => status?.language ?? null);
  const [used, setUsed] = useState(false);
  if (edit && !used) setUsed(true);

  useLayoutEffect(() => {
    const editor = view.current;
    if (!edit || !editor) return;
    editor.focus();
    const { doc, selection } = editor.state;
    if (typeof edit === "object" && "line" in edit) goToLine(editor, edit.line);
    else {
      const named = { start: 0, end: doc.length, keep: selection.main.head };
      const anchor = typeof edit === "object" ? Math.min(edit.offset, doc.length) : named[edit];
      editor.dispatch({ selection: { anchor }, effects: EditorView.scrollIntoView(anchor, { yMargin: 80 }) });
    }
    actions.cursor.setState({ focus: null });
  }, [edit, actions]);

  useEffect(() => {
    actions.editors.set(id, view);
    return () => void actions.editors.delete(id);
  }, [actions, id]);

  useEffect(() => {
    if (!near || kind !== "code") return;
    let timer: ReturnType<typeof setTimeout> | undefined;
    const recheck = (): void => view.current?.dispatch({ effects: checkAgain.of(null) });
    recheck();
    const stop = actions.client.store.subscribe((now, before) => {
      if (now.order === before.order && now.sending === before.sending) return;
      clearTimeout(timer);
      timer = setTimeout(recheck, RECHECK_MS);
    });
    return () => (clearTimeout(timer), stop());
  }, [actions, near, kind]);

  // A new editor is short until it has measured its lines, which would pull the page's end up and the view with it.
  const minHeight = `${source.split("\n").length}lh`;
  return (
    <div className="cell-source" style={{ minHeight }} ref={box} onFocus={() => setUsed(true)}>
      {(near || used) && !readOnly ? (
        <Editor
          key={`${kind} ${language}`}
          text={source}
          label={label}
          viewRef={view}
          onChange={(text) => actions.write(id, text)}
          extensions={() => extensionsOf(actions, id, kind, language)}
        />
      ) : (
        <StillCode source={source} language={kind === "code" ? language : null} />
      )}
    </div>
  );
}

function StillCode({ source, language }: { source: string; language: NotebookLanguage | null }): ReactNode {
  const fill = useCallback(
    (element: HTMLElement | null) =>
      element?.replaceChildren(language ? highlighted(source, language) : source, "\n"),
    [source, language],
  );
  return <pre className="still-code" ref={fill} />;
}

function extensionsOf(
  actions: CellActions,
  id: string,
  kind: CellView["kind"],
  language: NotebookLanguage | null,
): Extension {
  const leave = (by: 1 | -1) => (view: EditorView) => {
    const { state } = view;
    const { main } = state.selection;
    const edge = view.moveToLineBoundary(main, by > 0).head;
    const indent = by < 0 && state.doc.lineAt(edge).number === 1 && state.sliceDoc(0, edge).trim() === "";
    const atEdge = indent || edge === (by > 0 ? state.doc.length : 0);
    return (
      main.empty &&
      atEdge &&
      completionStatus(state) !== "active" &&
      actions.step(by, by > 0 ? "start" : "end")
    );
  };
  const withinLimit = EditorState.changeFilter.of(({ newDoc, startState }) => {
    const { characters, refusal } = actions.client.cellLimit;
    if (newDoc.length <= Math.max(characters, startState.doc.length)) return true;
    actions.client.store.setState({ error: refusal });
    return false;
  });
  const languages = {
    code: language ? cellLanguage(language, actions.client.file, id) : [],
    markdown: [markdownLanguage, placeholder("Markdown, with $maths$. Shift+Enter shows it.")],
    raw: [],
  };
  return [
    languages[kind],
    withinLimit,
    EditorView.lineWrapping,
    keymap.of([
      { key: "ArrowUp", run: leave(-1) },
      { key: "ArrowDown", run: leave(1) },
    ]),
  ];
}
