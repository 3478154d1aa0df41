import type { Usage } from "../../../engine/host/protocol.ts";
import { formatCount } from "../../kit/format.ts";

export const NOT_MEASURED = "not measured";

export function formatTokens(count: number | null): string {
  return count === null ? NOT_MEASURED : formatCount(count);
}

/** A single call often costs less than a cent. */
export function formatCost(dollars: number): string {
  const digits = dollars > 0 && dollars < 1 ? { maximumSignificantDigits: 3 } : { maximumFractionDigits: 2 };
  return dollars.toLocaleString("en-US", { style: "currency", currency: "USD", ...digits });
}

/** What a sum leaves out is always said beside it. */
export function describeUsage(usage: Usage): string {
  const { calls, unmeasured, input, output, cached, reasoning, cost, unpriced } = usage;
  const part = (count: number | null, what: string): string =>
    count ? ` (${formatCount(count)} ${what})` : "";
  if (input === null && output === null) return `${formatCount(calls, "call")} · tokens ${NOT_MEASURED}`;
  return [
    formatCount(calls, "call"),
    input === null ? `input ${NOT_MEASURED}` : `${formatCount(input, "token")} in${part(cached, "cached")}`,
    output === null ? `output ${NOT_MEASURED}` : `${formatCount(output)} out${part(reasoning, "reasoning")}`,
    cost !== null && formatCost(cost),
    unmeasured > 0 && `${formatCount(unmeasured, "call")} ${NOT_MEASURED}`,
    unpriced > 0 && cost !== null && `${formatCount(unpriced, "call")} with no price`,
  ]
    .filter(Boolean)
    .join(" · ");
}
