import { createHash } from "node:crypto";
import path from "node:path";
import type { Page } from "../../store/index/pages.ts";
import { lostWork } from "../../store/index/queries.ts";
import type { IndexedRun } from "../../store/index/store.ts";
import type { WorkRow } from "../../store/projection/rows.ts";
import type { WorkEntry } from "./answers.ts";
import { workEntry } from "./work.ts";

const MAX_LISTED = 30;
const LINES_AROUND = 2;
const MAX_LINE = 300;

export interface Failure {
  /** The work that failed of itself and so ended the run, earliest first. None when the campaign's own code threw. */
  roots: WorkEntry[];
  /** What failed only because other work did, or was cut short. */
  lost: Page<WorkEntry>;
}

export interface Excerpt {
  /** The number of the first line. */
  from: number;
  lines: string[];
}

export function failureOf({ run, tables }: IndexedRun): Failure | null {
  if (run.status !== "failed") return null;
  const roots: WorkRow[] = [];
  const reached = new Set(run.causes);
  for (const uid of reached) {
    const row = tables.get("work", uid);
    const causes = row?.causes.filter((cause) => cause !== uid) ?? [];
    for (const cause of causes) reached.add(cause);
    if (row && causes.length === 0) roots.push(row);
  }
  const lost = lostWork(tables, MAX_LISTED);
  return {
    roots: roots
      .sort((a, b) => (a.finished ?? 0) - (b.finished ?? 0))
      .slice(0, MAX_LISTED)
      .map(workEntry),
    lost: { ...lost, rows: lost.rows.map(workEntry) },
  };
}

/** The kept copy is known by its content, which the run's latest start recorded. */
export function excerptOf({ run, files }: IndexedRun, file: string, line: number): Excerpt | null {
  // The workspace may have moved since the stack was taken, so only the end of the path is compared.
  const [, sum] =
    Object.entries(run.provenance?.sources ?? {})
      .filter(([name]) => file.endsWith(path.join(path.sep, name)))
      .sort(([a], [b]) => b.length - a.length)[0] ?? [];
  if (sum === undefined) return null;
  for (const start of files.list("code")) {
    for (const name of files.list(`code/${start}`)) {
      if (!name.startsWith(path.parse(file).name) || !name.includes(".source.")) continue;
      const text = files.confined().read(`code/${start}/${name}`)?.toString() ?? "";
      if (createHash("sha256").update(text).digest("hex") !== sum) continue;
      const from = Math.max(1, line - LINES_AROUND);
      const lines = text.split(/\r?\n/).slice(from - 1, line + LINES_AROUND);
      return {
        from,
        lines: lines.map((whole) => (whole.length > MAX_LINE ? `${whole.slice(0, MAX_LINE)}…` : whole)),
      };
    }
  }
  return null;
}
