import { parse, printParseErrorCode, type ParseError } from "jsonc-parser";
import { z } from "zod";
import { InputError } from "../../system/input-error.ts";
import { newCell, type Cell, type MimeBundle, type Notebook, type Output } from "../document/document.ts";
import { forSaving } from "../document/formats.ts";

const STRING_OR_LONG_INTEGER = /"[^"\\]*(?:\\.[^"\\]*)*"|(?<![\d.])-?\d{16,}(?![\d.eE])/g;
const QUOTED_INTEGER = /"\\u0000integer (-?\d+)"/g;

const text = z.union([z.string(), z.array(z.string()).transform((lines) => lines.join(""))], {
  error: "expected text, or a list of lines",
});
// Not z.record, which would copy it and drop a key named __proto__.
const object = z.custom<Record<string, unknown>>(
  (value) => typeof value === "object" && value !== null && !Array.isArray(value),
  "expected an object",
);
const metadata = object.default(() => ({}));
const isText = (type: string): boolean => !/^application\/(.*\+)?json$/.test(type);
const bundle = object.transform((data, context) =>
  mapValues(data, (value, type) => {
    if (!isText(type)) return value;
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
const NOTEBOOK = z.looseObject({
  metadata,
  cells: z.array(
    z.looseObject({
      id: z.unknown().optional(),
      cell_type: z.enum(["code", "markdown", "raw"]),
      source: text,
      metadata,
      attachments: z.record(z.string(), bundle).optional(),
      execution_count: z.int().nonnegative().nullish(),
      outputs: z.array(OUTPUT).nullish(),
    }),
  ),
});

export function readIpynb(content: string, name: string): Notebook {
  const json = parseJson(content, name) as { nbformat?: unknown } | null;
  if (json?.nbformat !== 4) {
    throw new InputError(
      typeof json?.nbformat === "number"
        ? `${name} is in nbformat ${json.nbformat}, and Flowscope reads 4. Convert it with: jupyter nbconvert --to notebook --nbformat 4`
        : `${name} is not a notebook: it has no "nbformat": 4 at its top level.`,
    );
  }
  const { data, error } = NOTEBOOK.safeParse(json);
  if (error) {
    const { path = [], message } = error.issues[0] ?? {};
    const [, position, ...inner] = path;
    const place = typeof position === "number" ? [`cell ${position + 1}`, z.core.toDotPath(inner)] : path;
    throw damaged(`${name}: ${place.filter(Boolean).join(", ")}`, message ?? "");
  }
  const taken = new Set<string>();
  const { cells: stored, metadata, nbformat: _major, nbformat_minor: _minor, ...unknown } = data;
  const cells = stored.map((one): Cell => {
    const { id, cell_type, source, metadata, attachments, execution_count, outputs, ...unknown } = one;
    // Older notebooks have no ids, and a cell that was copied by hand repeats one.
    const usable = typeof id === "string" && /^[\w-]{1,64}$/.test(id) && !taken.has(id);
    const cell = newCell(cell_type, source.replace(/\r\n?/g, "\n"), usable ? id : undefined);
    taken.add(cell.id);
    return {
      ...cell,
      metadata,
      attachments,
      unknown,
      count: execution_count ?? null,
      outputs: outputs ?? [],
    };
  });
  return { cells, metadata, unknown };
}

/** Laid out as Jupyter does it, so that a file that both have saved diffs well. */
export function writeIpynb({ cells, metadata, unknown }: Notebook): string {
  const json = { cells: cells.map(writeCell), metadata, nbformat: 4, nbformat_minor: 5, ...unknown };
  return `${JSON.stringify(json, null, 1).replace(QUOTED_INTEGER, "$1")}\n`;
}

function writeCell({ id, kind, source, metadata, count, outputs, attachments, unknown }: Cell): object {
  return {
    attachments: kind === "code" ? undefined : attachments,
    cell_type: kind,
    execution_count: kind === "code" ? count : undefined,
    id,
    metadata,
    outputs: kind === "code" ? outputs.map((output) => writeOutput(output, count)) : undefined,
    source: linesOf(source),
    ...unknown,
  };
}

function writeOutput(output: Output, count: number | null): object {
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

function parseJson(content: string, name: string): unknown {
  try {
    return JSON.parse(content.replace(STRING_OR_LONG_INTEGER, quoteIfInexact));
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

/** Python keeps a 64-bit id exactly, and a JavaScript number does not, so it passes through as text. */
function quoteIfInexact(token: string): string {
  return token.startsWith('"') || String(Number(token)) === token ? token : `"\\u0000integer ${token}"`;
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
