import { typescriptLanguage } from "@codemirror/lang-javascript";
import { pythonLanguage } from "@codemirror/lang-python";
import { highlightCode, tagHighlighter, tags } from "@lezer/highlight";
import type { NotebookLanguage } from "../../../../engine/host/protocol.ts";

export const HIGHLIGHTER = tagHighlighter([
  { tag: tags.keyword, class: "syntax-keyword" },
  { tag: [tags.string, tags.regexp, tags.monospace], class: "syntax-string" },
  { tag: [tags.number, tags.bool, tags.null, tags.link, tags.url], class: "syntax-number" },
  { tag: [tags.comment, tags.processingInstruction], class: "syntax-comment" },
  { tag: [tags.typeName, tags.className], class: "syntax-type" },
  { tag: [tags.function(tags.variableName), tags.function(tags.propertyName)], class: "syntax-call" },
  { tag: [tags.heading, tags.strong], class: "syntax-strong" },
]);

/** Colours code as the editor does, at a small part of an editor's cost. */
export function highlighted(code: string, language: NotebookLanguage = "typescript"): DocumentFragment {
  const fragment = document.createDocumentFragment();
  highlightCode(
    code,
    (language === "python" ? pythonLanguage : typescriptLanguage).parser.parse(code),
    HIGHLIGHTER,
    (textContent, className) =>
      fragment.append(
        className ? Object.assign(document.createElement("span"), { textContent, className }) : textContent,
      ),
    () => fragment.append("\n"),
  );
  return fragment;
}
