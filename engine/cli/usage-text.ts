import { isInputError } from "../system/input-error.ts";
import type { RunData } from "../store/projection/rows.ts";
import { readPrices } from "../store/usage/prices.ts";
import { runUsage, type RunUsage, type Usage } from "../store/usage/usage.ts";
import { allSpans } from "../views/spans/work-spans.ts";
import { say, table } from "./terminal.ts";
import { DiskFiles } from "../store/journal/disk-files.ts";

const MAX_ROWS = 20;

/** A fault in the prices costs only the cost. */
export function usageOf(workspace: string, data: RunData): RunUsage {
  const spans = data.tables.all("spans").length > 0 ? allSpans(data) : [];
  const unpriced = runUsage(spans);
  try {
    return unpriced.run.calls > 0 ? runUsage(spans, readPrices(new DiskFiles(workspace))) : unpriced;
  } catch (error) {
    if (!isInputError(error)) throw error;
    say(error.message);
    return unpriced;
  }
}

export function usageText({ run, nodes, cycles }: RunUsage): string {
  const row = (label: string, { calls, unmeasured, input, output, cost, unpriced }: Usage): string[] => [
    label,
    unmeasured > 0 ? `${calls} (${unmeasured} not measured)` : String(calls),
    ...[input, output].map((count) => String(count ?? "not measured")),
    cost === null
      ? ""
      : `$${Number(cost.toPrecision(4))}${unpriced > 0 ? ` (${unpriced} with no price)` : ""}`,
  ];
  const rows = (kind: string, parts: Record<string, Usage>): string[][] => {
    const entries = Object.entries(parts);
    const more = entries.length > MAX_ROWS ? [[`… more ${kind}s in --json`]] : [];
    return [...entries.slice(0, MAX_ROWS).map(([name, usage]) => row(`${kind} ${name}`, usage)), ...more];
  };
  const heading = ["MODEL CALLS", "CALLS", "INPUT TOKENS", "OUTPUT TOKENS", run.cost === null ? "" : "COST"];
  return table([heading, row("run", run), ...rows("node", nodes), ...rows("cycle", cycles)]);
}
