import type { ReactNode } from "react";
import type { EdgeLook } from "./picture.ts";

export type LegendEntry = [meaning: string, line: EdgeLook["line"], taken: EdgeLook["taken"]];

export function Legend({ entries }: { entries: LegendEntry[] }): ReactNode {
  return (
    <p className="graph-legend muted">
      {entries.map(([meaning, line, taken]) => (
        <span key={meaning}>
          <svg className="graph-edge" data-line={line} data-taken={taken} width={18} height={8} aria-hidden>
            <path d="M0,4H18" />
          </svg>{" "}
          {meaning}
        </span>
      ))}
    </p>
  );
}
