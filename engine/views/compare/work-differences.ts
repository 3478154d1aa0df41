import { isComponent, type RunData, type WorkRow } from "../../store/projection/rows.ts";
import type { Stored } from "../../store/journal/value-reader.ts";
import { readable } from "../../store/projection/work-values.ts";
import { diff, type ValueDifference } from "../../values/diff.ts";
import { formatPath, type PathPart } from "../../values/path.ts";
import { alignWork, type Pair } from "./align.ts";
import type { Difference } from "./comparison.ts";
import { earliestFirst, type Moment, type Timed } from "./earliest-first.ts";
import { likenessOf } from "./likeness.ts";

/** Whether a difference between two values does not count. */
export type Excused = (difference: ValueDifference) => boolean;
type Finding = [what: string, left: string | null, right: string | null];

export interface WorkComparison {
  differences: Difference[];
  paired: number;
  agreeing: number;
}

/** For each component: where it ran, how often, and the first of its arguments and outcome that differs. */
export function compareWork(left: RunData, right: RunData, excused: Excused): WorkComparison {
  const found: (Timed & { difference: Difference })[] = [];
  const shared: [number[], number[]] = [[], []];
  let paired = 0;
  let agreeing = 0;
  for (const pair of alignWork(left, right)) {
    const [a, b] = pair;
    const row = pair[0] ? pair[0] : pair[1];
    const early = a && b ? inputFinding(left, right, a, b, excused) : absence(pair);
    const ended = a?.finished != null && b?.finished != null;
    const late = !early && a && b && ended ? outcomeFinding(left, right, a, b, excused) : undefined;
    const placement: Finding | undefined =
      a && b && a.backend !== b.backend ? ["backend", a.backend, b.backend] : undefined;
    const attempts: Finding | undefined =
      ended && a.kind === "task" && a.attempts !== b.attempts && !a.cache?.taken && !b.cache?.taken
        ? ["attempts", String(a.attempts), String(b.attempts)]
        : undefined;
    const findings = [early, placement, late, attempts].filter((finding) => finding !== undefined);
    if (a && b && isComponent(row)) paired++;
    if (findings.length === 0 && ended && isComponent(row)) agreeing++;
    if (a && b) {
      shared[0].push(a.submitted, a.finished ?? Infinity);
      shared[1].push(b.submitted, b.finished ?? Infinity);
    }
    for (const finding of findings) {
      const [what, leftText, rightText] = finding;
      const atStart = finding === early || finding === placement;
      const texts = [leftText, rightText, a && describe(a), b && describe(b), a?.key, b?.key];
      found.push({
        moments: [momentOf(a, atStart), momentOf(b, atStart)],
        label: [what, ...texts.filter((text) => text != null).sort()].join(),
        difference: {
          area: "work",
          where: what ? `${describe(row)}: ${what}` : describe(row),
          left: leftText,
          right: rightText,
          uids: [a?.uid ?? null, b?.uid ?? null],
          cycle: row.cycle,
        },
      });
    }
  }
  return {
    differences: earliestFirst(found, shared).map((entry) => entry.difference),
    paired,
    agreeing,
  };
}

function momentOf(row: WorkRow | undefined, early: boolean): Moment | undefined {
  return row && { at: early ? row.submitted : (row.finished ?? row.submitted), uid: row.uid };
}

function describe({ kind, name, cycle, node }: WorkRow): string {
  const parts = [
    cycle === null ? "" : `cycle ${cycle}`,
    node ?? "",
    kind === "cycle" ? "" : `${kind} ${name}`,
  ];
  return parts.filter(Boolean).join(", ");
}

function absence([a, b]: Pair): Finding {
  return ["", a ? "present" : null, b ? "present" : null];
}

/** A block's arguments and result go by reference and are only shown, so they are not compared. */
function inputFinding(
  left: RunData,
  right: RunData,
  a: WorkRow,
  b: WorkRow,
  excused: Excused,
): Finding | undefined {
  if (a.kind === "block" || a.kind === "cycle") return undefined;
  return valueFinding("arguments", [left, a.args], [right, b.args], (found) =>
    excused({ ...found, path: found.path.slice(1) }),
  );
}

function outcomeFinding(
  left: RunData,
  right: RunData,
  a: WorkRow,
  b: WorkRow,
  excused: Excused,
): Finding | undefined {
  const outcome = ({ state, error }: WorkRow): string => (error ? `${state} (${error.name})` : state);
  if (outcome(a) !== outcome(b)) return ["state", outcome(a), outcome(b)];
  if (a.kind !== "task") return undefined;
  // Programs print their own timings, so no two runs of one would ever agree.
  const printed = (path: readonly PathPart[]): boolean => a.command && /^std(out|err)$/.test(String(path[0]));
  return valueFinding(
    "result",
    [left, a.result],
    [right, b.result],
    (found) => printed(found.path) || excused(found),
  );
}

function valueFinding(
  root: string,
  a: [RunData, Stored],
  b: [RunData, Stored],
  excused: Excused,
): Finding | undefined {
  if (JSON.stringify(a[1]) === JSON.stringify(b[1])) return undefined;
  for (const found of diff(readable(...a), readable(...b), likenessOf(a[0].run, b[0].run))) {
    if (!excused(found)) return [formatPath(root, found.path), found.left, found.right];
  }
  return undefined;
}
