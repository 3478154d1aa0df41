import type { ReactNode } from "react";
import type { TableColumn } from "./columns.ts";
import type { Grouping } from "./use-groups.ts";

const DIRECTIONS = [
  ["lower", "Lower is better"],
  ["higher", "Higher is better"],
] as const;

interface Props {
  columns: TableColumn[];
  grouping: Grouping;
  metric: string;
}

export function GroupChoice({ columns, grouping, metric }: Props): ReactNode {
  const { by, better } = grouping.question;
  const varying = columns.filter(({ kind, id }) => kind === "setting" || id === "campaign");
  const names = [...new Set([...varying.map(({ name }) => name), ...by])];
  if (names.length === 0) return null;
  const toggle = (name: string): void =>
    grouping.setBy(by.includes(name) ? by.filter((other) => other !== name) : [...by, name]);
  return (
    <div className="group-choice">
      <div role="group" aria-label="Group by">
        <span className="muted">Group by</span>
        {names.map((name) => (
          <button key={name} className="chip" aria-pressed={by.includes(name)} onClick={() => toggle(name)}>
            {name}
          </button>
        ))}
      </div>
      {grouping.active && (
        <div role="group" aria-label="Which is better">
          <span className="muted">For {metric}</span>
          {DIRECTIONS.map(([direction, label]) => (
            <button
              key={direction}
              className="chip"
              aria-pressed={direction === better}
              onClick={() => grouping.setBetter(direction === better ? null : direction)}
            >
              {label}
            </button>
          ))}
        </div>
      )}
    </div>
  );
}
