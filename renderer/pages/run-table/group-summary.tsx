import type { ReactNode } from "react";
import type { GroupsView } from "../../../engine/host/protocol.ts";
import { formatCount } from "../../kit/format.ts";
import { Problem } from "../../kit/problem.tsx";
import { openRuns } from "../../model/view-store.ts";
import { colourAt } from "./marks.ts";
import type { Grouping } from "./use-groups.ts";

const MAX_NAMED = 12;

export function GroupSummary({
  grouping: { groups: view, error, setReference },
}: {
  grouping: Grouping;
}): ReactNode {
  if (!view) return <Problem>{error}</Problem>;
  const { groups, findings, metric, reference } = view;
  return (
    <section className="group-summary scroll" aria-label="Groups" tabIndex={0}>
      <div className="findings" aria-live="polite">
        {findings.map((finding) => (
          <p key={finding}>{finding}</p>
        ))}
      </div>
      <Notes view={view} />
      <table className="table" aria-label="Groups">
        <thead>
          <tr>
            <th>group</th>
            <th>n</th>
            <th>final {metric}</th>
            <th>95% interval</th>
            <th>difference from the reference</th>
            <th>95% interval</th>
            <th>method</th>
          </tr>
        </thead>
        <tbody>
          {groups.map(({ label, finals, text, difference }, position) => (
            <tr key={position}>
              <th scope="row" style={{ borderLeftColor: colourAt(position) }}>
                <button
                  className="link"
                  title="Hold the other groups against this one"
                  disabled={finals.length === 0}
                  onClick={() => setReference(label)}
                >
                  {label}
                </button>
              </th>
              <td>{finals.length}</td>
              <td>{text.mean}</td>
              <td>{text.interval}</td>
              <td>{difference?.text.mean}</td>
              <td>{difference?.text.interval}</td>
              <td className="muted">{label === reference ? "reference" : difference?.method}</td>
            </tr>
          ))}
        </tbody>
      </table>
      <p className="notes muted">
        {view.leftOut.length === 0 && "No run was left out of a group. "}
        {groups.length > 2 && "Each interval holds for one comparison, and is not widened for their number."}
      </p>
    </section>
  );
}

function Notes({ view: { leftOut, cautions } }: { view: GroupsView }): ReactNode {
  if (leftOut.length + cautions.length === 0) return null;
  return (
    <ul className="notes" aria-label="Notes on the groups">
      {leftOut.map(({ reason, ids }) => (
        <li key={reason}>
          <span className="warn">
            Left out {formatCount(ids.length, "run")} ({reason}):
          </span>
          {ids.slice(0, MAX_NAMED).map((id) => (
            <button key={id} className="link" onClick={() => openRuns([id])}>
              {id}
            </button>
          ))}
          {ids.length > MAX_NAMED && " …"}
        </li>
      ))}
      {cautions.map((caution) => (
        <li key={caution} className="warn">
          {caution}
        </li>
      ))}
    </ul>
  );
}
