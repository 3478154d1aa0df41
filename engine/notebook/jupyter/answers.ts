// IPython's completions and help, as an editor wants them.
import { stripVTControlCharacters } from "node:util";
import type { CodeCompletion, CodeExplanation } from "../language/answers.ts";
import type { CompleteReply, InspectReply } from "./messages.ts";

const MAX_DOCUMENTATION = 1500;
const KINDS: Record<string, string> = { magic: "keyword", path: "string", "dict key": "string" };

/** Jupyter counts code points, and JavaScript UTF-16 units. */
export function cursorOf(code: string, position: number): { code: string; cursor_pos: number } {
  return { code, cursor_pos: Array.from(code.slice(0, position)).length };
}

export function completionsOf(code: string, position: number, reply: CompleteReply): CodeCompletion[] {
  const from = Array.from(code).slice(0, reply.cursor_start).join("").length;
  const types = new Map(reply.metadata?._jupyter_types_experimental?.map(({ text, type }) => [text, type]));
  const matches = [...new Set(reply.matches)];
  // An attribute comes with all that leads to it, or with its dot, by the version of IPython.
  const lead = /^[^]*\./.exec(code.slice(from, position))?.[0] ?? "";
  const cut = matches.every((match) => match.startsWith(lead)) ? lead.length : 0;
  return matches.map((match) => {
    const [label, type] = [match.slice(cut), types.get(match) ?? ""];
    return {
      label,
      kind: KINDS[type] ?? type,
      rank: /^[%_]/.test(label) || type === "path" ? 20 : 10,
      from: from + cut,
    };
  });
}

/** IPython's help is a list of fields, each under a coloured title. */
export function explanationOf({ data }: InspectReply, position: number): CodeExplanation | null {
  // oxlint-disable-next-line no-control-regex
  const [, ...parts] = (data?.["text/plain"] ?? "").split(/^\u001b\[[\d;]*m([A-Z][a-z ]+):\u001b\[[\d;]*m/m);
  const field = (...titles: string[]): string => {
    const at = titles.map((title) => parts.indexOf(title)).find((index) => index >= 0);
    return at === undefined ? "" : stripVTControlCharacters(parts[at + 1] ?? "").trim();
  };
  const signature = field("Signature", "Init signature", "Call signature", "Type");
  const text = field("Docstring").replace("<no docstring>", "");
  const documentation = text.length > MAX_DOCUMENTATION ? `${text.slice(0, MAX_DOCUMENTATION)}…` : text;
  return signature || documentation ? { from: position, to: position, signature, documentation } : null;
}
