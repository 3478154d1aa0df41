import "./verdict.css";
import { ChevronDown, Equal, EqualNot } from "lucide-react";
import { useId, type ReactNode } from "react";
import type { Comparison, Difference } from "../../engine/host/protocol.ts";
import { useQuery } from "../host/use-query.ts";
import { formatCount } from "../kit/format.ts";
import type { Column } from "../runs/column.ts";
import { changeView } from "../view/store.ts";

const TITLES: Record<Comparison["verdict"], string> = {
  same: "The same",
  "same so far": "The same so far",
  different: "Different",
  unrelated: "Nothing in common",
};

export function Verdict({ left, right }: { left: Column; right: Column }): ReactNode {
  const { data: comparison, error } = useQuery("compare", [left.run.id, right.run.id]);
  const list = useId();
  if (!comparison) return <div className="verdict muted">{error ?? "Comparing…"}</div>;
  const { verdict, differences, notes, agreeing, truncated } = comparison;
  const [first] = differences;
  const agreement = `${formatCount(agreeing, "component")} ${agreeing === 1 ? "agrees" : "agree"}`;
  return (
    <section className="verdict" aria-label="Verdict" data-verdict={verdict}>
      <strong role="status">
        {first ? <EqualNot /> : <Equal />}
        {TITLES[verdict]}
      </strong>
      {verdict === "different" && first ? (
        <button className="first-difference clip" title="Show it in both runs" onClick={() => show(first)}>
          First at {first.where}: <Side text={first.left} /> against <Side text={first.right} />
        </button>
      ) : (
        <span className="clip">
          {verdict === "unrelated" ? "These runs share no component." : agreement}
          {verdict === "same" && ", and so do the results"}
        </span>
      )}
      <button className="button" popoverTarget={list}>
        {formatCount(differences.length, "difference")}, {formatCount(notes.length, "note")} <ChevronDown />
      </button>
      <div id={list} popover="auto" className="differences" tabIndex={0}>
        <table className="table">
          <thead>
            <tr>
              <th>Kind</th>
              <th>Where</th>
              <th>{left.label}</th>
              <th>{right.label}</th>
            </tr>
          </thead>
          <Rows title="Differences in work and result, earliest first" rows={differences} list={list} />
          <Rows title="Notes, which do not count against agreement" rows={notes} list={list} />
        </table>
        {truncated && <p className="muted">Each kind is cut short after its first 200.</p>}
      </div>
    </section>
  );
}

function Rows({ title, rows, list }: { title: string; rows: Difference[]; list: string }): ReactNode {
  return (
    <tbody>
      <tr>
        <th colSpan={4} scope="rowgroup">
          {title} <span className="count">{rows.length}</span>
        </th>
      </tr>
      {rows.map((row, position) => (
        <tr key={position}>
          <td className="muted">{row.area}</td>
          <td>
            {row.uids ? (
              <button className="link" popoverTarget={list} onClick={() => show(row)}>
                {row.where}
              </button>
            ) : (
              row.where
            )}
          </td>
          <td>
            <Side text={row.left} />
          </td>
          <td>
            <Side text={row.right} />
          </td>
        </tr>
      ))}
    </tbody>
  );
}

function Side({ text }: { text: string | null }): ReactNode {
  return text === null ? <em>absent</em> : <code>{text}</code>;
}

function show({ uids }: Difference): void {
  changeView(uids ? { work: uids, tab: "selection" } : { tab: "outcome" });
}
