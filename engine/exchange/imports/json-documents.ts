import { outsideStrings } from "../../system/outside-strings.ts";
import { InputError } from "../../system/input-error.ts";
import { MAX_DEPTH } from "./limits.ts";

export interface JsonDocument {
  value: unknown;
  /** Where it starts. */
  line: number;
}

/** Carries Python's `NaN` and `Infinity` through `JSON.parse`. */
const NOT_FINITE = "flowscope:number:";
const TOKEN = /[{}[\]]|NaN|-?Infinity|-?\d[\d.eE+-]*/;
const NEXT = /[^\s,]/g;

/**
 * JSON objects or arrays one after another, on a line each or spread over many. An integer that a double cannot
 * hold becomes text. `cut` is the line of a last document that the end of the text cuts short.
 */
export function jsonDocuments(text: string, name: string): { documents: JsonDocument[]; cut?: number } {
  const documents: JsonDocument[] = [];
  for (let line = 1, counted = 0, position = 0; ;) {
    NEXT.lastIndex = position;
    const start = NEXT.exec(text)?.index;
    if (start === undefined) return { documents };
    line += lineBreaks(text.slice(counted, start));
    counted = start;
    const refuse = (why: string): InputError => new InputError(`${name}, line ${line}: ${why}`);
    if (!"{[".includes(text.charAt(start))) {
      const [shown] = text.slice(start, start + 40).split(/[\r\n]/);
      throw refuse(`${JSON.stringify(shown)} is not a JSON object.`);
    }
    const found = scan(text, start, refuse);
    if (!found) {
      if (!hidesOthers(text, start)) return { documents, cut: line };
      throw refuse("the JSON that starts here is cut off, and more follows it. Mend or delete it.");
    }
    try {
      const value: unknown = JSON.parse(found.json, found.json.includes(NOT_FINITE) ? revive : undefined);
      documents.push({ value, line });
    } catch (error) {
      const [reason, at] = (error as Error).message.split(/ at position (\d+)/);
      const where = at === undefined ? "" : ` at line ${line + lineBreaks(found.json.slice(0, Number(at)))}`;
      throw refuse(`the JSON that starts here is damaged (${reason}${where}). Mend or delete it.`);
    }
    position = found.end;
  }
}

/** Finds where a document ends, and quotes what `JSON.parse` would refuse or round. */
function scan(
  text: string,
  start: number,
  refuse: (why: string) => Error,
): { json: string; end: number } | undefined {
  let json = "";
  let copied = start;
  let depth = 0;
  for (const { 0: token, index } of outsideStrings(text, TOKEN, start)) {
    const end = index + token.length;
    if (token === "{" || token === "[") {
      if (++depth > MAX_DEPTH) throw refuse(`the JSON is nested more than ${MAX_DEPTH} levels deep.`);
    } else if (token === "}" || token === "]") {
      if (--depth === 0) return { json: json + text.slice(copied, end), end };
    } else if (/[NI]/.test(token) || (/^-?\d{16,}$/.test(token) && !Number.isSafeInteger(Number(token)))) {
      json += `${text.slice(copied, index)}"${/[NI]/.test(token) ? NOT_FINITE : ""}${token}"`;
      copied = end;
    }
  }
  return undefined;
}

function lineBreaks(text: string): number {
  return text.match(/\r\n?|\n/g)?.length ?? 0;
}

/** A document that never ends is only the last if no later line opens another, which would be lost in it. */
function hidesOthers(text: string, start: number): boolean {
  const [first = "", ...later] = text
    .slice(start)
    .trimEnd()
    .split(/\r\n?|\n/);
  const onOneLine = first.trim().length > 1;
  return later.some((line) => (onOneLine ? line.trimStart() : line).startsWith("{"));
}

function revive(_key: string, value: unknown): unknown {
  return typeof value === "string" && value.startsWith(NOT_FINITE)
    ? Number(value.slice(NOT_FINITE.length))
    : value;
}
