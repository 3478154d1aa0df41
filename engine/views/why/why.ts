// Why a task ran: what kept the run's own record from having its result, and what kept the cache from it.
import { loggedCalls, loggedRuns } from "../../store/cache/task-log.ts";
import type { TaskOrigin } from "../../store/journal/cache-records.ts";
import type { Files } from "../../store/journal/files.ts";
import type { ValueReader } from "../../store/journal/value-reader.ts";
import type { RunData, WorkRow } from "../../store/projection/rows.ts";
import { readable, readableArguments } from "../../store/projection/work-values.ts";
import { nearest, type PastCall } from "./nearest.ts";

/** The latest, of the task's name. */
const MAX_COMPARED = 2000;

export interface Reason {
  /** A sentence. */
  text: string;
  /** The earlier task that comes nearest, or the one that the result is from. */
  nearest: TaskOrigin | null;
  differences: string[];
}

export interface Why {
  ran: boolean;
  record: Reason;
  cache: Reason;
}

export interface WhySources {
  data: RunData;
  /** The run's tasks of that name. */
  namesakes: WorkRow[];
  workspace: Files;
  /** Nothing for a run that is gone. */
  valuesOf(run: string): ValueReader | undefined;
}

const said = (text: string): Reason => ({ text, nearest: null, differences: [] });

export function whyOf(row: WorkRow, sources: WhySources): Why {
  return {
    ran: row.history.length > 0 && !row.cache?.taken,
    record: inRecord(row, sources),
    cache: inCache(row, sources),
  };
}

function inRecord(row: WorkRow, { data, namesakes }: WhySources): Reason {
  const { run, tables } = data;
  const starts = tables.all("starts").map(({ at }) => at);
  // The start in which it last ran, or was last asked for.
  const latest = Math.max(
    row.submitted,
    row.history.at(-1)?.started ?? 0,
    row.cache?.taken ? (row.finished ?? 0) : 0,
  );
  const began = starts.findLast((at) => at <= latest) ?? 0;
  const since = row.reused ? " A later resume or fork has reused its outcome." : "";
  if (began === starts[0])
    return said(`It was called in the run's first start, when nothing was recorded.${since}`);
  if (row.submitted < began) return said(whyAgain(row, began) + since);

  const earlier = namesakes.filter((one) => one.state === "done" && (one.finished ?? Infinity) <= began);
  // One that this replay no longer asks for is most likely what it takes the place of.
  const candidates = [
    ...earlier.filter((one) => !one.superseded),
    ...earlier.filter((one) => one.superseded),
  ];
  const call = (one: WorkRow): PastCall => ({
    origin: { run: run.id, uid: one.uid },
    version: one.version ?? null,
    args: () => readableArguments(data, one),
  });
  const found = nearest(call(row), candidates.slice(-MAX_COMPARED).map(call), row);
  if (!found) return said(`No ${row.name} had finished before this start.${since}`);
  const other = tables.get("work", found.nearest.uid);
  const elsewhere = other?.owner !== row.owner || other.node !== row.node || other.step !== row.step;
  const rest = elsewhere
    ? "it was called from another place"
    : "it is one more call with these arguments, or they came another way";
  return {
    text: `The nearest recorded task is ${found.nearest.uid}.${since}`,
    nearest: found.nearest,
    differences: found.differences.length > 0 ? found.differences : [rest],
  };
}

function whyAgain({ anew, history }: WorkRow, began: number): string {
  if (anew === "replaced")
    return "Its recorded result was discarded: by --rerun, or with work that it belongs to.";
  if (history.findLast(({ started }) => started < began)?.state === "failed")
    return "It had failed, and the resume tried it again.";
  return anew === "retried"
    ? "Work that it depends on ran anew."
    : "It had not finished when the run stopped.";
}

function inCache(row: WorkRow, sources: WhySources): Reason {
  const { cache } = row;
  if (!cache && row.history.length > 0)
    return said("It did not ask the cache. Only tasks with the option cache do.");
  if (!cache)
    return said(
      `It ${row.state === "pending" ? "has not come" : "never came"} as far as starting, or asking the cache.`,
    );
  const { taken, missed, skipped, waitingFor } = cache;
  if (taken) {
    const text = `Its result was taken from ${taken.from.uid} of run ${taken.from.run}.`;
    return { text, nearest: taken.from, differences: taken.warning ? [`versions: ${taken.warning}`] : [] };
  }
  if (waitingFor)
    return {
      ...said(
        `It ${row.state === "pending" ? "waits" : "waited"} for ${waitingFor.uid} of run ${waitingFor.run}, which was doing the same work.`,
      ),
      nearest: waitingFor,
    };
  if (!missed) return said(`The cache was not used: ${skipped}.`);
  const reason =
    missed.reason === undefined ? nearestCached(row, missed, sources) : said(`${sentence(missed.reason)}.`);
  return {
    ...reason,
    text: reason.text + (skipped === undefined ? "" : ` Its own result was not stored: ${skipped}.`),
  };
}

function nearestCached(
  row: WorkRow,
  missed: { at: number; definition: string },
  sources: WhySources,
): Reason {
  const { data, workspace } = sources;
  const logged = loggedRuns(workspace, row.name).flatMap((run) => {
    const values = sources.valuesOf(run);
    if (!values) return [];
    return loggedCalls(workspace, row.name, run)
      .filter(({ at }) => at < missed.at)
      .map(({ at, uid, definition, version, args }) => ({
        at,
        origin: { run, uid },
        definition,
        version,
        args: () => readable({ values }, args),
      }));
  });
  const own = {
    definition: missed.definition,
    version: row.version ?? null,
    args: () => readableArguments(data, row),
  };
  const found = nearest(own, logged.sort((a, b) => a.at - b.at).slice(-MAX_COMPARED), row);
  if (!found) return said(`The cache had no ${row.name}, as far as the runs in this workspace show.`);
  return {
    text: `The nearest cached task was ${found.nearest.uid} of run ${found.nearest.run}.`,
    nearest: found.nearest,
    differences: found.differences.length > 0 ? found.differences : ["its entry in the cache was missing"],
  };
}

function sentence(text: string): string {
  return /^[a-z]+\.\d/.test(text) ? text : text.charAt(0).toUpperCase() + text.slice(1);
}
