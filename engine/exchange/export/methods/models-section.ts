import { groupBy } from "../../../system/group-by.ts";
import type { Files } from "../../../store/journal/files.ts";
import type { RunData, SpanRow } from "../../../store/projection/rows.ts";
import { factOf } from "../../../telemetry/conventions.ts";
import { readPrices } from "../../../store/usage/prices.ts";
import { modelCalls, sumUsage } from "../../../store/usage/usage.ts";
import { allSpans } from "../../../views/spans/work-spans.ts";
import { counted } from "../../../system/counted.ts";
import { code, table } from "./markdown.ts";

const ABOUT = ["provider", "requestModel", "responseModel", "temperature"] as const;

export function modelsSection(data: RunData, workspace: Files): string[] {
  const calls = data.tables.all("spans").length === 0 ? [] : modelCalls(allSpans(data));
  if (calls.length === 0)
    return [
      "## Models",
      "No call of a language model was recorded. Only those made through LangChain or OpenTelemetry are.",
    ];
  const about = ({ attributes }: SpanRow): string[] =>
    ABOUT.map((fact) => factOf(attributes, fact)).map((value) =>
      value == null ? "not recorded" : code(typeof value === "string" ? value : JSON.stringify(value)),
    );
  const tokens = (count: number | null): string => (count === null ? "not measured" : counted(count));
  const rows = [...groupBy(calls, (call) => String(about(call))).values()].map((group) => {
    const { input, output } = sumUsage(group);
    return [...about(group[0]), counted(group.length), tokens(input), tokens(output)];
  });
  const { unmeasured, unpriced, cost } = sumUsage(calls, readPrices(workspace));
  const inherited = data.run.fork ? calls.filter(({ at }) => at < data.run.started).length : 0;
  const notes = [
    "Every recorded call counts, also those that failed, were rejected, or were made again by a resume.",
    inherited > 0 && `The parent of this fork made ${counted(inherited)} of them.`,
    unmeasured > 0 &&
      `${counted(unmeasured, "call")} did not report all tokens, so the sums are lower bounds.`,
    cost !== null &&
      `At the workspace's prices they cost US$${Number(cost.toPrecision(4))}${unpriced > 0 ? `, without ${counted(unpriced, "call")} that no price covers` : ""}.`,
  ];
  return [
    "## Models",
    table(
      [
        "Provider",
        "Model asked for",
        "Model that answered",
        "Temperature",
        "Calls",
        "Input tokens",
        "Output tokens",
      ],
      rows,
    ),
    notes.filter(Boolean).join(" "),
  ];
}
