// CodeMirror, for cells and source files. The text belongs to the caller, and a change from there keeps the cursor
// and stays out of the undo history.
import "./editor.css";
import { closeBrackets, closeBracketsKeymap } from "@codemirror/autocomplete";
import { defaultKeymap, history, historyKeymap, indentWithTab } from "@codemirror/commands";
import { bracketMatching, indentOnInput, syntaxHighlighting } from "@codemirror/language";
import { EditorState, Transaction, type Extension } from "@codemirror/state";
import { EditorView, keymap, tooltips } from "@codemirror/view";
import { useEffectEvent, useLayoutEffect, useRef, type ReactNode, type RefObject } from "react";
import { HIGHLIGHTER } from "./highlight.ts";

interface Props {
  text: string;
  label: string;
  onChange: (text: string) => void;
  /** Asked for once. Key the editor by whatever they depend on. */
  extensions: () => Extension;
  viewRef: RefObject<EditorView | null>;
}

export function Editor({ text, label, onChange, extensions, viewRef }: Props): ReactNode {
  const parent = useRef<HTMLDivElement>(null);
  const report = useEffectEvent(onChange);
  const initial = useEffectEvent(() => ({ doc: text, own: extensions() }));

  useLayoutEffect(() => {
    const { doc, own } = initial();
    const listener = EditorView.updateListener.of(({ docChanged, transactions, state }) => {
      if (docChanged && !transactions.every((change) => change.annotation(Transaction.remote)))
        report(state.doc.toString());
    });
    const state = EditorState.create({ doc, extensions: [own, listener, basics()] });
    const view = new EditorView({ state, parent: parent.current as HTMLElement });
    viewRef.current = view;
    return () => {
      viewRef.current = null;
      view.destroy();
    };
  }, [viewRef]);

  useLayoutEffect(() => {
    if (viewRef.current) follow(viewRef.current, text);
  }, [text, viewRef]);

  useLayoutEffect(() => {
    viewRef.current?.contentDOM.setAttribute("aria-label", label);
  }, [label, viewRef]);

  return <div className="editor" ref={parent} />;
}

export function goToLine(view: EditorView, number: number): void {
  const { from, to } = view.state.doc.line(Math.max(1, Math.min(number, view.state.doc.lines)));
  view.dispatch({
    selection: { anchor: from, head: to },
    effects: EditorView.scrollIntoView(from, { y: "center" }),
  });
}

let tooltipLayer: HTMLElement | undefined;

function basics(): Extension {
  // Outside the cells, whose scrolling and stacking would clip them.
  tooltipLayer ??= document.body.appendChild(
    Object.assign(document.createElement("div"), { className: "editor tooltips" }),
  );
  return [
    history(),
    indentOnInput(),
    bracketMatching(),
    closeBrackets(),
    syntaxHighlighting(HIGHLIGHTER),
    tooltips({ parent: tooltipLayer }),
    keymap.of([...closeBracketsKeymap, ...defaultKeymap, ...historyKeymap, indentWithTab]),
  ];
}

/** Replaces only what differs, so that the cursor and the history survive a change made elsewhere. */
function follow(view: EditorView, text: string): void {
  const old = view.state.doc.toString();
  if (old === text) return;
  const most = Math.min(old.length, text.length);
  let [head, tail] = [0, 0];
  while (head < most && old[head] === text[head]) head++;
  while (tail < most - head && old.at(-1 - tail) === text.at(-1 - tail)) tail++;
  view.dispatch({
    changes: { from: head, to: old.length - tail, insert: text.slice(head, text.length - tail) },
    annotations: [Transaction.remote.of(true), Transaction.addToHistory.of(false)],
    filter: false,
  });
}
