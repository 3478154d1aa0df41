import "./limit-fields.css";
import type { ReactNode } from "react";
import type { LimitName, Limits } from "../../../engine/host/protocol.ts";

const LIMIT_LABELS: Record<LimitName, string> = {
  tokens: "Tokens",
  cost: "Cost (US$)",
  coreHours: "Core-hours",
  tasks: "Tasks",
};
export const LIMIT_NAMES = Object.keys(LIMIT_LABELS) as LimitName[];

/** As they were typed, and only those that were touched. */
export type LimitEdits = Record<string, string>;

interface Props {
  names?: LimitName[] | undefined;
  limits: Limits;
  edits: LimitEdits;
  onChange: (edits: LimitEdits) => void;
}

export function LimitFields({ names = LIMIT_NAMES, limits, edits, onChange }: Props): ReactNode {
  return names.map((name) => (
    <label key={name} className="limit-field">
      {LIMIT_LABELS[name]}
      <input
        inputMode="decimal"
        placeholder="no limit"
        value={edits[name] ?? limits[name] ?? ""}
        onChange={(event) => onChange({ ...edits, [name]: event.target.value })}
      />
    </label>
  ));
}

/** What the host takes. A field that was emptied lifts its limit. */
export function typedLimits(edits: LimitEdits): LimitEdits {
  return Object.fromEntries(Object.entries(edits).map(([name, text]) => [name, text.trim() || "none"]));
}
