import { Content, List, Root, Trigger } from "@radix-ui/react-tabs";
import type { ReactNode } from "react";
import { formatCount } from "./format.ts";

interface Props<Id extends string> {
  tabs: { id: Id; label: string; count?: number }[];
  current: Id;
  onChange: (id: Id) => void;
  className?: string;
  /** The content has parts that outlive a change of tab, and does its own scrolling. */
  keepContent?: boolean;
  /** The current tab's content. */
  children: ReactNode;
}

export function Tabs<Id extends string>(props: Props<Id>): ReactNode {
  const { tabs, current, onChange, className = "", keepContent, children } = props;
  // Not `onValueChange`, which a click calls twice, and a click on the current tab never. Each call may be a step for Back.
  return (
    <Root className="fill" value={current}>
      <div className={`tabs ${className}`}>
        <List>
          {tabs.map(({ id, label, count }) => (
            <Trigger
              key={id}
              value={id}
              onClick={() => onChange(id)}
              onFocus={({ target }) => id !== current && target.matches(":focus-visible") && onChange(id)}
            >
              {label} {count !== undefined && <span className="count">{formatCount(count)}</span>}
            </Trigger>
          ))}
        </List>
      </div>
      <Content
        key={keepContent ? null : current}
        value={current}
        className={keepContent ? "fill" : "fill scroll"}
        tabIndex={keepContent ? undefined : 0}
      >
        {children}
      </Content>
    </Root>
  );
}
