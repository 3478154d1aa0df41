import {
  acceptCompletion,
  autocompletion,
  closeCompletion,
  selectedCompletion,
  startCompletion,
  type CompletionContext,
  type CompletionResult,
  type CompletionSource,
} from "@codemirror/autocomplete";
import { typescriptLanguage } from "@codemirror/lang-javascript";
import { globalCompletion, localCompletionSource, pythonLanguage } from "@codemirror/lang-python";
import { indentUnit, syntaxTree } from "@codemirror/language";
import { linter } from "@codemirror/lint";
import { Prec, StateEffect, type EditorState, type Extension } from "@codemirror/state";
import { hoverTooltip, keymap, placeholder, EditorView } from "@codemirror/view";
import type { CodeExplanation, CodeText, NotebookLanguage } from "../../../../engine/host/protocol.ts";
import { host } from "../../../connection/connection.ts";
import { highlighted } from "./highlight.ts";

/** Tells an editor that code elsewhere has changed. */
export const checkAgain = StateEffect.define();

/** CodeMirror's icons, by TypeScript's and IPython's kinds. */
const ICONS: Record<string, string> = {
  method: "method",
  function: "function",
  property: "property",
  getter: "property",
  class: "class",
  interface: "interface",
  type: "type",
  enum: "enum",
  keyword: "keyword",
  module: "namespace",
  string: "text",
};

export function cellLanguage(language: NotebookLanguage, file: string, cell: string): Extension {
  return language === "python"
    ? [
        pythonLanguage,
        indentUnit.of("    "),
        pythonTools(file, cell),
        placeholder("Python. Shift+Enter runs it."),
      ]
    : [typescriptLanguage, languageTools(file, cell), placeholder("TypeScript. Shift+Enter runs it.")];
}

/** Completion, hover types and diagnostics. With no host to ask there are none, and typing goes on. */
export function languageTools(file: string, cell: string | null): Extension {
  const codeOf = ({ doc }: EditorState): CodeText => ({ file, cell, text: doc.toString() });

  async function complete(context: CompletionContext): Promise<CompletionResult | null> {
    const word = context.matchBefore(/[\p{ID_Continue}$]*/u);
    const from = word?.from ?? context.pos;
    const opening = context.matchBefore(/[.]/) ?? /^[\p{ID_Start}$_]/u.test(word?.text ?? "");
    if (!opening && !context.explicit) return null;
    const code = codeOf(context.state);
    const entries = await host.completions(code, context.pos).catch(() => []);
    const options = entries.map(({ label, kind, rank }) => ({
      label,
      type: ICONS[kind] ?? "variable",
      boost: 15 - rank,
      info: () =>
        host.explain(code, context.pos, label).then(
          (found) => found && card(found, "typescript"),
          () => null,
        ),
    }));
    return { from, options, validFor: /^[\p{ID_Continue}$]*$/u };
  }

  return [
    completing(complete),
    linter(({ state }) => host.diagnostics(codeOf(state)).catch(() => []), {
      delay: 600,
      needsRefresh: ({ transactions }) =>
        transactions.some(({ effects }) => effects.some((effect) => effect.is(checkAgain))),
    }),
    helpOnHover(codeOf, "typescript"),
  ];
}

/** The kernel knows the live objects. While it is busy or not yet started, the cell's own names are offered. */
function pythonTools(file: string, cell: string): Extension {
  const codeOf = ({ doc }: EditorState): CodeText => ({ file, cell, text: doc.toString() });

  async function complete(context: CompletionContext): Promise<CompletionResult | null> {
    const { state, pos, explicit } = context;
    // Only when asked, or after a dot: the kernel runs no cell while it thinks.
    const inText = /String|Comment/.test(syntaxTree(state).resolveInner(pos, -1).name);
    if (!explicit && (inText || !context.matchBefore(/(?<!\b\d+)\.\p{ID_Continue}*/u))) return null;
    const entries = await host.completions(codeOf(state), pos).catch(() => []);
    const options = entries.map(({ label, kind, rank }) => ({
      label,
      type: ICONS[kind] ?? "variable",
      boost: 15 - rank,
    }));
    if (entries[0]) return { from: entries[0].from ?? pos, options, validFor: /^\p{ID_Continue}*$/u };
    const [own, builtIn] = [localCompletionSource(context), await globalCompletion(context)];
    return own && { ...own, options: [...own.options, ...(builtIn?.options ?? [])] };
  }

  return [completing(complete), helpOnHover(codeOf, "python")];
}

function completing(source: CompletionSource): Extension {
  return [
    Prec.highest(
      keymap.of([
        { key: "Tab", run: completeOnTab },
        { key: "Enter", run: leaveFinishedWord },
      ]),
    ),
    // Its own closing misses a list that is still on its way.
    EditorView.domEventHandlers({ blur: (_, view) => void closeCompletion(view) }),
    autocompletion({ override: [source], maxRenderedOptions: 40 }),
  ];
}

function helpOnHover(codeOf: (state: EditorState) => CodeText, language: NotebookLanguage): Extension {
  return hoverTooltip(async ({ state }, position) => {
    const found = await host.explain(codeOf(state), position, null).catch(() => null);
    if (!found) return null;
    const { from, to } = found.from < found.to ? found : (state.wordAt(position) ?? found);
    return { pos: from, end: to, above: true, create: () => ({ dom: card(found, language) }) };
  });
}

/** After a word or a dot, as in Jupyter. Elsewhere Tab indents. */
function completeOnTab(view: EditorView): boolean {
  const { empty, head } = view.state.selection.main;
  return (
    acceptCompletion(view) ||
    (empty && /[\p{ID_Continue}$.]/u.test(view.state.sliceDoc(head - 1, head)) && startCompletion(view))
  );
}

/** After a name that is typed out in full, Enter means a new line. */
function leaveFinishedWord(view: EditorView): false {
  const { state } = view;
  const word = state.wordAt(state.selection.main.head);
  const typed = word && state.sliceDoc(word.from, word.to);
  if (selectedCompletion(state)?.label === typed) closeCompletion(view);
  return false;
}

function card({ signature, documentation }: CodeExplanation, language: NotebookLanguage): HTMLElement {
  const dom = Object.assign(document.createElement("div"), { className: "code-card" });
  dom.appendChild(document.createElement("pre")).append(highlighted(signature, language));
  if (documentation) dom.appendChild(document.createElement("p")).append(documentation);
  return dom;
}
