import "./meters.css";
import type { ReactNode } from "react";
import type { LimitName, Meters as Reading, RunOverview } from "../../../engine/host/protocol.ts";
import { formatCount, formatNumber } from "../../kit/format.ts";
import { LIMIT_NAMES } from "../../widgets/settings/limit-fields.tsx";

const UNITS = { tokens: "tokens", cost: "cost", coreHours: "core-hours", tasks: "tasks" };

/** What a run has used of each limit that it has. `children` end the row. */
export function Meters({ run, children }: { run: RunOverview; children: ReactNode }): ReactNode {
  const { limits, meters } = run;
  const names = LIMIT_NAMES.filter((name) => limits[name] !== undefined);
  if (!meters || names.length === 0) return null;
  const ofCalls = names.includes("tokens") || names.includes("cost");
  return (
    <div className="meters" role="group" aria-label="Limits">
      {names.map((name) => (
        <Meter key={name} name={name} limit={limits[name] ?? 0} reading={meters} />
      ))}
      {ofCalls && meters.unmeasured > 0 && (
        <span className="warn">{formatCount(meters.unmeasured, "call")} not measured</span>
      )}
      {names.includes("cost") && meters.unpriced.length > 0 && (
        <span className="warn">no price for {meters.unpriced.join(", ")}</span>
      )}
      {meters.holding && run.status === "running" && <strong className="warn">new work is held</strong>}
      {meters.overrun && <strong className="bad">calls outside tasks and steps cannot be held</strong>}
      {children}
    </div>
  );
}

function Meter({ name, limit, reading }: { name: LimitName; limit: number; reading: Reading }): ReactNode {
  const used = reading.used[name];
  const reserved = name === "coreHours" ? reading.reserved : 0;
  const figure = (amount: number): string =>
    (name === "cost" ? "$" : "") + (Number.isInteger(amount) ? formatCount(amount) : formatNumber(amount, 4));
  const width = (amount: number): string => `${limit > 0 ? Math.min(100, (100 * amount) / limit) : 100}%`;
  const text = [
    `${figure(used)} of ${figure(limit)}${name === "cost" ? "" : ` ${UNITS[name]}`}`,
    used > limit && `${figure(used - limit)} over`,
    reserved > 0 && `${figure(reserved)} reserved`,
  ]
    .filter(Boolean)
    .join(", ");
  return (
    <span
      className="meter"
      role="meter"
      aria-label={UNITS[name]}
      aria-valuenow={Math.min(used, limit)}
      aria-valuemin={0}
      aria-valuemax={limit}
      aria-valuetext={text}
      data-full={used >= limit}
    >
      <span className="meter-track">
        <i className="meter-reserved" style={{ width: width(used + reserved) }} />
        <i style={{ width: width(used) }} />
      </span>
      {text}
    </span>
  );
}
