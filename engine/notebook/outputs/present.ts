// Turns a cell's value into what can be shown: a table, a tree, a chart or a run's inspector, and always text.
// This runs in the kernel, and gives plain data within limits, so the window needs nothing more from a busy kernel.
import { inspect } from "node:util";
import { describeRun } from "../../client/describe-run.ts";
import { Run } from "../../client/run.ts";
import type { MimeBundle } from "../document/document.ts";
import { DISPLAY, isJsonType, RUNS, TREE } from "../document/formats.ts";
import { tableOf } from "./table.ts";
import { treeOf } from "./tree.ts";

const MAX_CHARACTERS = 20_000;

/** The forms in which a value can be shown. There is always text. */
export function present(value: unknown): MimeBundle {
  const own = (value as Record<symbol, unknown> | null | undefined)?.[DISPLAY];
  if (typeof own === "function") return { "text/plain": "[a rich output]", ...checked(own.call(value)) };
  const runs: unknown[] = Array.isArray(value) ? value : [value];
  if ([1, 2].includes(runs.length) && runs.every((run) => run instanceof Run)) {
    return { [RUNS]: { ids: runs.map(({ id }) => id) }, "text/plain": runs.map(describeRun).join("\n") };
  }
  const table = tableOf(value);
  if (table) return table;
  const whole = inspect(value, { depth: 4, breakLength: 100, maxStringLength: MAX_CHARACTERS / 2 });
  const text = whole.length > MAX_CHARACTERS ? `${whole.slice(0, MAX_CHARACTERS)}\n… and more` : whole;
  const opens =
    typeof value === "object" && value !== null && !(value instanceof Error) && text.includes("\n");
  return opens ? { [TREE]: treeOf(value), "text/plain": text } : { "text/plain": text };
}

/** Anything else would make the saved file invalid. */
function checked(bundle: unknown): MimeBundle {
  for (const [type, content] of Object.entries(bundle ?? {})) {
    if (typeof content === "string" || isJsonType(type)) continue;
    throw new TypeError(`The "${type}" form of a displayed value must be a string.`);
  }
  return bundle as MimeBundle;
}
