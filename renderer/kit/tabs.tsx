import { useId, type KeyboardEvent, type ReactNode } from "react";
import { formatCount } from "./format.ts";

interface Props<Id extends string> {
  tabs: { id: Id; label: string; count?: number }[];
  current: Id;
  onChange: (id: Id) => void;
  /** The current tab's content. */
  children: ReactNode;
}

export function Tabs<Id extends string>({ tabs, current, onChange, children }: Props<Id>): ReactNode {
  const prefix = useId();
  const onKeyDown = ({ key }: KeyboardEvent): void => {
    const step = { ArrowLeft: -1, ArrowRight: 1 }[key];
    const next = step && tabs.at((tabs.findIndex(({ id }) => id === current) + step) % tabs.length);
    if (!next) return;
    onChange(next.id);
    document.getElementById(prefix + next.id)?.focus();
  };
  return (
    <div className="fill">
      <div className="tabs" role="tablist" onKeyDown={onKeyDown}>
        {tabs.map(({ id, label, count }) => (
          <button
            key={id}
            id={prefix + id}
            role="tab"
            aria-selected={id === current}
            tabIndex={id === current ? 0 : -1}
            onClick={() => onChange(id)}
          >
            {label} {count !== undefined && <span className="count">{formatCount(count)}</span>}
          </button>
        ))}
      </div>
      <div
        key={current}
        className="fill scroll"
        role="tabpanel"
        aria-labelledby={prefix + current}
        tabIndex={0}
      >
        {children}
      </div>
    </div>
  );
}
