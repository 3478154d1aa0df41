import { shellQuote } from "../system/shell-quote.ts";
import type { Change } from "../store/journal/replay-records.ts";
import type { RunData, RunRow } from "../store/projection/rows.ts";
import { readable } from "../store/projection/work-values.ts";
import { preview } from "../values/inspect.ts";

const MAX_CHANGES = 10;
const MAX_UIDS = 5;

/** A line for each change that was kept. One that stopped the run is in its error. */
export function changeLines({ id, changes, changeCount, status }: RunRow): string[] {
  const kept = changes.filter(({ verdict }) => verdict === "kept");
  const work = kept.filter(({ cause }) => cause !== "settings");
  const lines = work.slice(0, MAX_CHANGES).map(({ text }) => `Kept, though it no longer fits: ${text}`);
  const offers = changes.flatMap((change) => (change.settings ? `${change.text}\n${offer(id, change)}` : []));
  if (status === "running") return [...lines, ...offers];
  const more = changeCount - changes.length + work.length - lines.length;
  if (more > 0) lines.push(`… and ${more} more such changes.`);
  if (work.length > 0 && changes.length === kept.length)
    lines.push(`If that makes the result wrong, run it anew with: flowscope resume ${id} --on-change rerun`);
  return [...lines, ...offers];
}

/** What a resume has replaced, or has yet to. */
export function earlierResultLines(source: Pick<RunData, "run" | "values">): string[] {
  return source.run.earlierResults.map(({ settings, result }) => {
    const [made, gave] = [preview(readable(source, settings), 200), preview(readable(source, result), 1000)];
    return `Earlier result, with the settings ${made}: ${gave}`;
  });
}

export function unclaimedText({ otherRuntimes, provenance }: RunRow, uids: string[]): string {
  const shown = uids.slice(0, MAX_UIDS).join(", ") + (uids.length > MAX_UIDS ? ", …" : "");
  const usual = "the code, the settings or the path changed";
  const cause =
    otherRuntimes.length > 0
      ? `the likely cause is that it was recorded on Node ${otherRuntimes.join(" and ")}, whose arithmetic can differ from that of Node ${provenance?.versions.node}. Or else ${usual}`
      : usual;
  return `Replay never asked for ${uids.length} of the recorded pieces of work (${shown}): ${cause}.`;
}

function offer(id: string, { forkAt, settings = {} }: Change): string {
  const flags = Object.entries(settings)
    .map(([key, text]) => ` --set ${shellQuote(`${key}=${text}`)}`)
    .join("");
  if (forkAt === undefined) return `To replace the run's result with that: flowscope resume ${id}${flags}`;
  return `To run that part with the new settings: flowscope fork ${id} --at ${forkAt}${flags}`;
}
