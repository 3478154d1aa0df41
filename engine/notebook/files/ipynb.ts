import { isDeepStrictEqual } from "node:util";
import { parse, printParseErrorCode, type ParseError } from "jsonc-parser";
import { z } from "zod";
import { outsideStrings } from "../../system/outside-strings.ts";
import { InputError } from "../../system/input-error.ts";
import { newCell, type Cell, type MimeBundle, type Notebook, type Output } from "../document/document.ts";
import { forSaving, isJsonType } from "../document/formats.ts";
import { memberOf, partsOf, withMembers } from "./json-text.ts";

/** The latest version whose kinds of cell and output are all known. It is also the first with ids. */
const KNOWN_MINOR = 5;

const MAYBE_INEXACT = /(?<![\d.])-?\d{16,}(?![\d.eE])|NaN|-?Infinity/;
const QUOTED_NUMBER = /"\\u0000number (-?\d+|NaN|-?Infinity)"/g;

const LATER_TYPE = "\0later type";

const text = z.union([z.string(), z.array(z.string()).transform((lines) => lines.join(""))], {
  error: "expected text, or a list of lines",
});
// Not z.record, which would copy it and drop a key named __proto__.
const object = z.custom<Record<string, unknown>>(
  (value) => typeof value === "object" && value !== null && !Array.isArray(value),
  "expected an object",
);
const metadata = object.default(() => ({}));
const bundle = object.transform((data, context) =>
  mapValues(data, (value, type) => {
    if (isJsonType(type)) return value;
    const joined = text.safeParse(value);
    if (!joined.success) context.addIssue({ code: "custom", path: [type], message: "expected text" });
    return joined.data;
  }),
);
const OUTPUT = z.discriminatedUnion("output_type", [
  z.object({ output_type: z.literal("stream"), name: z.string(), text }),
  z.object({ output_type: z.enum(["display_data", "execute_result"]), data: bundle, metadata }),
  z.object({
    output_type: z.literal("error"),
    ename: z.string(),
    evalue: z.string(),
    traceback: z.array(z.string()),
  }),
]);
const NOTEBOOK = z.object({
  metadata,
  cells: z.array(
    z.object({
      id: z.unknown().optional(),
      cell_type: z.enum(["code", "markdown", "raw"]),
      [LATER_TYPE]: z.string().optional(),
      source: text,
      metadata,
      attachments: z.record(z.string(), bundle).optional(),
      execution_count: z.int().nonnegative().nullish(),
      outputs: z.array(OUTPUT).nullish(),
    }),
  ),
});

export function readIpynb(content: string, name: string): Notebook {
  const json = parseJson(content, name) as Record<string, unknown> | null;
  if (json?.nbformat !== 4) {
    throw new InputError(
      typeof json?.nbformat === "number"
        ? `${name} is in nbformat ${json.nbformat}, and Flowscope reads 4. Convert it with: jupyter nbconvert --to notebook --nbformat 4`
        : `${name} is not a notebook: it has no "nbformat": 4 at its top level.`,
    );
  }
  const isLater = Number(json.nbformat_minor) > KNOWN_MINOR && Array.isArray(json.cells);
  const known = isLater ? { ...json, cells: (json.cells as unknown[]).map(asKnownCell) } : json;
  const { data, error } = NOTEBOOK.safeParse(known);
  if (error) {
    const { path = [], message } = error.issues[0] ?? {};
    const [, position, ...inner] = path;
    const place = typeof position === "number" ? [`cell ${position + 1}`, z.core.toDotPath(inner)] : path;
    throw damaged(`${name}: ${place.filter(Boolean).join(", ")}`, message ?? "");
  }
  const list = memberOf(content, "cells");
  const parts = partsOf(content, list.start);
  const taken = new Set<string>();
  const cells = data.cells.map((one, position): Cell => {
    const { id, cell_type, source, metadata, attachments, execution_count, outputs } = one;
    // Older notebooks have no ids, and a cell that was copied by hand repeats one.
    const usable = typeof id === "string" && /^[\w-]{1,64}$/.test(id) && !taken.has(id);
    const read = {
      ...newCell(cell_type, source.replace(/\r\n?/g, "\n"), usable ? id : undefined),
      metadata,
      attachments,
      laterType: one[LATER_TYPE],
      count: execution_count ?? null,
      outputs: outputs ?? [],
    };
    taken.add(read.id);
    const { start, end } = parts[position] ?? list;
    const gap = parts[position + 1] && content.slice(end, parts[position + 1]?.start);
    return { ...read, stored: { format: "ipynb", text: content.slice(start, end), read, gap } };
  });
  const head = content.slice(0, parts[0]?.start ?? list.start + 1);
  const tail = content.slice(parts.at(-1)?.end ?? list.start + 1);
  const eol = /^\s*\{[ \t]*(\r?\n)/.exec(content)?.[1] ?? "";
  const { metadata } = data;
  return { cells, metadata, stored: { format: "ipynb", head, tail, eol, metadata } };
}

/** nbformat asks a reader to pass over the kinds of cell and output that a later minor version adds. */
function asKnownCell(cell: unknown): unknown {
  const found = object.safeParse(cell).data;
  if (typeof found?.cell_type !== "string") return cell;
  if (!/^(code|markdown|raw)$/.test(found.cell_type)) {
    const source = text.safeParse(found.source).data ?? "";
    return { id: found.id, cell_type: "raw", source, [LATER_TYPE]: found.cell_type };
  }
  if (!Array.isArray(found.outputs)) return cell;
  const outputs = found.outputs.map((output: { output_type?: unknown } | null) => {
    const type = output?.output_type;
    if (typeof type !== "string" || /^(stream|display_data|execute_result|error)$/.test(type)) return output;
    const note = `[An output of the kind "${type}", which Flowscope cannot show]`;
    return { output_type: "display_data", data: { "text/plain": note } };
  });
  return { ...found, outputs };
}

/** What has not changed keeps its bytes. The rest is laid out as Jupyter does it, in the file's own indentation. */
export function writeIpynb({ cells, metadata, stored }: Notebook): string {
  const blank = `${JSON.stringify({ cells: [], metadata, nbformat: 4, nbformat_minor: KNOWN_MINOR }, null, 1)}\n`;
  const own = stored?.format === "ipynb" ? stored : undefined;
  const eol = own?.eol ?? "\n";
  let frame = own ? own.head + own.tail : blank.replace(QUOTED_NUMBER, "$1");
  const unit = eol && (/\n([ \t]*)/.exec(frame.trimStart())?.[1] ?? "");
  const lineAt = (depth: number): string => eol + unit.repeat(depth);
  const json = (value: unknown, depth: number): string =>
    JSON.stringify(value, null, eol && "\t")
      .replace(/\n(\t*)/g, (_, tabs: string) => lineAt(depth + tabs.length))
      .replace(QUOTED_NUMBER, "$1");
  if (own && !isDeepStrictEqual(metadata, own.metadata))
    frame = withMembers(frame, { metadata: json(metadata, 1) });

  const minor = (parseJson(frame, "") as { nbformat_minor?: unknown }).nbformat_minor;
  const written = cells.map((cell, position) => {
    const kept = cell.stored?.format === "ipynb" ? cell.stored : undefined;
    const members = membersOf(cell, Number(minor) >= KNOWN_MINOR);
    const gap = position === cells.length - 1 ? "" : (kept?.gap ?? `,${lineAt(2)}`);
    // A cell of a later type has other members, which go with that type.
    if (!kept || (kept.read.laterType && cell.kind !== "raw"))
      return (
        json(
          mapValues(members, (value) => (value as () => unknown)()),
          2,
        ) + gap
      );
    const changes = changedMembers(kept.read, cell).map((key) => {
      const value = members[key]();
      return [key, value === undefined ? undefined : json(value, 3)] as const;
    });
    return withMembers(kept.text, Object.fromEntries(changes)) + gap;
  });

  const { start, end } = memberOf(frame, "cells");
  const inner = frame.slice(start + 1, end - 1);
  // The blanks inside the brackets, before the first cell and after the last.
  const before = own ? (/\[(\s*)$/.exec(own.head)?.[1] ?? "") : "";
  const [open, close] =
    before === "" && cells.length > 0 && (inner === "" || eol !== "")
      ? [lineAt(2), inner || lineAt(1)]
      : [before, inner.slice(before.length)];
  return frame.slice(0, start + 1) + open + written.join("") + close + frame.slice(end - 1);
}

type Member = "attachments" | "cell_type" | "execution_count" | "id" | "metadata" | "outputs" | "source";

/** Each is made on demand, since most saves need none. Undefined is a member that the cell must not have. */
function membersOf(cell: Cell, hasIds: boolean): Record<Member, () => unknown> {
  const isCode = cell.kind === "code";
  return {
    attachments: () => (isCode ? undefined : cell.attachments),
    cell_type: () => cell.kind,
    execution_count: () => (isCode ? cell.count : undefined),
    id: () => (hasIds ? cell.id : undefined),
    metadata: () => cell.metadata,
    outputs: () => (isCode ? cell.outputs.map((output) => writeOutput(output, cell.count)) : undefined),
    source: () => linesOf(cell.source),
  };
}

function changedMembers(read: Cell, cell: Cell): Member[] {
  const differs = (key: keyof Cell): boolean => !isDeepStrictEqual(read[key], cell[key]);
  const movesOutputs = (read.kind === "code") !== (cell.kind === "code");
  const changed: Record<Member, boolean> = {
    attachments: movesOutputs || differs("attachments"),
    cell_type: differs("kind"),
    execution_count: movesOutputs || differs("count"),
    id: differs("id"),
    metadata: differs("metadata"),
    outputs: movesOutputs || differs("count") || differs("outputs"),
    source: differs("source"),
  };
  return (Object.keys(changed) as Member[]).filter((key) => changed[key]);
}

export function writeOutput(output: Output, count: number | null): object {
  const { output_type } = output;
  if (output_type === "stream") return { name: output.name, output_type, text: linesOf(output.text) };
  if (output_type === "error") {
    return { ename: output.ename, evalue: output.evalue, output_type, traceback: output.traceback };
  }
  const data = mapValues(forSaving(output.data), (value, type) =>
    /^text\/|\+xml$/.test(type) ? linesOf(value as string) : value,
  );
  const execution_count = output_type === "execute_result" ? count : undefined;
  return { data, execution_count, metadata: output.metadata, output_type };
}

function parseJson(marked: string, name: string): unknown {
  const content = marked.replace(/^\uFEFF/, "");
  try {
    return JSON.parse(quoteInexact(content));
  } catch (error) {
    // JSON.parse often does not say where.
    const errors: ParseError[] = [];
    parse(content, errors, { disallowComments: true });
    const [first] = errors;
    if (!first) throw damaged(name, (error as Error).message);
    const before = content.slice(0, first.offset).split("\n");
    const what = printParseErrorCode(first.error).replace(/\B[A-Z]/g, " $&");
    const place = `${name}:${before.length}:${(before.at(-1)?.length ?? 0) + 1}`;
    throw damaged(place, `it is not JSON (${what.toLowerCase()})`);
  }
}

/** Python writes 64-bit ids and NaN, which `JSON.parse` would round or refuse, so they pass through as text. */
function quoteInexact(content: string): string {
  let [quoted, from] = ["", 0];
  for (const { 0: number, index } of outsideStrings(content, MAYBE_INEXACT)) {
    if (JSON.stringify(Number(number)) === number) continue;
    quoted += `${content.slice(from, index)}"\\u0000number ${number}"`;
    from = index + number.length;
  }
  return quoted + content.slice(from);
}

function damaged(place: string, reason: string): InputError {
  return new InputError(
    `${place}: ${reason}. The file was left as it is. Repair it in a text editor, or restore an earlier version.`,
  );
}

function linesOf(content: string): string[] {
  return content === "" ? [] : content.split(/(?<=\n)/);
}

function mapValues(data: MimeBundle, change: (value: unknown, type: string) => unknown): MimeBundle {
  return Object.fromEntries(Object.entries(data).map(([type, value]) => [type, change(value, type)]));
}
