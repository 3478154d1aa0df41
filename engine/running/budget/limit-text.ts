import { LIMIT_NAMES, type LimitName, type Limits, type Meters } from "../../store/journal/budget-records.ts";

const FIGURES = new Intl.NumberFormat("en-US", {
  maximumSignificantDigits: 4,
  maximumFractionDigits: 0,
  roundingPriority: "morePrecision",
} as Intl.NumberFormatOptions);
const UNITS = { tokens: "token", coreHours: "core-hour", tasks: "task" };

export const OVERRUN =
  "The run is past a limit, and goes on calling a model from the campaign's own code or an action, which no limit can hold. Cancel it, or make such calls in a task or a graph's node.";

function figure(name: LimitName, amount: number): string {
  return `${name === "cost" ? "$" : ""}${FIGURES.format(amount)}`;
}

export function amountText(name: LimitName, amount: number): string {
  const unit = name === "cost" ? "" : ` ${UNITS[name]}${amount === 1 ? "" : "s"}`;
  return figure(name, amount) + unit;
}

export function noPriceText(models: string[]): string {
  const names = models.map((model) => JSON.stringify(model)).join(", ");
  return `The limit on cost cannot be kept, since prices.json has no price for the model ${names}.`;
}

/** Such as `1,250 of 1,000 tokens (250 over), 3 of 10 tasks`. */
export function metersText(limits: Limits, { used, reserved, unmeasured, unpriced }: Meters): string {
  const parts = LIMIT_NAMES.flatMap((name) => {
    const limit = limits[name];
    if (limit === undefined) return [];
    const ofCalls = name === "tokens" || name === "cost";
    const notes = [
      used[name] > limit && `${figure(name, used[name] - limit)} over`,
      name === "coreHours" && reserved > 0 && `${figure(name, reserved)} more reserved`,
      ofCalls && unmeasured > 0 && `${unmeasured} ${unmeasured === 1 ? "call" : "calls"} not measured`,
      name === "cost" && unpriced.length > 0 && `no price for ${unpriced.join(", ")}`,
    ].filter(Boolean);
    const noted = notes.length > 0 ? ` (${notes.join("; ")})` : "";
    return `${figure(name, used[name])} of ${amountText(name, limit)}${noted}`;
  });
  return parts.join(", ");
}
