import { useId, type KeyboardEvent, type ReactNode } from "react";
import { formatCount } from "./format.ts";

interface Props<Id extends string> {
  tabs: { id: Id; label: string; count?: number }[];
  current: Id;
  onChange: (id: Id) => void;
  className?: string;
  /** Shares the row with the tabs. */
  beside?: ReactNode;
  /** The content has parts that outlive a change of tab, and does its own scrolling. */
  keepContent?: boolean;
  /** The current tab's content. */
  children: ReactNode;
}

export function Tabs<Id extends string>(props: Props<Id>): ReactNode {
  const { tabs, current, onChange, className = "", beside, keepContent, children } = props;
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
      <div className={`tabs ${className}`}>
        <div role="tablist" onKeyDown={onKeyDown}>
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
        {beside}
      </div>
      <div
        key={keepContent ? null : current}
        className={keepContent ? "fill" : "fill scroll"}
        role="tabpanel"
        aria-labelledby={prefix + current}
        tabIndex={keepContent ? undefined : 0}
      >
        {children}
      </div>
    </div>
  );
}
