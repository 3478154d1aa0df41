// A report that compares versions of a campaign. It takes the overview's place for a run whose result has
// `criteria`.
import "./criteria.css";
import { Columns2 } from "lucide-react";
import type { ReactNode } from "react";
import type { Criterion } from "../../../engine/host/protocol.ts";
import { useQuery } from "../../connection/use-query.ts";
import { StateLabel } from "../../kit/state-label.tsx";
import { openRuns } from "../../model/view-store.ts";

export function CriteriaTable({ criteria }: { criteria: Criterion[] }): ReactNode {
  // They may have been deleted, or left out of an export.
  const { data: present } = useQuery(
    "presentRuns",
    criteria.flatMap(({ runs }) => runs),
  );
  const hasRuns = (ids: string[]): boolean =>
    ids.length > 0 && ids.every((id) => present?.includes(id) ?? true);
  return (
    <div className="criteria fill scroll">
      <table className="table" aria-label="Criteria">
        <thead>
          <tr>
            <th>Criterion</th>
            {criteria[0]?.cells.map(({ version }) => (
              <th key={version}>{version}</th>
            ))}
            <th>Holds in</th>
          </tr>
        </thead>
        <tbody>
          {criteria.map(({ number, name, cells, verdict, runs }) => (
            // The button's click reaches the row, so the keyboard opens it too.
            <tr key={number} onClick={() => hasRuns(runs) && openRuns(runs.slice(0, 2))}>
              <th scope="row">
                <button
                  className="link"
                  disabled={!hasRuns(runs)}
                  title={hasRuns(runs) ? "Open its runs side by side" : "Its runs are not here"}
                >
                  <span className="muted">{number}</span> {name} {hasRuns(runs) && <Columns2 />}
                </button>
              </th>
              {cells.map((cell) => (
                <Cell key={cell.version} {...cell} />
              ))}
              <td>
                <span className="criterion-verdict" data-verdict={verdict}>
                  {verdict}
                </span>
              </td>
            </tr>
          ))}
        </tbody>
      </table>
    </div>
  );
}

function Cell({ holds, measured }: Criterion["cells"][number]): ReactNode {
  return (
    <td>
      <div className="criterion-cell">
        <StateLabel state={holds ? "done" : "failed"}>{holds ? "holds" : "fails"}</StateLabel>
        <span>{measured}</span>
      </div>
    </td>
  );
}
