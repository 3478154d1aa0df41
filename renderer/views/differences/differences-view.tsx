// Every difference between two runs, by kind, with the tolerance within which numbers count as equal.
import "./differences.css";
import { useState, type ReactNode } from "react";
import type { Difference } from "../../../engine/host/protocol.ts";
import { useQuery } from "../../connection/use-query.ts";
import { formatCount } from "../../kit/format.ts";
import { Problem } from "../../kit/problem.tsx";
import type { Column } from "../../model/column.ts";
import { useParam } from "../../model/view-store.ts";
import { showDifference, SideValue } from "../../panes/verdict/difference.tsx";
import { parseTolerance, TOLERANCES, useTolerance } from "../../model/tolerance.ts";

const MAX_FOLDED_ROWS = 6;

const AREAS: [Difference["area"], title: string][] = [
  ["settings", "Settings"],
  ["work", "Work, earliest first"],
  ["result", "Result"],
  ["metrics", "Metrics"],
  ["state", "State by step"],
  ["spans", "Other spans, by count"],
  ["duration", "Durations"],
  ["ignored", "Paths that the campaign ignores"],
  ["unshared", "Keys that only one result has"],
];

export function DifferencesView({ columns: [left, right] }: { columns: Column[] }): ReactNode {
  const tolerance = useTolerance();
  const { data, error } = useQuery(
    "compare",
    left && right ? [left.momentId, right.momentId, tolerance] : null,
  );
  const all = data ? [...data.differences, ...data.notes] : [];
  const areas = AREAS.map(([area, title]) => ({ area, title, rows: all.filter((row) => row.area === area) }));
  const quiet = areas.slice(0, 5).filter(({ rows }) => rows.length === 0);
  return (
    <div className="fill">
      <header className="heading tolerances">
        <h2>Tolerance for numbers</h2>
        {TOLERANCES.map((kind) => (
          <ToleranceInput key={kind} kind={kind} />
        ))}
      </header>
      <Problem>{error}</Problem>
      {data && (
        <div className="scroll" tabIndex={0} role="group" aria-label="Differences">
          <table className="table differences">
            <thead>
              <tr>
                <th>Where</th>
                {[left, right].map((column, side) => (
                  <th key={side} data-side={side} className="clip">
                    {column?.label}
                  </th>
                ))}
              </tr>
            </thead>
            {areas.map((area) => area.rows.length > 0 && <Area key={area.area} {...area} />)}
          </table>
          <p className="muted differences-note">
            {quiet.length > 0 &&
              `No difference${data.verdict === "same so far" ? " so far" : ""} in: ${quiet.map(({ area }) => area).join(", ")}. `}
            Only the work and the result count towards the verdict.
            {data.truncated && " Each kind is cut short after its first 200; an export as CSV has them all."}
          </p>
        </div>
      )}
    </div>
  );
}

function Area({ area, title, rows }: { area: string; title: string; rows: Difference[] }): ReactNode {
  const [open, setOpen] = useState(false);
  const shown = open || area === "settings" ? rows : rows.slice(0, MAX_FOLDED_ROWS);
  return (
    <tbody aria-label={title}>
      <tr>
        <th colSpan={3} scope="rowgroup">
          {title} <span className="count">{rows.length}</span>
        </th>
      </tr>
      {shown.map((row, position) => (
        <tr key={position}>
          <td>
            {row.uids ? (
              <button className="link" title="Select it in both runs" onClick={() => showDifference(row)}>
                {row.where}
              </button>
            ) : (
              row.where
            )}
            {row.uids && <span className="muted"> {[...new Set(row.uids)].filter(Boolean).join(" · ")}</span>}
          </td>
          <td>
            <SideValue text={row.left} />
          </td>
          <td>
            <SideValue text={row.right} />
          </td>
        </tr>
      ))}
      {shown.length < rows.length && (
        <tr>
          <td colSpan={3}>
            <button className="link" onClick={() => setOpen(true)}>
              Show {formatCount(rows.length - shown.length)} more
            </button>
          </td>
        </tr>
      )}
    </tbody>
  );
}

function ToleranceInput({ kind }: { kind: (typeof TOLERANCES)[number] }): ReactNode {
  const [text, setText] = useParam(kind);
  const wrong = Number.isNaN(parseTolerance(text));
  return (
    <>
      {wrong && (
        <span className="bad clip" role="alert">
          Give a number of 0 or more, such as 0.001 or 1e-9.
        </span>
      )}
      <label>
        {kind}
        <input
          value={text ?? ""}
          placeholder="exact"
          aria-invalid={wrong}
          spellCheck={false}
          onChange={(event) => setText(event.target.value)}
        />
      </label>
    </>
  );
}
