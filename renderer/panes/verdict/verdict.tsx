// The line above two runs that says whether they are the same, and where they first differ. The host compares
// them.
import "./verdict.css";
import { Equal, EqualNot } from "lucide-react";
import type { ReactNode } from "react";
import type { Comparison } from "../../../engine/host/protocol.ts";
import { showDifference, SideValue } from "./difference.tsx";
import { useTolerance } from "../../model/tolerance.ts";
import { useQuery } from "../../connection/use-query.ts";
import { formatCount } from "../../kit/format.ts";
import type { Column } from "../../model/column.ts";
import { ExportButton } from "../../widgets/saving/export-button.tsx";
import { goTo } from "../../model/view-store.ts";

const TITLES: Record<Comparison["verdict"], string> = {
  same: "The same",
  "same so far": "The same so far",
  different: "Different",
  unrelated: "Nothing in common",
};

export function Verdict({ left, right }: { left: Column; right: Column }): ReactNode {
  const tolerance = useTolerance();
  const { data: comparison, error } = useQuery("compare", [left.momentId, right.momentId, tolerance]);
  if (!comparison) return <div className="verdict muted">{error ?? "Comparing…"}</div>;
  const { verdict, differences, notes, agreeing, unshared } = comparison;
  const [first] = differences;
  const agreement = `${formatCount(agreeing, "component")} ${agreeing === 1 ? "agrees" : "agree"}`;
  const summarized = verdict === "same" && unshared !== undefined;
  const results = unshared
    ? `${formatCount(unshared, "key")} that only one result has ${unshared === 1 ? "is" : "are"} not counted`
    : "The results agree";
  return (
    <section className="verdict" aria-label="Verdict" data-verdict={verdict}>
      <strong role="status">
        {first ? <EqualNot /> : <Equal />}
        {summarized && unshared > 0 ? "All that they share agrees" : TITLES[verdict]}
      </strong>
      {verdict === "different" && first ? (
        <button
          className="first-difference clip"
          title="Show it in both runs"
          onClick={() => showDifference(first)}
        >
          First at {first.where}: <SideValue text={first.left} /> against <SideValue text={first.right} />
        </button>
      ) : (
        <span className="clip">
          {verdict === "unrelated" ? "These runs share no component." : summarized ? results : agreement}
          {verdict === "same" && !summarized && ", and so do the results"}
          {!first && (tolerance.relative || tolerance.absolute) && ", within the tolerance"}
        </span>
      )}
      <button className="button" onClick={() => goTo({ view: "differences" })}>
        {formatCount(differences.length, "difference")}, {formatCount(notes.length, "note")}
      </button>
      <ExportButton runs={[left.present.id, right.present.id]} />
    </section>
  );
}
