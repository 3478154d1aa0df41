// The thread on which TypeScript's language service answers the editors, so that the host never waits for the
// type checker. It reads code and runs none.
import { parentPort } from "node:worker_threads";
import { createBirpc } from "birpc";
import type TS from "typescript";
import type { CodeCompletion, CodeExplanation, CodeProblem } from "./answers.ts";
import { freeReferences, plainVariableMessage, parseCell } from "./cell-names.ts";
import { Project, type Subject } from "./project.ts";
import { ts } from "./typescript.ts";

const MAX_PROBLEMS = 100;

const project = new Project();
const { service } = project;

const calls = {
  diagnostics(subject: Subject): CodeProblem[] {
    const { name, prefix, source, unreachable } = project.focus(subject);
    const syntax = service.getSyntacticDiagnostics(name);
    const found = (syntax.length > 0 ? syntax : service.getSemanticDiagnostics(name))
      .map(({ start = 0, length = 0, category, messageText }): CodeProblem => ({
        from: start - prefix.length,
        to: start - prefix.length + length,
        severity: category === ts.DiagnosticCategory.Error ? "error" : "warning",
        message: ts.flattenDiagnosticMessageText(messageText, "\n"),
      }))
      .filter(({ from }) => from >= 0);
    const leaning = (unreachable.size > 0 ? freeReferences(parseCell(source)) : [])
      .filter(({ text }) => unreachable.has(text))
      .map((use): CodeProblem => ({
        from: use.getStart(),
        to: use.end,
        severity: "error",
        message: plainVariableMessage(use.text),
      }));
    return [...leaning, ...found].slice(0, MAX_PROBLEMS);
  },

  completions(subject: Subject, position: number): CodeCompletion[] {
    const { name, prefix } = project.focus(subject);
    const info = service.getCompletionsAtPosition(name, prefix.length + position, {});
    const entries = (info?.entries ?? [])
      .filter(({ kind }) => kind !== ts.ScriptElementKind.warning)
      .map(({ name: label, kind, sortText }): CodeCompletion => ({
        label,
        kind,
        rank: Number.parseInt(sortText) || 20,
      }));
    // A cell imports only what it mentions, so the service does not know the rest.
    const wantsNames =
      subject.cell !== null &&
      info &&
      !info.isMemberCompletion &&
      entries.some(({ label }) => label === "Promise");
    const others = [...(wantsNames ? project.cellFiles.names() : [])].map(([label, offer]) => ({
      label,
      kind: offer === "type" ? "type" : "const",
      rank: 11,
    }));
    return [...new Map([...entries, ...others].map((entry) => [entry.label, entry])).values()];
  },

  explain(subject: Subject, position: number, completion: string | null): CodeExplanation | null {
    // In a comment, the completion's name is mentioned and so imported.
    const text = completion === null ? subject.text : `${subject.text}\n// ${completion}`;
    const { name, prefix } = project.focus({ ...subject, text });
    const at = prefix.length + position;
    const info: Partial<Pick<TS.QuickInfo, "displayParts" | "documentation" | "textSpan">> | undefined =
      completion === null
        ? service.getQuickInfoAtPosition(name, at)
        : service.getCompletionEntryDetails(name, at, completion, undefined, undefined, undefined, undefined);
    const signature = ts
      .displayPartsToString(info?.displayParts)
      .replace(/^\(alias\) |\n(import|export) \S+$/g, "");
    if (!info || signature === "") return null;
    const { start = at, length = 0 } = info.textSpan ?? {};
    const from = start - prefix.length;
    return { from, to: from + length, signature, documentation: ts.displayPartsToString(info.documentation) };
  },
};

export type LanguageCalls = typeof calls;

createBirpc(calls, {
  post: (message) => parentPort?.postMessage(message),
  on: (listener) => parentPort?.on("message", listener),
});
