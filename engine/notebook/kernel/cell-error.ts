import path from "node:path";
import { fileURLToPath } from "node:url";
import { inspect } from "node:util";
import { distDir } from "../../system/installation.ts";
import type { ErrorPlace, Output } from "../document/document.ts";
import type { CellRequest } from "./messages.ts";
import { OWN, SCOPE } from "./plain-cell.ts";

const MAX_CAUSES = 5;
const FRAME = /^\s+at (?:async )?(?:(.*?) \()?(.+?):(\d+):(\d+)\)?$/gm;
const EXPORT_IT = "In a notebook: define it in a cell of its own, with export before it.";
/** The engine's messages speak of files and campaigns. These say what the same fix is in a notebook. */
const HINTS: [RegExp, string][] = [
  [/is defined inside a function/, EXPORT_IT],
  [/is in a cell without export/, EXPORT_IT],
  [
    /asks for the backend/,
    "In a notebook, declare a variable such as: const backends = { compute: processes() }",
  ],
  [
    /was called outside a run|is called at the top level of a module/,
    "A cell with export is loaded again by every worker, so it only defines things. Move the call to a cell without export.",
  ],
];

/** Turns what was thrown into an output that names cells and their lines. */
export class CellErrors {
  /** By the name that stack traces have for a cell's code. */
  private readonly cells = new Map<
    string,
    { request: CellRequest; lineAt(line: number, column: number): number }
  >();
  /** A rejection from a timer, a file or a worker has no cell in its stack, so each `await` adds its own line. */
  private readonly passed = new WeakMap<object, ErrorPlace[]>();

  constructor(private readonly workspace: string) {}

  register(name: string, request: CellRequest, lineAt = (line: number, _column: number) => line): void {
    this.cells.set(name, { request, lineAt });
  }

  /** Notes that an error went through a line of a cell, and gives it back. */
  through<Thrown>(error: Thrown, request: CellRequest, line: number): Thrown {
    if (typeof error === "object" && error !== null)
      this.passed.set(error, [...(this.passed.get(error) ?? []).slice(0, 20), cellPlace(request, line)]);
    return error;
  }

  output(thrown: unknown): Output {
    const error = thrown instanceof Error ? thrown : undefined;
    const ename = error ? (error.name === "Error" ? error.constructor.name : String(error.name)) : "Thrown";
    const message = this.tidy(error ? String(error.message) : inspect(thrown));
    const hint = HINTS.find(([pattern]) => pattern.test(message))?.[1];
    const evalue = [message, ...causesOf(error), ...(hint ? [hint] : [])].join("\n").slice(0, 20_000);
    const places = error ? this.placesOf(error) : [];
    const traceback = [`${ename}: ${evalue}`, ...places.map(({ label }) => `    at ${label}`)];
    return { output_type: "error", ename, evalue, traceback, places };
  }

  /** A stack that the user prints has the lines of compiled code. This gives it the cells' own. */
  relocate(text: string): string {
    return text.replace(/(<cell \d+>):(\d+):(\d+)/g, (whole, name: string, line: string, column: string) => {
      const cell = this.cells.get(name);
      return cell ? cellPlace(cell.request, cell.lineAt(Number(line), Number(column))).label : whole;
    });
  }

  private tidy(message: string): string {
    let text = message
      .replaceAll(`${SCOPE}.`, "")
      .replaceAll(`${OWN}.`, "")
      .replace(/ENOENT.*<cell \d+>'/, "its class is in a cell without export, so a worker cannot load it.");
    for (const [name, { request }] of this.cells)
      if (path.isAbsolute(name)) text = text.replaceAll(name, `cell ${request.position}`);
    return text;
  }

  private placesOf(error: Error): ErrorPlace[] {
    const stack = String(error.stack);
    // V8 puts the place of a syntax error above its message.
    const framed = stack.replace(/^(<cell \d+>:\d+)\n/, "    at $1:999\n");
    const places = [...framed.matchAll(FRAME)].flatMap(([, , where = "", line, column]): ErrorPlace[] => {
      const file = where.startsWith("file:") ? fileURLToPath(where) : where;
      const cell = this.cells.get(file);
      if (cell) return [cellPlace(cell.request, cell.lineAt(Number(line), Number(column)))];
      if (!path.isAbsolute(file) || file.startsWith(distDir) || /[\\/]node_modules[\\/]/.test(file))
        return [];
      const name = path.relative(this.workspace, file);
      return [{ label: `${name}:${line}`, file: name, line: Number(line) }];
    });
    const all = [...places, ...(this.passed.get(error) ?? [])];
    this.passed.delete(error);
    return [...new Map(all.map((place) => [place.label, place])).values()];
  }
}

function cellPlace({ cell, position }: CellRequest, line: number): ErrorPlace {
  return { label: `cell ${position}, line ${line}`, cell, line };
}

function causesOf(error: Error | undefined, depth = 0): string[] {
  if (!(error?.cause instanceof Error) || depth === MAX_CAUSES) return [];
  const own = error.message.includes(error.cause.message) ? [] : [`Caused by ${String(error.cause)}`];
  return [...own, ...causesOf(error.cause, depth + 1)];
}
