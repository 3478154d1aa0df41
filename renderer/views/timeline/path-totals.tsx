import { ChevronDown } from "lucide-react";
import { useId, type ReactNode } from "react";
import type { Cause } from "../../../engine/host/protocol.ts";
import { useQuery } from "../../connection/use-query.ts";
import { formatDuration } from "../../kit/format.ts";
import type { Column } from "../../model/column.ts";
import { selectWork } from "../../model/view-store.ts";
import { CAUSES } from "./causes.ts";

const LIVE_MS = 500;

/** Why the run took as long as it did. It is the legend of the critical path's lane too. */
export function PathTotals({ column: { momentId, live, side } }: { column: Column }): ReactNode {
  const refresh = { everyMs: live ? LIVE_MS : undefined };
  const { data: path, error } = useQuery("criticalPath", [momentId, live], refresh);
  const list = useId();
  if (!path) return <p className="path-totals muted">{error ?? "Finding the critical path…"}</p>;
  const total = Object.values(path.totals).reduce((sum, ms) => sum + ms);
  const percent = (ms: number): string => {
    const share = (100 * ms) / (total || 1);
    return share > 0 && share < 0.5 ? "<1%" : `${Math.round(share)}%`;
  };
  return (
    <div className="path-totals" role="group" aria-label="Critical path">
      <button className="link" popoverTarget={list} title="Show what the time went to">
        Critical path <strong>{formatDuration(total)}</strong> <ChevronDown />
      </button>
      <ul>
        {(Object.entries(path.totals) as [Cause, number][]).map(([cause, ms]) => (
          <li key={cause} title={percent(ms)}>
            <Swatch cause={cause} />
            <span className="muted">{CAUSES[cause]}</span> {ms === 0 ? "0 ms" : formatDuration(ms)}
          </li>
        ))}
      </ul>
      <div id={list} popover="auto" className="path-shares" tabIndex={0}>
        <table className="table" aria-label="The critical path by name, the longest first">
          <thead>
            <tr>
              <th>On the critical path</th>
              <th>Spent</th>
              <th className="figure">Time</th>
              <th className="figure">Share</th>
            </tr>
          </thead>
          <tbody>
            {path.shares.map(({ cause, kind, name, ms, id }) => (
              <tr key={`${cause} ${kind} ${name}`}>
                <td>
                  <span className="muted">{kind}</span>{" "}
                  <button
                    className="link"
                    title="Select the one with the longest stretch"
                    popoverTarget={list}
                    onClick={() => selectWork(side, id)}
                  >
                    {name}
                  </button>
                </td>
                <td>
                  <Swatch cause={cause} />
                  {CAUSES[cause]}
                </td>
                <td className="figure">{formatDuration(ms)}</td>
                <td className="figure">{percent(ms)}</td>
              </tr>
            ))}
          </tbody>
        </table>
      </div>
    </div>
  );
}

function Swatch({ cause }: { cause: Cause }): ReactNode {
  return <i className="swatch" style={{ background: `var(--${cause})` }} />;
}
