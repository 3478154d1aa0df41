import { InputError } from "../../system/input-error.ts";
import type { RunData } from "../../store/projection/rows.ts";
import { readable, readableArguments } from "../../store/projection/work-values.ts";
import type { Encoded } from "../../values/encoded.ts";
import { preview, toJson } from "../../values/inspect.ts";
import { pythonPreview } from "../../values/python-preview.ts";
import { childrenOf, shapeOf } from "../../values/shape.ts";
import type { MetricSeries, ValueRef } from "./answers.ts";
import { metricSeries } from "./metrics.ts";

export function valueAt(data: RunData, ref: ValueRef): Encoded {
  if (ref.of === "run")
    return readable(data, found(ref.part === "pause" ? data.run.pause?.value : data.run[ref.part]));
  if (ref.of === "earlier result") return readable(data, found(data.run.earlierResults[ref.index]).result);
  if (ref.of === "step") return readable(data, found(data.tables.get("steps", String(ref.step))?.[ref.part]));
  if (ref.of === "store") return readable(data, found(data.tables.get("storeWrites", ref.id)?.value));
  if (ref.of === "work") {
    const row = found(data.tables.get("work", ref.uid));
    return ref.part === "args" ? readableArguments(data, row) : readable(data, found(row[ref.part]));
  }
  const { attempts, fallback } = found(data.tables.get("decisions", ref.id));
  const proposal = attempts.find(({ attempt }) => attempt === ref.attempt)?.value;
  return readable(data, found(ref.attempt === null ? fallback : proposal));
}

/** Python's values are shown as Python prints them. */
export function previewFor({ run, tables }: RunData, ref: ValueRef): typeof preview {
  const python = ref.of === "work" && tables.get("work", ref.uid)?.python;
  return python || run.provenance?.runtime === "python" ? pythonPreview : preview;
}

/** `path` is made of positions. */
export function partAt(data: RunData, ref: ValueRef, path: number[]): Encoded {
  return path.reduce((node, position) => shapeOf(node).child(position)[1], valueAt(data, ref));
}

export function valueText(node: Encoded): string {
  const { kind, text, size } = shapeOf(node);
  if (kind !== "list" && kind !== "record" && kind !== "error") return text;
  const flat = kind === "list" && size > 0 && shapeOf(shapeOf(node).child(0)[1]).kind === "number";
  return JSON.stringify(toJson(node), null, flat ? 0 : 2);
}

export function valueCurve(node: Encoded): MetricSeries["points"] | null {
  const shape = shapeOf(node);
  if (shape.kind !== "list") return null;
  const items = childrenOf(shape).map(([, child]) => shapeOf(child));
  if (items.some(({ kind }) => kind !== "number")) return null;
  const rows = items.map(({ text }, step) => {
    const number = Number(text.replace(/(?<=\d)n$/, ""));
    return { name: "", step, value: Number.isFinite(number) ? number : text, at: 0, cycle: null };
  });
  return metricSeries(rows)[0]?.points ?? null;
}

function found<T>(value: T | undefined): T {
  if (value === undefined) throw new InputError("This run has not recorded that value.");
  return value;
}
