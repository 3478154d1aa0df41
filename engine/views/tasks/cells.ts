// A task's fields as the table shows, sorts and filters them.
import { isInputError } from "../../system/input-error.ts";
import type { RunData, WorkRow } from "../../store/projection/rows.ts";
import { sourceOf } from "../../store/projection/work-values.ts";
import { tagged, type Encoded } from "../../values/encoded.ts";
import { preview } from "../../values/inspect.ts";
import { pythonPreview } from "../../values/python-preview.ts";
import { scalarOf } from "./field-value.ts";
import { argumentFields, resultFields, type Fields } from "./fields.ts";
import type { FieldCell } from "./protocol.ts";
import { skim } from "./skim.ts";

const PREVIEW_ROOM = 60;

export interface Cells {
  byPath: Map<string, FieldCell>;
  /** False while an argument is a future with no value. */
  settled: boolean;
}

export function cellsOf(data: RunData, row: WorkRow): Cells {
  const cells: Cells = { byPath: new Map(), settled: true };
  const fill = (index: number): Encoded => {
    const source = sourceOf(data, row, index);
    if (source) return skim(data.values, source.result);
    cells.settled &&= row.finished !== null;
    return { $: "opaque", text: `[result of ${row.dependencies[index]}]` };
  };
  const add = (part: string, fields: () => Fields): void => {
    try {
      for (const [path, node] of fields()) {
        cells.byPath.set(path, cellOf(node, row.python));
        // Many tasks are given files of one name, such as POSCAR.
        const hash = part === "args" ? hashOfFile(node) : undefined;
        if (hash !== undefined) cells.byPath.set(`${path}.hash`, { preview: hash.slice(0, 8) });
      }
    } catch (error) {
      // One lost file must not cost the whole table. The task's details name it.
      if (!isInputError(error)) throw error;
      cells.byPath.set(part, { preview: "cannot be read" });
      cells.settled = false;
    }
  };
  add("args", () => argumentFields(skim(data.values, row.args, fill), row.parameters));
  if (row.state === "done" && row.kind !== "service")
    add("result", () => resultFields(skim(data.values, row.result)));
  return cells;
}

/** NaN is a number here, and anything else is not. */
export function numberIn(cell: FieldCell | undefined): number | undefined {
  if (typeof cell === "number") return cell;
  return typeof cell === "object" && cell !== null && "numeral" in cell ? Number(cell.numeral) : undefined;
}

export function textOf(cell: FieldCell): string {
  if (typeof cell !== "object" || cell === null) return String(cell);
  return "numeral" in cell ? cell.numeral : cell.preview;
}

export function isPreview(cell: FieldCell | undefined): cell is { preview: string } {
  return typeof cell === "object" && cell !== null && "preview" in cell;
}

function hashOfFile(node: Encoded): string | undefined {
  const tag = tagged(node);
  return tag?.$ === "custom" && tag.type === "file" ? (tag.data as { hash?: string }).hash : undefined;
}

function cellOf(node: Encoded, python: boolean): FieldCell {
  const tag = tagged(node);
  const scalar = tag?.$ === "opaque" ? undefined : scalarOf(node);
  return scalar === undefined ? { preview: (python ? pythonPreview : preview)(node, PREVIEW_ROOM) } : scalar;
}
